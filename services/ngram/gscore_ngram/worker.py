"""What a worker process of the pool does."""

from collections.abc import Callable

import jieba.finalseg

from gscore_ngram.pairs import Chunk, PairScores, TextPair
from gscore_ngram.scorer import PairScorer
from gscore_ngram.viterbi import viterbi


def load() -> Callable[[Chunk], list[PairScores]]:
    jieba.finalseg.viterbi = viterbi  # global to jieba, but this process has no other user of it
    scorer = PairScorer()
    scorer.score([TextPair("电", "电", chrf_only=True)])  # loads the kernels
    return lambda chunk: scorer.score(*chunk)
