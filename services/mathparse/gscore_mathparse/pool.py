"""Runs the judge in worker processes, so that no answer can stall or exhaust the service."""

import asyncio
import contextlib
import pickle
import sys
from collections.abc import Sequence

from prometheus_client import Counter

from gscore.errors import GscoreError
from gscore_mathparse.records import Pair, Verdict
from gscore_mathparse.wire import HEADER, OVER_LIMIT, frame

RESTARTS = Counter("gscore_mathparse_worker_restarts", "Workers that died and were replaced.", ["cause"])
for _cause in ("limit", "crash"):
    RESTARTS.labels(_cause)

CPU_SECONDS = 1.0
# Starting a worker costs about as much as judging this many pairs.
_PAIRS_PER_WORKER = 100


class Pool:
    """Up to `size` workers, each started when it is first needed."""

    def __init__(self, size: int, cpu_seconds: float = CPU_SECONDS) -> None:
        self._workers = [_Worker(cpu_seconds) for _ in range(size)]
        self._idle = list(self._workers)
        # A semaphore is fair: batches take turns pair by pair, so a slow one holds up no other.
        self._turns = asyncio.Semaphore(size)
        self._running: set[asyncio.Task[Verdict]] = set()

    async def judge(self, pairs: Sequence[Pair]) -> list[Verdict]:
        verdicts: dict[int, Verdict] = {}
        waiting = enumerate(pairs)

        async def lane() -> None:
            for index, pair in waiting:
                verdicts[index] = await self._judge_one(pair)

        count = min(len(self._workers), 1 + len(pairs) // _PAIRS_PER_WORKER)
        lanes = [asyncio.create_task(lane()) for _ in range(count)]
        try:
            await asyncio.gather(*lanes)
        finally:
            for task in lanes:
                task.cancel()
        return [verdicts[index] for index in range(len(pairs))]

    async def close(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        await asyncio.gather(*(worker.stop() for worker in self._workers))

    async def _judge_one(self, pair: Pair) -> Verdict:
        await self._turns.acquire()
        worker = self._idle.pop()

        def release(task: asyncio.Task[Verdict]) -> None:
            self._running.discard(task)
            self._idle.append(worker)
            self._turns.release()

        task = asyncio.create_task(worker.judge(pair))
        self._running.add(task)
        task.add_done_callback(release)
        # The reply is read even if the caller has left, or the next caller would get it.
        return await asyncio.shield(task)


class _Worker:
    def __init__(self, cpu_seconds: float) -> None:
        self._cpu_seconds = cpu_seconds
        self._process: asyncio.subprocess.Process | None = None

    async def judge(self, pair: Pair) -> Verdict:
        cpu_seconds = self._cpu_seconds
        crashed = False
        while True:
            try:
                return await self._ask(pair, cpu_seconds)
            except (asyncio.IncompleteReadError, ConnectionError) as error:
                over_limit = await self._reap() == -OVER_LIMIT
                RESTARTS.labels("limit" if over_limit else "crash").inc()
                if over_limit and cpu_seconds:
                    cpu_seconds = 0  # asks again, for all but the comparison
                elif crashed:
                    raise GscoreError("a maths worker crashed twice on one answer; see the log") from error
                else:
                    crashed = True

    async def stop(self) -> None:
        if self._process:
            with contextlib.suppress(ProcessLookupError):
                self._process.kill()
            await self._reap()

    async def _ask(self, pair: Pair, cpu_seconds: float) -> Verdict:
        if self._process is None:
            self._process = await asyncio.create_subprocess_exec(
                sys.executable,
                "-P",  # imports nothing from the working directory
                "-m",
                "gscore_mathparse.worker",
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                start_new_session=True,  # out of reach of the terminal's Ctrl-C
            )
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None
        assert replies is not None
        requests.write(frame((pair, cpu_seconds)))
        await requests.drain()
        (size,) = HEADER.unpack(await replies.readexactly(HEADER.size))
        verdict: Verdict = pickle.loads(await replies.readexactly(size))
        return verdict

    async def _reap(self) -> int | None:
        """Waits for the process to end, and returns its exit status."""
        assert self._process is not None
        await self._process.communicate()
        status, self._process = self._process.returncode, None
        return status
