"""A client's connection to a gscore server."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Self, TypeVar

import grpc

from gscore import channels
from gscore.calls import retrying, typed_errors
from gscore.errors import OverloadedError, UnavailableError

R = TypeVar("R")

# An outage may be a mistyped address, but a queue drains.
_OUTAGE_SECONDS = 10
_OVERLOAD_SECONDS = 120


class Connection:
    """`timeout` bounds each call to the server, and `retry_seconds` how long a refused call is repeated."""

    def __init__(
        self,
        target: str,
        *,
        token: str | None = None,
        tls: bool = False,
        ca_file: str | Path | None = None,
        timeout: float | None = None,
        retry_seconds: float | None = None,
    ) -> None:
        self._target = target
        self._credentials = channels.credentials(tls, ca_file)
        self._call_options: dict[str, Any] = {"metadata": channels.bearer(token), "timeout": timeout}
        self._outage_seconds = _OUTAGE_SECONDS if retry_seconds is None else retry_seconds
        self._overload_seconds = _OVERLOAD_SECONDS if retry_seconds is None else retry_seconds
        self._open_channel: grpc.aio.Channel | None = None

    async def close(self) -> None:
        if self._open_channel:
            await self._open_channel.close()
            self._open_channel = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @property
    def _channel(self) -> grpc.aio.Channel:
        # A channel belongs to the event loop that it was made in, so it is made on first use.
        self._open_channel = self._open_channel or channels.async_channel(self._target, self._credentials)
        return self._open_channel

    async def _retrying(self, call: Callable[[], Awaitable[R]], *, on_overload: bool = True) -> R:
        async def attempt() -> R:
            with typed_errors(self._target):
                return await call()

        return await retrying(
            lambda: retrying(attempt, (UnavailableError,), self._outage_seconds),
            (OverloadedError,),
            self._overload_seconds if on_overload else 0,
        )

    async def _call(self, method: "grpc.aio.UnaryUnaryMultiCallable[Any, R]", request: object) -> R:
        return await self._retrying(lambda: method(request, **self._call_options))
