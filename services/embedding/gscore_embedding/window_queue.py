"""The windows that wait for the model, and which of them go next."""

import heapq
import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import cycle
from operator import attrgetter
from typing import NamedTuple, Self

from prometheus_client import Gauge

from gscore_embedding.windows import Window, token_count

QUEUED_TOKENS = Gauge("gscore_embedding_queued_tokens", "Text tokens that wait for the model.")

# A batch ends once this share of the budget has gone on padding: about the cost of one more pass.
_PADDING_SHARE = 1 / 16
_SMALLEST_SHARE = 1 / 4  # of the budget; in smaller batches, reading the weights takes over


class Work(NamedTuple):
    """A window to encode, ordered by length. Equal windows are the same work only within one scope."""

    length: int
    tokens: Window
    scope: str

    @classmethod
    def of(cls, window: Window, scope: str = "") -> Self:
        return cls(token_count(window), window, scope)


_length = attrgetter("length")


@dataclass(eq=False)
class Job:
    """The windows of one request that are still in the queue, shortest first."""

    windows: list[Work] = field(default_factory=list)


class WindowQueue:
    def __init__(self, batch_tokens: int, special_tokens: int, lanes: int = 1) -> None:
        self._batch_tokens = batch_tokens
        self._special_tokens = special_tokens
        self._lanes = lanes
        self._tokens = 0
        self._jobs: dict[Job, None] = {}  # oldest first
        self._wanted_by: dict[Work, list[Job]] = {}
        # The smallest job goes first so that it does not wait, and the oldest so that it cannot starve.
        self._leaders = cycle((self._smallest, self._oldest))

    def __bool__(self) -> bool:
        return bool(self._jobs)

    def add(self, windows: Iterable[Work]) -> Job:
        """Takes distinct windows. One that several jobs want goes when the first of them gets to it."""
        job = Job(sorted(windows))
        self._count(sum(window.length for window in job.windows if window not in self._wanted_by))
        for window in job.windows:
            self._wanted_by.setdefault(window, []).append(job)
        if job.windows:
            self._jobs[job] = None
        return job

    def withdraw(self, job: Job) -> None:
        """Drops the job's windows, except those that another job wants."""
        dropped = 0
        for window in job.windows:
            self._wanted_by[window].remove(job)
            if not self._wanted_by[window]:
                del self._wanted_by[window]
                dropped += window.length
        self._count(-dropped)
        job.windows.clear()
        self._jobs.pop(job, None)

    def take_batch(self) -> list[Work]:
        """The leading job's longest window, and those of any job that come closest to it in length."""
        leader = next(self._leaders)()
        longest = leader.windows[-1]
        # The last of the work is shared among the lanes, so that none stands idle while another finishes.
        waiting = self._tokens + len(self._wanted_by) * self._special_tokens
        share = max(waiting // self._lanes, int(self._batch_tokens * _SMALLEST_SHARE))
        row = longest.length + self._special_tokens
        rows = min(math.ceil(share / row), self._batch_tokens // row)
        jobs = [leader, *(job for job in self._jobs if job is not leader)]
        batch = {longest: None}
        padding = 0
        for window in heapq.merge(*(_down_from(job, longest) for job in jobs), key=_length, reverse=True):
            if window in batch:
                continue
            padding += longest.length - window.length
            if len(batch) >= rows or padding > self._batch_tokens * _PADDING_SHARE:
                break
            batch[window] = None
        for window in batch:
            self._remove(window)
        self._count(-sum(map(_length, batch)))
        return list(batch)

    def _count(self, tokens: int) -> None:
        self._tokens += tokens
        QUEUED_TOKENS.inc(tokens)

    def _remove(self, window: Work) -> None:
        for job in self._wanted_by.pop(window):
            del job.windows[bisect_right(job.windows, window) - 1]
            if not job.windows:
                del self._jobs[job]

    def _smallest(self) -> Job:
        return min(self._jobs, key=lambda job: len(job.windows))

    def _oldest(self) -> Job:
        return next(iter(self._jobs))


def _down_from(job: Job, longest: Work) -> Iterator[Work]:
    for index in reversed(range(bisect_right(job.windows, longest.length, key=_length))):
        yield job.windows[index]
