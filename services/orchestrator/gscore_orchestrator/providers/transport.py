"""Posts a request through the provider's SDK, without the SDK's own retries, redirects or credentials."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any, cast
from urllib.parse import urlsplit

import httpx2

from gscore.auth import is_loopback
from gscore_orchestrator.providers.config import ModelConfig
from gscore_orchestrator.providers.presets import Dialect

Post = Callable[[dict[str, Any]], Awaitable[httpx2.Response]]

_CONNECT_SECONDS = 15
# The SDKs add headers from OPENAI_… and ANTHROPIC_… variables, whichever host they are calling.
_SENT_HEADERS = {
    "accept",
    "accept-encoding",
    "anthropic-version",
    "content-length",
    "content-type",
    "host",
    "user-agent",
}


@asynccontextmanager
async def open_transport(model: ModelConfig, key: str) -> AsyncIterator[Post]:
    """The function returns a response of any status, and raises ConnectionError if there is none."""
    is_anthropic = model.preset.dialect is Dialect.ANTHROPIC
    # An SDK takes seconds to import, which would stall a server's other work.
    sdk = await asyncio.to_thread(import_module, "anthropic" if is_anthropic else "openai")

    async def set_headers(request: httpx2.Request) -> None:
        for name in request.headers.keys() - _SENT_HEADERS:
            del request.headers[name]
        if key:
            request.headers["Authorization"] = f"Bearer {key}"

    http = sdk.DefaultAsyncHttpxClient(
        follow_redirects=False,
        # A proxy cannot reach this machine's loopback, and would see the key in clear.
        trust_env=not is_loopback(urlsplit(model.url).hostname or ""),
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=model.concurrency),
        event_hooks={"request": [set_headers]},
    )
    client = (sdk.AsyncAnthropic if is_anthropic else sdk.AsyncOpenAI)(
        base_url=model.url.removesuffix("/v1") if is_anthropic else model.url,
        # Any value keeps the SDK from looking for a key; set_headers supplies the real one.
        api_key="unused",
        max_retries=0,
        timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
        http_client=http,
    )
    path = "/v1/messages" if is_anthropic else "/chat/completions"

    async def post(body: dict[str, Any]) -> httpx2.Response:
        try:
            return cast(httpx2.Response, await client.post(path, body=body, cast_to=httpx2.Response))
        except sdk.APIStatusError as error:
            return cast(httpx2.Response, error.response)
        except (sdk.APIConnectionError, httpx2.HTTPError) as error:
            cause = error.__cause__ or error
            raise ConnectionError(str(cause) or type(cause).__name__) from None

    async with client:
        yield post
