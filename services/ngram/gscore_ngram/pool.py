"""Spreads batches over worker processes, since jieba is pure Python."""

import asyncio
import os
import pickle
import subprocess
import sys
from collections.abc import AsyncIterator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from queue import Empty, LifoQueue

from prometheus_client import Counter, Gauge

from gscore.errors import GscoreError, OverloadedError
from gscore_ngram.pairs import Pair, Scores

PAIRS = Counter("gscore_ngram_pairs", "Pairs scored.")
QUEUED = Gauge("gscore_ngram_queued_characters", "Characters in the requests being served.")
WORKERS = Gauge("gscore_ngram_workers", "Worker processes that have started.")
WORKER_DEATHS = Counter("gscore_ngram_worker_deaths", "Worker processes that ended unasked.")

MAX_QUEUED_CHARS = 20_000_000
# Enough to pay for the trip to a worker, and little enough for a small request to slip in between.
_CHUNK_CHARS = 16_000
_FIRST_CHUNK = [Pair("", "")]
# -P keeps the current folder off the import path. jieba's source draws warnings from newer Pythons.
_WORKER_COMMAND = (sys.executable, "-P", "-W", "ignore", "-m", "gscore_ngram.worker")


class _Worker:
    """A process that starts on first use, and again after it dies."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._retired = False
        self.has_answered = False

    def score(self, pairs: list[Pair]) -> list[Scores]:
        for _attempt in range(2):
            if self._retired:
                break
            try:
                return self._exchange(pairs)
            except (OSError, EOFError, pickle.UnpicklingError):
                WORKER_DEATHS.inc()
                self.close()
        raise GscoreError("an n-gram worker process stopped twice in a row; is the machine out of memory?")

    def retire(self) -> None:
        """Interrupts `score` from another thread."""
        self._retired = True
        if process := self._process:
            process.kill()

    def close(self) -> None:
        process, self._process = self._process, None
        self.has_answered = False
        if process:
            with suppress(BrokenPipeError), process:
                process.kill()
            process.wait()

    def _exchange(self, pairs: list[Pair]) -> list[Scores]:
        # multiprocessing would need /dev/shm and import the parent's main module again.
        self._process = process = self._process or subprocess.Popen(
            _WORKER_COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the service, which still needs its workers to drain
        )
        assert process.stdin
        assert process.stdout
        pickle.dump(pairs, process.stdin)
        process.stdin.flush()
        scores: list[Scores] = pickle.load(process.stdout)
        self.has_answered = True
        return scores


class Pool:
    def __init__(self, size: int, max_queued_chars: int) -> None:
        self._workers = [_Worker() for _ in range(size)]
        self._threads = ThreadPoolExecutor(size, "ngram")
        self._starters = ThreadPoolExecutor(size, "ngram-start")
        self._unstarted = self._workers[1:]
        self._idle: LifoQueue[_Worker] = LifoQueue()
        self._idle.put(self._workers[0])
        self._queued_chars = 0
        self._max_queued_chars = max_queued_chars
        WORKERS.set_function(lambda: sum(worker.has_answered for worker in self._workers))

    async def score(self, pairs: Sequence[Pair]) -> list[Scores]:
        size = sum(pair.characters for pair in pairs)
        if self._queued_chars >= self._max_queued_chars:
            raise OverloadedError("the n-gram service's queue is full; try again shortly")
        self._count_queued(size)
        try:
            scores = await self._spread(pairs)
        finally:
            self._count_queued(-size)
        PAIRS.inc(len(pairs))
        return scores

    def close(self) -> None:
        for worker in self._workers:
            worker.retire()
        self._threads.shutdown(cancel_futures=True)
        self._starters.shutdown()
        for worker in self._workers:
            worker.close()

    async def _spread(self, pairs: Sequence[Pair]) -> list[Scores]:
        loop = asyncio.get_running_loop()
        chunks = _chunks(pairs)
        scores: dict[int, Scores] = {}

        async def feed() -> None:
            for chunk in chunks:
                results = await loop.run_in_executor(self._threads, self._run, [pairs[i] for i in chunk])
                scores.update(zip(chunk, results, strict=True))

        # A request has one chunk in line for each worker, so concurrent requests take turns.
        feeders = [asyncio.create_task(feed()) for _ in self._workers]
        try:
            await asyncio.gather(*feeders)
        finally:
            for feeder in feeders:
                feeder.cancel()
        return [scores[index] for index in range(len(pairs))]

    def _run(self, pairs: list[Pair]) -> list[Scores]:
        try:
            worker = self._idle.get_nowait()
        except Empty:
            # Only load starts further workers, and a chunk takes whichever is free first.
            with suppress(IndexError):
                self._starters.submit(self._run_on, self._unstarted.pop(), _FIRST_CHUNK)
            worker = self._idle.get()
        return self._run_on(worker, pairs)

    def _run_on(self, worker: _Worker, pairs: list[Pair]) -> list[Scores]:
        try:
            return worker.score(pairs)
        finally:
            self._idle.put(worker)

    def _count_queued(self, characters: int) -> None:
        self._queued_chars += characters
        QUEUED.inc(characters)


@asynccontextmanager
async def open_pool(size: int, max_queued_chars: int = MAX_QUEUED_CHARS) -> AsyncIterator[Pool]:
    """A pool whose first worker is ready."""
    pool = Pool(size, max_queued_chars)
    try:
        await pool.score(_FIRST_CHUNK)
        yield pool
    finally:
        await asyncio.to_thread(pool.close)


def _chunks(pairs: Sequence[Pair]) -> Iterator[list[int]]:
    """Indices of pairs. Those that share a reference stay together, for one worker to segment it."""
    chunk: list[int] = []
    size = 0
    for index in sorted(range(len(pairs)), key=lambda index: pairs[index].reference):
        chunk.append(index)
        size += pairs[index].characters
        if size >= _CHUNK_CHARS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
