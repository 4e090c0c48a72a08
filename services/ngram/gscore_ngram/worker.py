"""A worker process: reads pickled batches from stdin and writes their scores to stdout.

It ends when either pipe closes, so it cannot outlive the service.
"""

import pickle
import signal
import sys
from contextlib import suppress

import jieba.finalseg

from gscore_ngram.scorer import score
from gscore_ngram.viterbi import viterbi
from gscore_ngram.words import Segmenter


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    jieba.finalseg.viterbi = viterbi  # global to jieba, but this process has no other user of it
    segmenter = Segmenter()
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            pickle.dump(score(pickle.load(sys.stdin.buffer), segmenter), sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
