"""Shares calls among replicas: each goes where its texts are known, unless another would finish it sooner."""

import asyncio
import statistics
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import grpc

from gscore.discovery import Replica, Replicas
from gscore.errors import UnavailableError

R = TypeVar("R")

_REVIEW_SECONDS = 0.05
_MEMORY = 0.9  # how much of a replica's record outlasts each call that it finishes
_LOW_SHARE = 1 / 4  # of the average load, below which a replica is running out of work
_GAIN = 1.5  # how many times sooner a call must be expected to finish, to be moved
_GAIN_UNDER_WAY = 4  # the same for a call with none ahead of it, whose progress would be lost
_UNKNOWN_PACE = 1e-3  # seconds a byte, assumed until a call has finished: about a large model's on a CPU


@dataclass(eq=False)
class _Call:
    work: int
    replica: Replica
    moves: int = 0
    attempt: asyncio.Future[Any] | None = None

    @property
    def can_move(self) -> bool:
        return bool(self.work and not (self.attempt and self.attempt.done()))


@dataclass
class _Ledger:
    """A replica's unfinished calls, oldest first, and how fast it has been."""

    calls: dict[_Call, None] = field(default_factory=dict)
    load: int = 0
    _seconds: float = 0
    _finished: float = 0
    _since: float = 0

    def add(self, call: _Call) -> None:
        if not self.load:
            self._since = time.monotonic()
        self.calls[call] = None
        self.load += call.work

    def remove(self, call: _Call, is_finished: bool = False) -> None:
        self._seconds, self._since = self._busy_seconds(), time.monotonic()
        if is_finished and call.work:
            self._seconds *= _MEMORY
            self._finished = (self._finished + call.work) * _MEMORY
        del self.calls[call]
        self.load -= call.work

    def measured_pace(self) -> float | None:
        """Seconds for a unit of work. It grows while a replica finishes nothing."""
        return self._busy_seconds() / self._finished if self._finished else None

    def pace(self, typical: float) -> float:
        return self.measured_pace() or max(typical, self._busy_seconds() / self.load if self.load else 0)

    def _busy_seconds(self) -> float:
        return self._seconds + (time.monotonic() - self._since if self.load else 0)


class Balancer:
    """Calls wait at the replicas, where small ones overtake and the autoscaler sees the queue.

    A replica that runs out of work takes over the newest calls of the one that is furthest behind.
    """

    def __init__(self, replicas: Replicas) -> None:
        self._replicas = replicas
        self._ledgers: WeakKeyDictionary[Replica, _Ledger] = WeakKeyDictionary()
        self._next_review: asyncio.TimerHandle | None = None

    async def call(self, home: Replica, work: int, send: Callable[[grpc.aio.Channel], Awaitable[R]]) -> R:
        """`send` may be cancelled and repeated elsewhere. A call of no work moves only if home fails."""
        call = _Call(work, home)
        self._ledger(home).add(call)
        self._review_soon()
        failed = set()
        is_finished = False
        try:
            while True:
                replica, moves = call.replica, call.moves
                attempt = asyncio.ensure_future(send(replica.channel))
                call.attempt = attempt
                await asyncio.wait([attempt])
                if attempt.cancelled() and call.moves > moves:
                    continue
                if not isinstance(attempt.exception(), UnavailableError) or replica is self._replicas.whole:
                    is_finished = not attempt.exception()
                    return attempt.result()
                failed.add(replica)
                others = [each for each in self._replicas.up() if each not in failed]
                self._place(
                    call, min(others or [self._replicas.whole], key=lambda each: self._ledger(each).load)
                )
        finally:
            attempt.cancel()
            self._ledger(call.replica).remove(call, is_finished)
            if is_finished and call.replica is not self._replicas.whole and call.replica.is_up:
                self._feed([call.replica])

    def _ledger(self, replica: Replica) -> _Ledger:
        return self._ledgers.setdefault(replica, _Ledger())

    def _place(self, call: _Call, replica: Replica) -> None:
        self._ledger(call.replica).remove(call)
        call.replica = replica
        self._ledger(replica).add(call)

    def _review_soon(self) -> None:
        """Replicas join and stall without any call ending."""

        def review() -> None:
            self._next_review = None
            if any(ledger.calls for ledger in self._ledgers.values()):
                self._feed([each for each in self._replicas.up() if each is not self._replicas.whole])
                self._review_soon()

        self._next_review = self._next_review or asyncio.get_running_loop().call_later(
            _REVIEW_SECONDS, review
        )

    def _feed(self, replicas: list[Replica]) -> None:
        """A call each in turn, so that the first to be fed does not take all that the others need."""
        while replicas := [each for each in replicas if self._take_over_one(each)]:
            pass

    def _take_over_one(self, replica: Replica) -> bool:
        own, ledgers = self._ledger(replica), list(self._ledgers.values())
        if len(own.calls) > 1 and own.load >= _LOW_SHARE * statistics.fmean(each.load for each in ledgers):
            return False
        paces = [pace for each in ledgers if (pace := each.measured_pace())]
        typical = statistics.median(paces) if paces else _UNKNOWN_PACE
        pace = own.pace(typical)
        waits = [(each.load * each.pace(typical), each) for each in ledgers if each.load and each is not own]
        for wait, other in sorted(waits, key=lambda each: -each[0]):
            movable = (call for call in reversed(other.calls) if call.can_move)
            call = min(movable, key=lambda call: call.moves, default=None)
            if call is None:
                continue
            # Each move doubles what the next must gain, so no call goes round for ever or stays stalled.
            gain = (_GAIN if other.load > call.work else _GAIN_UNDER_WAY) * 2**call.moves
            if wait > gain * (own.load + call.work) * pace:
                call.moves += 1
                self._place(call, replica)
                if call.attempt:
                    call.attempt.cancel()
                return True
        return False
