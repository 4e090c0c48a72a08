"""Limits CPU time, which unlike the clock hardly depends on how busy the machine is."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Past the limit, the process gets SIGPROF. 0 lifts the limit of an enclosing block."""
    left, _ = signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, left)
