"""Two one-core replicas of the embedding service against one, called directly. Needs two free cores."""

import asyncio
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.figures import at_least, at_most, figure, heading, options
from benchmarks.text_pairs import TextPair, characters, read_pairs
from gscore.calls import map_concurrently
from gscore.channels import async_channel
from gscore.v1 import embedding_pb2, embedding_pb2_grpc
from tests.support.data import SMALL_MODEL
from tests.support.processes import serving

_PAIRS = 24
_REQUEST_PAIRS = 2
_REQUESTS_AT_ONCE = 12
_TURNS = 6


def run(data: Path, trial: bool) -> None:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        raise SystemExit("this benchmark needs two cores")
    # One answer to each reference, or else a lone replica would gain by encoding shared ones once.
    distinct = list(
        {reference: (answer, reference) for answer, reference in read_pairs(data / "law")}.values()
    )
    # Of like length, so that round robin splits a few requests as evenly as the many of a real job.
    distinct.sort(key=lambda pair: characters([pair]))
    pairs = distinct[len(distinct) // 2 :][: 8 if trial else _PAIRS]
    heading(
        f"Embedding replicas with {SMALL_MODEL}, cache off: {len(pairs)} pairs of law, {_TURNS} turns each"
    )
    with _replica(cores[0]) as first, _replica(cores[1]) as second:
        asyncio.run(_compare(pairs, first, second))


@contextmanager
def _replica(core: int) -> Iterator[str]:
    """The address of a service that has this core alone."""
    env = {
        "GSCORE_EMBEDDING_MODEL": SMALL_MODEL,
        "GSCORE_EMBEDDING_DEVICE": "cpu",
        "GSCORE_CACHE_MEGABYTES": 0,
    }
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {core})  # for the child to inherit
    with serving("embedding", env=env) as server:
        os.sched_setaffinity(0, cores)
        yield server.address


async def _compare(pairs: list[TextPair], first: str, second: str) -> None:
    both = f"{first},{second}"
    await _timed_similarities(both, pairs[: 2 * _REQUEST_PAIRS])
    alone = together = busy = difference = 0.0
    for turn in range(_TURNS):
        seconds, expected = await _timed_similarities((first, second)[turn % 2], pairs)
        alone += seconds
        busy -= _replica_cpu_seconds()
        seconds, similarities = await _timed_similarities(both, pairs)
        busy += _replica_cpu_seconds()
        together += seconds
        difference = max(difference, *(abs(a - b) for a, b in zip(expected, similarities, strict=True)))
    figure("one replica, characters a second", f"{_TURNS * characters(pairs) / alone:,.0f}")
    figure("two replicas, characters a second", f"{_TURNS * characters(pairs) / together:,.0f}")
    figure("share of the time that the two were busy", f"{busy / together / 2:.0%}")
    at_least("two replicas, times one", alone / together, 1.8)
    at_most("largest difference in a cosine", difference, 1e-5)


def _replica_cpu_seconds() -> float:
    return float(sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children()))


async def _timed_similarities(addresses: str, pairs: list[TextPair]) -> tuple[float, list[float]]:
    async with async_channel(f"ipv4:{addresses}") as channel:

        async def send(start: int) -> list[float]:
            request = embedding_pb2.EmbeddingServiceSimilarityRequest()
            for answer, reference in pairs[start : start + _REQUEST_PAIRS]:
                request.pairs.add(answer=answer, reference=reference)
            return list(
                (await embedding_pb2_grpc.EmbeddingServiceStub(channel).Similarity(request)).similarities
            )

        # Round robin uses only the replicas that it has connected to so far.
        await channel.channel_ready()
        await asyncio.sleep(0.2)
        started = time.perf_counter()
        replies = await map_concurrently(send, range(0, len(pairs), _REQUEST_PAIRS), _REQUESTS_AT_ONCE)
        return time.perf_counter() - started, [each for reply in replies for each in reply]


if __name__ == "__main__":
    run(**vars(options(__doc__).parse_args()))
