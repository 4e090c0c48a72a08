"""Runs an HTTP app in the event loop that also serves gRPC."""

import asyncio
import math
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from starlette.types import ASGIApp

from gscore.errors import GscoreError
from gscore.serving import Endpoint


class HttpServer(uvicorn.Server):
    def begin_draining(self) -> None:
        self.should_exit = True

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are handled once, for both protocols."""
        yield


def bind(endpoint: Endpoint, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in endpoint.host else socket.AF_INET
    try:
        listener = socket.create_server(
            (endpoint.host.strip("[]"), port), family=family, dualstack_ipv6=family == socket.AF_INET6
        )
    except OSError as error:
        raise GscoreError(
            f"cannot listen on {endpoint.address(port)}: is the port in use? --http-port sets another"
        ) from error
    # Connections inherit this. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@asynccontextmanager
async def serving_http(
    app: ASGIApp, listener: socket.socket, endpoint: Endpoint
) -> AsyncIterator[HttpServer]:
    """Leaving lets running requests finish."""
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        ssl_certfile=endpoint.tls_cert,
        ssl_keyfile=endpoint.tls_key,
        # Longer than proxies keep idle connections, or they would reuse one as it closes.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=math.ceil(endpoint.drain_seconds),
    )
    config.load()
    server = HttpServer(config)
    serving = asyncio.create_task(server.serve([listener]))
    try:
        yield server
    finally:
        server.begin_draining()
        await serving
