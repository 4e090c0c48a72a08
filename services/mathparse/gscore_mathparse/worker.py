"""What a worker process of the pool does: it judges one pair at a time, within limits."""

import contextlib
import resource
import signal
from collections.abc import Callable
from functools import partial

from gscore_mathparse.compare.equivalence import equivalence
from gscore_mathparse.cpu_limit import cpu_limit
from gscore_mathparse.judge import judge
from gscore_mathparse.judgement import Judgement, Reason, SolutionPair

MEMORY_BYTES = 512 * 2**20


def load() -> Callable[[tuple[SolutionPair, float]], Judgement]:
    # The kernel acts on this itself, so it ends the process even in a call that holds the GIL.
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    with contextlib.suppress(ValueError, OSError):  # macOS refuses, and so does a lower hard limit
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    return lambda job: judge(job[0], partial(_compare_within, job[1]))


def _compare_within(cpu_seconds: float, reference: str, answer: str, question: str) -> Reason:
    if not cpu_seconds:
        return Reason.TOO_COMPLEX
    try:
        with cpu_limit(cpu_seconds):
            return equivalence(reference, answer, question)
    except MemoryError:
        return Reason.TOO_COMPLEX
