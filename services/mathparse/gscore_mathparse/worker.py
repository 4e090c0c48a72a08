"""A process that judges the pairs on its standard input, one at a time, until the input closes."""

import contextlib
import pickle
import resource
import signal
import sys

from gscore_mathparse.judge import judge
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
            # CPU time, unlike the clock, does not depend on how busy the machine is.
            signal.setitimer(signal.ITIMER_PROF, cpu_seconds or 0)
            try:
                verdict = judge(pair, give_up=cpu_seconds is None)
            except MemoryError:
                signal.raise_signal(OVER_LIMIT)
            signal.setitimer(signal.ITIMER_PROF, 0)
            sys.stdout.buffer.write(frame(verdict))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
