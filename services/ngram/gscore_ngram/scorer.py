"""Scores a batch of pairs in this process."""

from collections.abc import Sequence

from gscore_ngram import metrics
from gscore_ngram.counts import count_characters, count_words
from gscore_ngram.coverage import coverage
from gscore_ngram.pairs import PairScores, TextPair
from gscore_ngram.words import Segmenter


def score(pairs: Sequence[TextPair], segmenter: Segmenter) -> list[PairScores]:
    characters = count_characters(
        [pair.answer for pair in pairs], [pair.reference for pair in pairs], metrics.CHARACTER_ORDERS
    )
    segmented = [pair for pair in pairs if not pair.chrf_only]
    words = count_words(
        [segmenter.words(pair.answer) for pair in segmented],
        [segmenter.words(pair.reference) for pair in segmented],
        metrics.WORD_ORDERS,
    )
    coverages = [coverage(pair.answer, pair.reference, pair.question) for pair in segmented]
    word_scores = zip(metrics.bleu4(words).tolist(), metrics.rouge2(words).tolist(), coverages, strict=True)
    return [
        PairScores(chrf) if pair.chrf_only else PairScores(chrf, *next(word_scores))
        for pair, chrf in zip(pairs, metrics.chrf(characters).tolist(), strict=True)
    ]
