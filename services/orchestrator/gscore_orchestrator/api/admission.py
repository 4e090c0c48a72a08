"""Bounds the work in flight, so that overload is refused quickly instead of queued in memory."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from prometheus_client import Gauge

from gscore.errors import OverloadedError
from gscore.records import Item

CHARS_IN_FLIGHT = Gauge(
    "gscore_scoring_chars_in_flight", "Characters in the batches being scored for API callers."
)

# Even empty items and requests cost something.
_ITEM_OVERHEAD = 100
_REQUEST_OVERHEAD = 1_000


class Admission:
    """A batch is let in while the work in flight is under the limit, so large ones are not starved."""

    def __init__(self, max_chars: int) -> None:
        self._max_chars = max_chars
        self._chars = 0
        self._released = asyncio.Event()

    def refuse_if_full(self) -> None:
        if self._chars >= self._max_chars:
            raise OverloadedError("the server is at its limit of work in flight; try again shortly")

    async def wait_for_room(self) -> None:
        """Those who can wait leave half of the limit to those who would be refused."""
        while 2 * self._chars >= self._max_chars:
            self._released.clear()
            await self._released.wait()

    @contextmanager
    def holding(self, items: Sequence[Item]) -> Iterator[None]:
        self.refuse_if_full()
        chars = _REQUEST_OVERHEAD + sum(_ITEM_OVERHEAD + item.chars for item in items)
        self._add(chars)
        try:
            yield
        finally:
            self._add(-chars)
            self._released.set()

    def _add(self, chars: int) -> None:
        self._chars += chars
        CHARS_IN_FLIGHT.inc(chars)


class Slots:
    """Refuses more than `limit` of something at once."""

    def __init__(self, limit: int, what: str) -> None:
        self._limit = limit
        self._what = what
        self._taken = 0

    def take(self, amount: int) -> None:
        if self._taken + amount > self._limit:
            raise OverloadedError(
                f"the server is at its limit of {self._limit:,} {self._what} at once; try again shortly"
            )
        self._taken += amount

    def give_back(self, amount: int) -> None:
        self._taken -= amount

    @contextmanager
    def holding(self) -> Iterator[None]:
        self.take(1)
        try:
            yield
        finally:
            self.give_back(1)
