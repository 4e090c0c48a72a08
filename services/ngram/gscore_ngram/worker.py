"""A worker process: reads pickled batches from stdin and writes their scores to stdout."""

import os
import pickle
import select
import signal
import sys
import threading
from contextlib import suppress


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    threading.Thread(target=_exit_with_service, daemon=True).start()

    # These take seconds, during which the service may already end.
    import jieba.finalseg

    from gscore_ngram.scorer import score
    from gscore_ngram.viterbi import viterbi
    from gscore_ngram.words import Segmenter

    jieba.finalseg.viterbi = viterbi  # global to jieba, but this process has no other user of it
    segmenter = Segmenter()
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            pickle.dump(score(pickle.load(sys.stdin.buffer), segmenter), sys.stdout.buffer)
            sys.stdout.buffer.flush()


def _exit_with_service() -> None:
    """The service holds the other end of stdin, which closes however the service ends."""
    hang_up = select.poll()
    hang_up.register(sys.stdin, select.POLLHUP)
    hang_up.poll()
    os._exit(0)


if __name__ == "__main__":
    main()
