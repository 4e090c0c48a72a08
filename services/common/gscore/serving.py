"""Runs servicers behind a gRPC server with health, reflection, metrics and draining."""

import asyncio
import logging
import signal
import ssl
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from gscore.auth import Tokens, is_loopback
from gscore.errors import GscoreError, InvalidInputError
from gscore.interceptor import ServingInterceptor
from gscore.limits import MAX_MESSAGE_BYTES
from gscore.metrics import serve_to_parent, serving_metrics

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    name: str
    """The proto's full name, such as `gscore.v1.NgramService`."""
    register: Callable[[grpc.aio.Server], None]
    servicer: object = None
    """For a caller in the same process, if its methods need no context."""


@dataclass(frozen=True)
class Endpoint:
    host: str = "127.0.0.1"
    port: int = 0
    """0 picks a free port."""
    socket: Path | None = None
    """A Unix socket to use in place of the host and port."""
    tokens: Tokens = field(default_factory=Tokens)
    tls_cert: Path | None = None
    tls_key: Path | None = None
    health_port: int | None = None
    """A second port with health alone and no TLS, which Kubernetes probes cannot speak."""
    metrics_port: int | None = None
    max_connection_age: float | None = None
    """Seconds after which clients reconnect, and so find new replicas."""
    drain_seconds: float = 25

    def __post_init__(self) -> None:
        if not (self.tokens or is_loopback(self.host)):
            raise InvalidInputError(
                f"refusing to listen on {self.host} without tokens. Set GSCORE_CALLER_TOKENS or "
                "GSCORE_ADMIN_TOKENS for the orchestrator, and GSCORE_SERVICE_TOKEN for a metric service."
            )
        if (self.tls_cert is None) != (self.tls_key is None):
            raise InvalidInputError("TLS needs both GSCORE_TLS_CERT and GSCORE_TLS_KEY")
        if self.tls_cert:
            try:
                # gRPC would report this as a failure to bind.
                ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.tls_cert, self.tls_key, "")
            except ssl.SSLError:
                raise InvalidInputError(
                    "GSCORE_TLS_CERT and GSCORE_TLS_KEY must be a PEM certificate and its unencrypted key"
                ) from None

    def address(self, port: int) -> str:
        return f"[{self.host.strip('[]')}]:{port}" if ":" in self.host else f"{self.host}:{port}"


@asynccontextmanager
async def listening(services: Sequence[Service], endpoint: Endpoint) -> AsyncIterator[str]:
    """Serves for the length of the block, yielding the address. Leaving lets running calls finish."""
    health_servicer = health.aio.HealthServicer()
    server = _server(endpoint)
    for service in services:
        service.register(server)
        await health_servicer.set(service.name, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(health_servicer, server)
    names = [service.name for service in services]
    reflection.enable_server_reflection([*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server)

    async with AsyncExitStack() as stack:
        await stack.enter_async_context(serving_metrics(endpoint.host, endpoint.metrics_port))
        if endpoint.health_port is not None:
            probe_server = _server(endpoint)
            health_pb2_grpc.add_HealthServicer_to_server(health_servicer, probe_server)
            logger.info(
                "health on port %d", _bind(probe_server, endpoint.address(endpoint.health_port), None)
            )
            await probe_server.start()
            stack.push_async_callback(probe_server.stop, None)
        if endpoint.socket:
            address = f"unix:{endpoint.socket}"
            _bind(server, address, None)
            await stack.enter_async_context(await serve_to_parent(address))
        else:
            address = endpoint.address(_bind(server, endpoint.address(endpoint.port), _credentials(endpoint)))
        await server.start()
        stack.push_async_callback(server.stop, endpoint.drain_seconds)
        stack.push_async_callback(health_servicer.enter_graceful_shutdown)
        yield address


async def until_terminated(announce: Callable[[], None]) -> None:
    """Returns on SIGTERM or SIGINT. Calls `announce` once those would be handled."""
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    announce()
    await stop.wait()


def _server(endpoint: Endpoint) -> grpc.aio.Server:
    options = [
        # With port sharing on, a second server would silently take half of the first one's calls.
        ("grpc.so_reuseport", 0),
        ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
        # Windows would otherwise grow until whole messages are buffered for calls that are not yet read.
        ("grpc.http2.bdp_probe", 0),
        # Clients ping during long calls; by default that would get them disconnected.
        ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
    ]
    if endpoint.max_connection_age is not None:
        options.append(("grpc.max_connection_age_ms", int(endpoint.max_connection_age * 1000)))
    return grpc.aio.server(interceptors=[ServingInterceptor(endpoint.tokens)], options=options)


def _credentials(endpoint: Endpoint) -> grpc.ServerCredentials | None:
    if endpoint.tls_key is None or endpoint.tls_cert is None:
        return None
    return grpc.ssl_server_credentials([(endpoint.tls_key.read_bytes(), endpoint.tls_cert.read_bytes())])


def _bind(server: grpc.aio.Server, address: str, credentials: grpc.ServerCredentials | None) -> int:
    try:
        return (
            server.add_secure_port(address, credentials) if credentials else server.add_insecure_port(address)
        )
    except RuntimeError as error:
        raise GscoreError(f"cannot listen on {address}: is the port in use?") from error
