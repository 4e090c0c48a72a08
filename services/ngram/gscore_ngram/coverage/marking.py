"""Marks answers point by point. docs/coverage.md describes the method."""

from collections.abc import Sequence

import numpy as np

from gscore_ngram.coverage import yes_no
from gscore_ngram.coverage.batch import Batch
from gscore_ngram.coverage.conflicts import conflicts
from gscore_ngram.coverage.lexicon import Lexicon
from gscore_ngram.coverage.symbols import BREAK, Reader
from gscore_ngram.kernels import EMPTY, Integers
from gscore_ngram.metrics import Floats, ratio
from gscore_ngram.pairs import TextPair

_BIGRAM_SHARE = 0.6
# From the share of a point's wording that the answer holds to its credit. Text on the subject often holds a
# fifth, and a right one in its own words seldom more than 70%.
_CREDIT = (0.2, 0.7, 1), (0, 0.9, 1)
_CONTRADICTION_POWER = 3


class Marker:
    def __init__(self, lexicon: Lexicon) -> None:
        self._reader = Reader()
        self._lexicon = lexicon

    def coverage(self, pairs: Sequence[TextPair], scope: str = "") -> list[float]:
        if not pairs:
            return []
        texts = list({text for pair in pairs for text in (pair.reference, pair.answer, pair.question)})
        symbols = dict(zip(texts, self._reader.read(texts, scope), strict=True))
        references = [symbols[pair.reference] for pair in pairs]
        questions = [symbols[pair.question] for pair in pairs]
        answers = list(map(_own_words, (symbols[pair.answer] for pair in pairs), references, questions))
        marks: list[float] = self._marks(Batch(references, answers, questions)).tolist()
        for index, pair in enumerate(pairs):
            if (agreement := yes_no.agreement(pair)) is not None:
                marks[index] = agreement
            elif len(references[index]) == 1:  # only signs, such as + or →
                marks[index] = float(pair.answer.split() == pair.reference.split() != [])
        return marks

    def _marks(self, batch: Batch) -> Floats:
        weights = self._lexicon.weights(batch.symbols)
        singles, doubles = _added_weights(batch, weights)
        stated = singles * batch.holds(batch.symbols, batch.answers)
        stated += doubles * (batch.bigram_places != EMPTY)
        expected = batch.sum_by_point(singles + doubles)
        credit = np.interp(ratio(batch.sum_by_point(stated), expected), *_CREDIT)

        is_added = doubles > 0
        copied, added = (
            batch.sum_by_pair(batch.sum_by_point(flags))
            for flags in (is_added & batch.copied_trigrams(), is_added)
        )
        contradicted, replaced = conflicts(batch, self._lexicon, weights, singles > 0, ratio(copied, added))

        worth = np.sqrt(expected)  # a long point counts for more than a short one, but not in proportion
        total = batch.sum_by_pair(worth)
        earned = ratio(batch.sum_by_pair(worth * credit * ~(contradicted | replaced)), total)
        uncontradicted = ratio(batch.sum_by_pair(worth * ~contradicted), total)
        return earned * uncontradicted**_CONTRADICTION_POWER


def _own_words(answer: Integers, reference: Integers, question: Integers) -> Integers:
    """The answer without its copies of a question that is long enough to hold the reference, as an option."""
    if len(question) <= max(len(reference), 2):
        return answer
    return np.frombuffer(answer.tobytes().replace(question[1:-1].tobytes(), question[:1].tobytes()), np.int64)


def _added_weights(batch: Batch, weights: Floats) -> tuple[Floats, Floats]:
    """Of each symbol and bigram of the references: 0 if the question holds it, unless it holds all."""
    own, following = weights[: batch.size], weights[1 : batch.size + 1]
    singles = (1 - _BIGRAM_SHARE) * own
    doubles = _BIGRAM_SHARE * (own + following) / 2 * (own * following > 0)
    asked = batch.holds(batch.symbols, batch.questions)
    adds = batch.sum_by_pair(batch.sum_by_point(~asked & (batch.symbols[: batch.size] != BREAK))) > 0
    adds = np.repeat(adds, np.diff(batch.references))
    return singles * ~(adds & asked), doubles * ~(adds & batch.holds(batch.bigrams, batch.questions))
