"""What a worker process of the pool does."""

from collections.abc import Callable
from functools import partial

import jieba.finalseg

from gscore_ngram.pairs import PairScores, TextPair
from gscore_ngram.scorer import score
from gscore_ngram.viterbi import viterbi
from gscore_ngram.words import Segmenter


def load() -> Callable[[list[TextPair]], list[PairScores]]:
    jieba.finalseg.viterbi = viterbi  # global to jieba, but this process has no other user of it
    segmenter = Segmenter()
    score([TextPair("电", "电")], segmenter)  # compiles the kernels
    return partial(score, segmenter=segmenter)
