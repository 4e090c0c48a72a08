"""Cuts a batch into calls for a service's replicas, and joins their replies."""

import asyncio
import hashlib
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

import grpc
from google.protobuf.message import Message

from gscore.balancing import Balancer
from gscore.batching import batches
from gscore.calls import map_concurrently, together
from gscore.discovery import Replica, Replicas
from gscore.errors import GscoreError

T = TypeVar("T", bound=Message)
R = TypeVar("R")

BATCH_ITEMS = 128
BATCHES_A_REPLICA = 4
_SHARED_CALL_ITEMS = 16  # small enough to even out the end of a job
_SURVEYS_AT_ONCE = 2  # so that a job's first batches need not wait until all of them have been placed
_SURVEY_SECONDS = 2
_UNASKED_SECONDS = 10


class Cached(IntEnum):
    """How much of an item's work a replica has done before."""

    NONE = 0
    PART = 1
    ALL = 2


@dataclass(frozen=True)
class Method(Generic[T, R]):
    send: Callable[[grpc.aio.Channel, list[T]], Awaitable[Sequence[R]]]
    """Gives a value for each item."""
    key: Callable[[T], str]
    """Items with one key share work, so they go to one replica."""
    survey: Callable[[list[T]], Callable[[grpc.aio.Channel], Awaitable[Sequence[Cached]]]] | None = None
    """Prepares the question to every replica of what it has cached."""


class Spreader:
    def __init__(self, target: str, tls: grpc.ChannelCredentials | None) -> None:
        self.replicas = Replicas(target, tls)
        self._balancer = Balancer(self.replicas)
        self._surveys = asyncio.Semaphore(_SURVEYS_AT_ONCE)
        self._unasked_until: WeakKeyDictionary[Replica, float] = WeakKeyDictionary()

    async def map(self, method: Method[T, R], items: Sequence[T]) -> list[R]:
        await self.replicas.wait_for_first_contact()
        cut = list(batches(items, lambda item: item.ByteSize(), BATCH_ITEMS))
        at_once = min(len(cut), BATCHES_A_REPLICA * len(self.replicas.up()))
        replies = await map_concurrently(partial(self._spread, method), cut, at_once)
        return [value for reply in replies for value in reply]

    async def _spread(self, method: Method[T, R], batch: list[T]) -> list[R]:
        values: dict[int, R] = {}

        async def call(home: Replica, is_cached: bool, indices: list[int]) -> None:
            items = [batch[index] for index in indices]
            work = 0 if is_cached else sum(item.ByteSize() for item in items)
            reply = await self._balancer.call(home, work, lambda channel: method.send(channel, items))
            values.update(zip(indices, reply, strict=True))

        replicas = self.replicas.up()
        if len(replicas) == 1:
            await call(replicas[0], False, list(range(len(batch))))
        else:
            shares = _shares(
                [method.key(item) for item in batch], await self._survey(method, batch, replicas)
            )
            await together(
                *(
                    call(home, is_cached, indices[start : start + _SHARED_CALL_ITEMS])
                    for (home, is_cached), indices in shares.items()
                    for start in range(0, len(indices), _SHARED_CALL_ITEMS)
                )
            )
        return [values[index] for index in range(len(batch))]

    async def _survey(
        self, method: Method[T, R], batch: list[T], replicas: list[Replica]
    ) -> dict[Replica, Sequence[Cached]]:
        found: dict[Replica, Sequence[Cached]] = dict.fromkeys(replicas, [Cached.NONE] * len(batch))
        if method.survey is None:
            return found
        question = method.survey(batch)

        async def ask(replica: Replica) -> None:
            try:
                async with asyncio.timeout(_SURVEY_SECONDS):
                    found[replica] = await question(replica.channel)
            except (GscoreError, TimeoutError):  # it is stalled, or of a release that cannot answer
                self._unasked_until[replica] = time.monotonic() + _UNASKED_SECONDS

        async with self._surveys:
            now = time.monotonic()
            await together(*(ask(each) for each in replicas if self._unasked_until.get(each, now) <= now))
        return found


def _shares(
    keys: list[str], cached: dict[Replica, Sequence[Cached]]
) -> dict[tuple[Replica, bool], list[int]]:
    """Each item's index, under the replica that has most of it cached, and whether that is all of it."""
    preferences = {key: _preference(key, list(cached)) for key in set(keys)}
    shares = defaultdict(list)
    for index, key in enumerate(keys):
        levels = [cached[replica][index] for replica in preferences[key]]
        best = max(levels)
        shares[preferences[key][levels.index(best)], best is Cached.ALL].append(index)
    return shares


def _preference(key: str, replicas: list[Replica]) -> list[Replica]:
    """Rendezvous hashing: all clients agree, and a replica that joins or leaves moves only its share."""
    seed = hashlib.sha256(key.encode()).digest()
    return sorted(replicas, key=lambda replica: hashlib.sha256(seed + replica.address.encode()).digest())
