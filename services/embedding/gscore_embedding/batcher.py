"""Runs the windows of concurrent requests through the model, a batch whenever a lane is free."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from traceback import clear_frames

from prometheus_client import Counter

from gscore_embedding.lanes import Lanes, limit_this_thread
from gscore_embedding.window_queue import WindowQueue, Work
from gscore_embedding.windows import Vectors, Window, token_count

TOKENS = Counter("gscore_embedding_encoded_tokens", "Text tokens sent through the model.")
PADDING = Counter("gscore_embedding_padding_tokens", "Padding sent through the model.")
BATCHES = Counter("gscore_embedding_batches", "Batches sent through the model.")

Encode = Callable[[Sequence[Window]], Vectors]


@dataclass(eq=False)
class _Request:
    missing: int
    done: asyncio.Future[None]


@dataclass
class _Slot:
    """A window that a running request needs. Its vector serves any other that comes meanwhile."""

    requests: set[_Request] = field(default_factory=set)
    started: bool = False
    vector: Vectors | None = None


class Batcher:
    def __init__(self, encode: Encode, queue: WindowQueue) -> None:
        self._encode = encode
        self._queue = queue
        self._slots: dict[Work, _Slot] = {}
        self._work_arrived = asyncio.Event()

    async def embed(self, windows: Iterable[Window], scope: str = "") -> dict[Window, Vectors]:
        """The vector of each window. Cancelling drops the work that no other request needs."""
        wanted = (Work.of(window, scope) for window in windows)
        slots = {window: self._slots.setdefault(window, _Slot()) for window in wanted}
        missing = sum(slot.vector is None for slot in slots.values())
        request = _Request(missing, asyncio.get_running_loop().create_future())
        for slot in slots.values():
            slot.requests.add(request)
        job = self._queue.add(window for window, slot in slots.items() if not slot.started)
        self._work_arrived.set()
        try:
            if missing:
                await request.done
            return {window.tokens: slot.vector for window, slot in slots.items() if slot.vector is not None}
        finally:
            self._queue.withdraw(job)
            for window, slot in slots.items():
                slot.requests.remove(request)
                if not slot.requests and self._slots.get(window) is slot:
                    del self._slots[window]

    async def run_lane(self, thread: Executor) -> None:
        while True:
            while not self._queue:
                self._work_arrived.clear()
                await self._work_arrived.wait()
            batch = {window: self._slots[window] for window in self._queue.take_batch()}
            for slot in batch.values():
                slot.started = True
            await self._run(list(batch.items()), thread)

    async def _run(self, batch: list[tuple[Work, _Slot]], thread: Executor) -> None:
        """A batch that fails is halved, which cures a lack of memory and isolates a bad window."""
        batch = [(window, slot) for window, slot in batch if slot.requests]
        if not batch:
            return
        windows = [window.tokens for window, _ in batch]
        outcome = await asyncio.get_running_loop().run_in_executor(thread, self._attempt, windows)
        if not isinstance(outcome, Exception):
            for (_, slot), vector in zip(batch, outcome, strict=True):
                _deliver(slot, vector)
        elif len(batch) == 1:
            self._fail(*batch[0], outcome)
        else:
            await self._run(batch[: len(batch) // 2], thread)
            await self._run(batch[len(batch) // 2 :], thread)

    def _attempt(self, windows: list[Window]) -> Vectors | Exception:
        try:
            vectors = self._encode(windows)
        except Exception as error:
            # The frames hold the failed pass's tensors, whose memory the next attempt needs.
            for raised in (error, error.__context__):
                clear_frames(raised.__traceback__ if raised else None)
            return error
        lengths = [token_count(window) for window in windows]
        BATCHES.inc()
        TOKENS.inc(sum(lengths))
        PADDING.inc(max(lengths) * len(lengths) - sum(lengths))
        return vectors

    def _fail(self, window: Work, slot: _Slot, error: Exception) -> None:
        if self._slots.get(window) is slot:
            del self._slots[window]  # a later request tries afresh
        for request in slot.requests:
            if not request.done.done():
                request.done.set_exception(error)


def _deliver(slot: _Slot, vector: Vectors) -> None:
    slot.vector = vector
    for request in slot.requests:
        request.missing -= 1
        if not request.missing and not request.done.done():
            request.done.set_result(None)


@asynccontextmanager
async def open_batcher(encode: Encode, lanes: Lanes, special_tokens: int) -> AsyncIterator[Batcher]:
    batcher = Batcher(encode, WindowQueue(lanes.batch_tokens, special_tokens, len(lanes.threads)))
    async with AsyncExitStack() as stack:
        threads = [ThreadPoolExecutor(1, "lane", limit_this_thread, (count,)) for count in lanes.threads]
        for thread in threads:
            stack.push_async_callback(asyncio.to_thread, thread.shutdown)
        for thread in threads:
            stack.callback(asyncio.create_task(batcher.run_lane(thread)).cancel)
        yield batcher
