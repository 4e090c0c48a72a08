"""The scoring API's throughput and latency, and a minute at four times the load that it can serve."""

import asyncio
import itertools
import json
import random
import statistics
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import grpc
import psutil
from grpc_health.v1 import health_pb2, health_pb2_grpc

import gscore
from benchmarks.figures import at_most, figure, heading, options
from benchmarks.text_pairs import read_pairs
from gscore.calls import map_concurrently
from tests.support.data import SMALL_MODEL
from tests.support.processes import serving

Item = dict[str, str]

_OVERLOAD = 4
_CALLERS = 12
# Shorter than any window, so that every window of every item holds a serial number and no work is shared.
_SERIAL_EVERY = 60


@dataclass(frozen=True)
class Target:
    address: str
    url: str
    pid: int


@dataclass(frozen=True)
class Outcome:
    item: Item
    seconds: float
    gscore: float | None
    """None if the call was refused. Any other failure ends the benchmark."""


@contextmanager
def started() -> Iterator[Target]:
    with serving(env={"GSCORE_EMBEDDING_MODEL": SMALL_MODEL, "GSCORE_CACHE_MEGABYTES": 0}) as server:
        yield Target(server.address, server.url, server.process.pid)


def distinct_items(data: Path) -> Iterator[Item]:
    def marked(text: str, serial: int) -> str:
        return "".join(
            f"{serial} {text[at : at + _SERIAL_EVERY]}" for at in range(0, len(text), _SERIAL_EVERY)
        )

    pairs = read_pairs(data / "law")
    random.Random(0).shuffle(pairs)
    for serial, (answer, reference) in enumerate(itertools.cycle(pairs)):
        yield {
            "type": "short_answer",
            "answer": marked(answer, serial),
            "reference": marked(reference, serial),
        }


