"""Bounds the work in flight, so that overload is refused quickly instead of queued in memory."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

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
    def __init__(self, max_chars: int) -> None:
        self._max_chars = max_chars
        self._chars = 0
        self._released = asyncio.Event()

    @asynccontextmanager
    async def holding(self, items: Sequence[Item], *, wait: bool) -> AsyncIterator[None]:
        """A batch is let in while the work in flight is under the limit, so large ones are not starved."""
        while self._chars >= self._max_chars:
            if not wait:
                raise OverloadedError("the server is at its limit of work in flight; try again shortly")
            self._released.clear()
            await self._released.wait()
        chars = _REQUEST_OVERHEAD + sum(
            _ITEM_OVERHEAD + len(item.answer) + len(item.reference) + len(item.question) + len(item.prompt)
            for item in items
        )
        self._add(chars)
        try:
            yield
        finally:
            self._add(-chars)
            self._released.set()

    def _add(self, chars: int) -> None:
        self._chars += chars
        CHARS_IN_FLIGHT.inc(chars)
