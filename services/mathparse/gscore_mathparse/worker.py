"""A process that judges the pairs on its standard input, one at a time, until the input closes."""

import contextlib
import pickle
import resource
import signal
import sys
from functools import partial

from gscore_mathparse.compare.equivalence import equivalence
from gscore_mathparse.judge import judge
from gscore_mathparse.records import Reason
from gscore_mathparse.wire import HEADER, OVER_LIMIT, frame

MEMORY_BYTES = 512 * 2**20


def main() -> None:
    # The kernel acts on these itself, so they end the process even in a call that holds the GIL.
    for number in (OVER_LIMIT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    # A supervisor may signal every process of the service, which still needs its workers to drain.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    with contextlib.suppress(ValueError, OSError):  # macOS refuses, and so does a lower hard limit
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))

    with contextlib.suppress(EOFError, pickle.UnpicklingError):  # the parent has gone
        while sys.stdin.buffer.read(HEADER.size):
            pair, cpu_seconds = pickle.load(sys.stdin.buffer)
            verdict = judge(pair, partial(_compare_within, cpu_seconds))
            sys.stdout.buffer.write(frame(verdict))
            sys.stdout.buffer.flush()


def _compare_within(cpu_seconds: float, reference: str, answer: str, question: str) -> Reason:
    if not cpu_seconds:
        return Reason.TOO_COMPLEX
    # CPU time, unlike the clock, hardly depends on how busy the machine is.
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    try:
        return equivalence(reference, answer, question)
    except MemoryError:
        return Reason.TOO_COMPLEX
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


if __name__ == "__main__":
    main()
