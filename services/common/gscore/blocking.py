"""Blocking calls into async code: from any thread, inside a running event loop, and in worker processes."""

import asyncio
import os
import pickle
import secrets
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Coroutine, Iterable, Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from typing import Any, Self, TypeVar

from gscore.errors import GscoreError, InvalidInputError
from gscore.records import Item, ScorerInfo, Scores

R = TypeVar("R")
Call = Callable[[], Coroutine[Any, Any, R]]


class _Process:
    """What this process makes its calls with."""

    def __init__(self, inherited: "_Process | None" = None) -> None:
        # The parent's objects must never be collected here, or they would close what the parent is using.
        self._inherited = inherited
        # gRPC's threads do not survive a fork, and it cannot be started again.
        self._has_lost_grpc: bool = inherited is not None and bool(
            inherited._loop or inherited._has_lost_grpc
        )
        self._lock = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._stand_in: subprocess.Popen[bytes] | None = None
        self.scorers: dict[str, Any] = {}

    def wait_for(self, call: Call[R]) -> R:
        with self._lock:
            if self._has_lost_grpc:
                return self._through_stand_in(call)
            if self._loop is None:
                # A loop of our own lets blocking calls work where one is running, as in a notebook.
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=self._loop.run_forever, name="gscore", daemon=True).start()
        future = asyncio.run_coroutine_threadsafe(call(), self._loop)
        try:
            return future.result()
        except CancelledError:
            raise GscoreError("the scorer was closed during the call") from None
        finally:
            future.cancel()

    def close_soon(self, key: str) -> None:
        if self._loop and self is _process:
            asyncio.run_coroutine_threadsafe(_close(key), self._loop)

    def _through_stand_in(self, call: Call[R]) -> R:
        # Pickled twice, so that a call which the child cannot load leaves the stream in order.
        request = pickle.dumps((sys.path, pickle.dumps(call)))
        command = [sys.executable, "-P", "-c", f"from {__name__} import _stand_in; _stand_in()"]
        child = self._stand_in or subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert child.stdin
        assert child.stdout
        self._stand_in = None  # After an interruption, its next reply would answer the wrong call.
        try:
            child.stdin.write(request)
            child.stdin.flush()
            reply: R | Exception = pickle.load(child.stdout)
        except (EOFError, OSError):
            raise GscoreError("the process that makes this worker's calls has ended") from None
        self._stand_in = child
        if isinstance(reply, Exception):
            raise reply
        return reply


_process = _Process()


def _after_fork() -> None:
    global _process
    _process = _Process(_process)


os.register_at_fork(after_in_child=_after_fork)


def wait_for(call: Call[R]) -> R:
    """`call` and its result must survive pickling."""
    return _process.wait_for(call)


class BlockingScorer:
    """May be shared between threads, and pickled. All copies in one process share one connection."""

    def __init__(self, open_scorer: Callable[[], Any]) -> None:
        self._key = secrets.token_hex()
        self._open = open_scorer
        weakref.finalize(self, _process.close_soon, self._key).atexit = False

    def score(self, items: Iterable[Item | Mapping[str, Any]]) -> Scores:
        """Scores any number of items, or a data frame's rows. A bad item gets a score with `error` set."""
        scores: Scores = wait_for(partial(self._call, "score", _listed(items)))
        return scores

    def info(self, types: Iterable[str] = ()) -> ScorerInfo:
        """How items of these types would be scored; by default, of all types."""
        names = [types] if isinstance(types, str) else list(map(str, types))
        info: ScorerInfo = wait_for(partial(self._call, "info", names))
        return info

    def close(self) -> None:
        wait_for(partial(_close, self._key))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def opened(self) -> Any:
        """The async scorer behind it. Only for code that `wait_for` runs."""
        if self._key not in _process.scorers:
            _process.scorers[self._key] = self._open()
        return _process.scorers[self._key]

    async def _call(self, method: str, argument: object) -> Any:
        return await getattr(self.opened(), method)(argument)


def _listed(items: Any) -> list[Any]:
    """In the caller's thread, since a generator may be tied to it, as a database cursor is."""
    if hasattr(items, "collect_schema"):  # Polars
        items = items.lazy().collect().iter_rows(named=True)
    elif hasattr(items, "itertuples"):  # pandas
        items = items.astype(object).where(items.notna(), None).to_dict("records")
    if not isinstance(items, Iterable):
        raise InvalidInputError(f"pass a list of Items or dicts, not {type(items).__name__}")
    return list(items)


async def _close(key: str) -> None:
    if scorer := _process.scorers.pop(key, None):
        await scorer.close()


def _stand_in() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            sys.path[:], request = pickle.load(sys.stdin.buffer)
            try:
                reply = wait_for(pickle.loads(request))
            except Exception as error:
                reply = error
            replies.write(pickle.dumps(reply))
            replies.flush()
