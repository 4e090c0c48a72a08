"""Exposes Prometheus metrics: a process's own, and those of the services that it started for itself."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress

from prometheus_client import CollectorRegistry, Metric, generate_latest, start_http_server
from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.registry import Collector

from gscore.errors import GscoreError

logger = logging.getLogger(__name__)

_CHILD_SECONDS = 2

EXPOSED = CollectorRegistry()


class _WithChildren(Collector):
    def __init__(self) -> None:
        self.addresses: list[str] = []

    def collect(self) -> Iterator[Metric]:
        families = {
            family.name: family for family in text_string_to_metric_families(generate_latest().decode())
        }
        for address in self.addresses:
            for family in text_string_to_metric_families(_scrape(address)):
                # Only ours are labelled by service, and so cannot collide.
                if family.name.startswith("gscore_"):
                    same = families.setdefault(
                        family.name, Metric(family.name, family.documentation, family.type)
                    )
                    same.samples += family.samples
        yield from families.values()


_COLLECTOR = _WithChildren()
EXPOSED.register(_COLLECTOR)


def include_child(address: str) -> None:
    """Adds the metrics of the service on this Unix socket to ours."""
    _COLLECTOR.addresses.append(address)


@asynccontextmanager
async def serving_metrics(host: str, port: int | None) -> AsyncIterator[None]:
    """Serves /metrics in plain HTTP and without tokens, if there is a port."""
    if port is None:
        yield
        return
    try:
        server, _ = start_http_server(port, host.strip("[]"), EXPOSED)
    except OSError as error:
        raise GscoreError(f"cannot serve metrics on {host} port {port}: {error.strerror}") from error
    logger.info("metrics on port %d", server.server_port)
    try:
        yield
    finally:
        await asyncio.to_thread(server.shutdown)
        server.server_close()


async def serve_to_parent(address: str) -> asyncio.Server:
    """The other end of `include_child`."""

    def send(_: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.write(generate_latest())
        writer.close()

    return await asyncio.start_unix_server(send, _path_beside(address))


def _scrape(address: str) -> str:
    """Nothing from a child that is restarting."""
    with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(_CHILD_SECONDS)
        connection.connect(_path_beside(address))
        with connection.makefile(encoding="utf-8") as text:
            return text.read()
    return ""


def _path_beside(address: str) -> str:
    return f"{address.removeprefix('unix:')}.m"
