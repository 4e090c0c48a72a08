"""The prompts that a model has yet to answer. One that waits to be retried holds up no other."""

import heapq
import math
import random
from collections import deque
from collections.abc import Iterable


class Backlog:
    """Holds the prompts' numbers."""

    def __init__(self, positions: Iterable[int]) -> None:
        self._fresh = deque(positions)
        self._retries: list[tuple[float, int]] = []

    def __len__(self) -> int:
        return len(self._fresh) + len(self._retries)

    @property
    def opens_at(self) -> float:
        if self._fresh:
            return -math.inf
        return self._retries[0][0] if self._retries else math.inf

    def peek(self, now: float, *, prefer_fresh: bool) -> int:
        has_due_retry = self._retries and self._retries[0][0] <= now
        if self._fresh and (prefer_fresh or not has_due_retry):
            return self._fresh[0]
        return self._retries[0][1]

    def take(self, position: int) -> None:
        """Removes what `peek` has just given."""
        if self._fresh and self._fresh[0] == position:
            self._fresh.popleft()
        else:
            heapq.heappop(self._retries)

    def add(self, position: int) -> None:
        self._fresh.append(position)

    def retry(self, position: int, at: float) -> None:
        heapq.heappush(self._retries, (at, position))

    def jump(self) -> None:
        """Goes on from a random place, so that a stretch of bad prompts does not pass for a dead model."""
        if self._fresh:
            self._fresh.rotate(random.randrange(len(self._fresh)))
