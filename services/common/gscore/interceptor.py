"""What every RPC goes through: the token check, error mapping, logging and metrics."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import grpc
from prometheus_client import Counter, Gauge, Histogram

from gscore.auth import Tokens, current_caller
from gscore.errors import GscoreError
from gscore.status import status_of

logger = logging.getLogger(__name__)

REQUESTS = Counter("gscore_rpc_requests", "Finished RPCs.", ["service", "method", "code"])
DURATION = Histogram(
    "gscore_rpc_duration_seconds",
    "Time taken by RPCs.",
    ["service", "method"],
    buckets=(0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300),
)
IN_FLIGHT = Gauge("gscore_rpc_in_flight", "RPCs being served.", ["service"])

# Probes carry no token, and reflection shows only the published protos.
_OPEN_PREFIXES = ("/grpc.health.", "/grpc.reflection.")
# Details travel in a header, and gRPC drops calls whose headers pass 8 kB; Chinese takes 9 bytes a character.
_MAX_DETAIL_CHARS = 800

Context = grpc.aio.ServicerContext[Any, Any]


class ServingInterceptor(grpc.aio.ServerInterceptor):
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        details: grpc.HandlerCallDetails,
    ) -> Any:
        handler = await continuation(details)
        if handler is None or details.method.startswith(_OPEN_PREFIXES):
            return handler
        kind = "_".join(
            "stream" if streaming else "unary"
            for streaming in (handler.request_streaming, handler.response_streaming)
        )
        method = getattr(handler, kind)

        async def reply(request: Any, context: Context) -> Any:
            async with self._serving(details.method, context):
                return await method(request, context)

        async def replies(request: Any, context: Context) -> AsyncIterator[Any]:
            async with self._serving(details.method, context):
                async for response in method(request, context):
                    yield response

        return handler._replace(**{kind: replies if handler.response_streaming else reply})

    @asynccontextmanager
    async def _serving(self, path: str, context: Context) -> AsyncIterator[None]:
        service, method = path.rpartition(".")[2].split("/")
        code = grpc.StatusCode.OK
        started = time.monotonic()
        IN_FLIGHT.labels(service).inc()
        try:
            metadata: dict[str, Any] = dict(context.invocation_metadata() or ())
            current_caller.set(self._tokens.identify(metadata.get("authorization")))
            yield
        except (asyncio.CancelledError, GeneratorExit):
            code = grpc.StatusCode.CANCELLED
            raise
        except GscoreError as error:
            code = status_of(error).grpc
            await context.abort(code, str(error)[:_MAX_DETAIL_CHARS])
        except Exception:
            # An unforeseen message may quote a reference, so it stays in the log.
            logger.exception("%s failed", path)
            code = grpc.StatusCode.INTERNAL
            await context.abort(code, f"{service} failed; its log has the cause")
        finally:
            IN_FLIGHT.labels(service).dec()
            REQUESTS.labels(service, method, code.name).inc()
            DURATION.labels(service, method).observe(time.monotonic() - started)