async def measure_capacity(target: Target, items: Iterator[Item], count: int) -> float:
    """Returns the most items a second that the server was seen to serve."""
    heading(f"Items of law, {SMALL_MODEL}, cache off")
    async with gscore.AsyncClient(target.address, retry_seconds=0) as client:
        await client.score(itertools.islice(items, 8))
        for name, send in (("gRPC", _by_grpc(client)), ("HTTP", _by_http(target))):
            _latencies(
                f"one caller, {name}",
                [(await send(each)).seconds for each in itertools.islice(items, count // 2)],
            )

        sample = list(itertools.islice(items, count))
        begun = time.perf_counter()
        await client.score(sample)
        bulk_seconds = time.perf_counter() - begun
        figure(
            "characters an item",
            f"{statistics.mean(len(each['answer'] + each['reference']) for each in sample):.0f}",
        )
        figure("items a second, in the client's batches", f"{count / bulk_seconds:.1f}")

        begun = time.perf_counter()
        outcomes = await map_concurrently(_by_grpc(client), itertools.islice(items, count), _CALLERS)
        seconds = time.perf_counter() - begun
        figure(
            f"items a second, one a call, {_CALLERS} callers",
            f"{count / seconds:.1f}",
            f"{bulk_seconds / seconds:.2f} of the batches' rate",
        )
        _latencies(f"{_CALLERS} callers", [each.seconds for each in outcomes])
        return count / min(seconds, bulk_seconds)


async def overload(target: Target, items: Iterator[Item], capacity: float, seconds: int) -> list[Outcome]:
    """Sends calls on a fixed schedule, whatever becomes of them. Returns those that were accepted."""
    rate = _OVERLOAD * capacity
    heading(f"{rate:.0f} calls a second for {seconds} s, by gRPC and HTTP in turn")
    async with gscore.AsyncClient(target.address, retry_seconds=0) as client:
        probing = asyncio.create_task(_probe(target, seconds))
        begun = time.perf_counter()
        calls = []
        for number, send in zip(
            range(round(rate * seconds)), itertools.cycle((_by_grpc(client), _by_http(target)))
        ):
            await asyncio.sleep(begun + number / rate - time.perf_counter())
            calls.append(asyncio.create_task(send(next(items))))
        outcomes = await asyncio.gather(*calls)
        elapsed = time.perf_counter() - begun
    health, memory = await probing

    accepted = [each for each in outcomes if each.gscore is not None]
    figure(
        "calls accepted", f"{len(accepted):,} of {len(outcomes):,}", f"{len(accepted) / elapsed:.1f} a second"
    )
    _latencies("accepted", [each.seconds for each in accepted])
    _latencies("refused", [each.seconds for each in outcomes if each.gscore is None])
    _latencies("health, by both protocols", health)
    marks = [memory[round(share * (len(memory) - 1))] for share in (0, 1 / 3, 2 / 3, 1)]
    figure("MB in all processes: start, 1/3, 2/3, end", " ".join(f"{size / 1e6:.0f}" for size in marks))
    at_most("memory at the end, over that at 1/3", marks[3] / marks[1], 1.05)
    return accepted


async def check_scores(target: Target, accepted: Sequence[Outcome]) -> None:
    async with gscore.AsyncClient(target.address) as client:
        again = await client.score(each.item for each in accepted)
    gaps = (abs(score.gscore - each.gscore) for score, each in zip(again, accepted, strict=True))
    at_most("largest gap from the same item's score without load", max(gaps), 1e-6)


def _by_grpc(client: gscore.AsyncClient) -> Callable[[Item], Awaitable[Outcome]]:
    async def send(item: Item) -> Outcome:
        begun = time.perf_counter()
        try:
            score = (await client.score([item]))[0].gscore
        except gscore.OverloadedError:
            score = None
        return Outcome(item, time.perf_counter() - begun, score)

    return send


def _by_http(target: Target) -> Callable[[Item], Awaitable[Outcome]]:
    async def send(item: Item) -> Outcome:
        begun = time.perf_counter()
        status, reply = await _http(target, "POST /v1/score", json.dumps({"items": [item]}))
        return Outcome(
            item, time.perf_counter() - begun, None if status == 429 else reply["scores"][0]["gscore"]
        )

    return send


async def _http(target: Target, request: str, body: str = "") -> tuple[int, dict]:
    """By hand, since an HTTP library's pool of hundreds of connections would take the server's CPU."""
    reader, writer = await asyncio.open_connection(*target.url.removeprefix("http://").split(":"))
    writer.write(
        f"{request} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
    )
    head = (await reader.readuntil(b"\r\n\r\n")).lower().split()
    reply = await reader.readexactly(int(head[head.index(b"content-length:") + 1]))
    writer.close()
    return int(head[1]), json.loads(reply)


async def _probe(target: Target, seconds: int) -> tuple[list[float], list[int]]:
    """How long health took to answer, and the server's resident memory, twice a second."""
    root = psutil.Process(target.pid)
    processes = [root, *root.children(recursive=True)]
    health, memory = [], []
    until = time.perf_counter() + seconds
    async with grpc.aio.insecure_channel(target.address) as channel:
        while (begun := time.perf_counter()) < until:
            reply = await health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
            status, _ = await _http(target, "GET /healthz")
            if (reply.status, status) != (reply.SERVING, 200):
                raise SystemExit("a health check failed")
            health.append(time.perf_counter() - begun)
            memory.append(sum(each.memory_info().rss for each in processes))
            await asyncio.sleep(0.5)
    return health, memory


def _latencies(name: str, seconds: Sequence[float]) -> None:
    if len(seconds) > 1:
        cuts = statistics.quantiles(seconds, n=100, method="inclusive")
        figure(f"{name}: p50 and p99, ms", f"{1000 * cuts[49]:,.0f}  {1000 * cuts[98]:,.0f}")


def main() -> None:
    arguments = options(__doc__).parse_args()
    items = distinct_items(arguments.data)
    with started() as target:
        capacity = asyncio.run(measure_capacity(target, items, 8 if arguments.trial else 120))
        accepted = asyncio.run(overload(target, items, capacity, 1 if arguments.trial else 60))
        asyncio.run(check_scores(target, accepted))


if __name__ == "__main__":
    main()
