"""BLEU-4, ROUGE-2 and chrF from counts, one score in 0..1 for each pair."""

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.bleu import BLEU

from gscore_ngram.counts import Counts
from gscore_ngram.kernels import Integers

Floats = NDArray[np.float64]

WORD_ORDERS = 4
CHARACTER_ORDERS = 6
_CHRF_BETA = 2


def bleu4(words: Counts) -> Floats:
    """sacrebleu's sentence BLEU."""
    rows = zip(words.matched.tolist(), words.answer.tolist(), words.reference[:, 0].tolist(), strict=True)
    percentages = [
        BLEU.compute_bleu(matched, totals, totals[0], reference_length, "exp", effective_order=True).score
        for matched, totals, reference_length in rows
    ]
    return np.minimum(percentages, 100.0) / 100


def rouge2(words: Counts) -> Floats:
    """F1 of word bigrams. Where neither text has a bigram, 1 for the same word."""
    bigrams = words.answer[:, 1] + words.reference[:, 1]
    return np.where(bigrams > 0, ratio(2 * words.matched[:, 1], bigrams), words.matched[:, 0])


def chrf(characters: Counts) -> Floats:
    """sacrebleu's chrF: precision and recall are averaged over the orders that both texts have."""
    orders = ((characters.answer > 0) & (characters.reference > 0)).sum(axis=1)
    precision = ratio(ratio(characters.matched, characters.answer).sum(axis=1), orders)
    recall = ratio(ratio(characters.matched, characters.reference).sum(axis=1), orders)
    weight = _CHRF_BETA**2
    return np.minimum(ratio((1 + weight) * precision * recall, weight * precision + recall), 1)


def ratio(above: Floats | Integers, below: Floats | Integers) -> Floats:
    """0 where `below` is 0."""
    quotients = np.zeros(above.shape)
    np.divide(above, below, out=quotients, where=below > 0)
    return quotients
