"""Exact clipped n-gram counts for a batch of pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gscore_ngram.kernels import EMPTY, Integers, match, number_words


@dataclass(frozen=True)
class Counts:
    """Numbers of n-grams, with a row for each pair and a column for each order from 1 up."""

    answer: Integers
    reference: Integers
    matched: Integers
    """An n-gram counts as often as it occurs in the text that has fewer of it."""


def count_characters(answers: Sequence[str], references: Sequence[str], orders: int) -> Counts:
    """Whitespace is ignored."""
    texts = ["".join(text.split()) for text in (*answers, *references)]
    return _count(_code_points(texts), [len(text) for text in texts], orders)


def count_words(answers: Sequence[str], references: Sequence[str], orders: int) -> Counts:
    """A text is its words with single spaces between them."""
    texts = [text and text + " " for text in (*answers, *references)]
    lengths = [text.count(" ") for text in texts]
    code_points = _code_points(texts)
    bits = len(code_points).bit_length() + 1  # at most half full
    numbers = np.empty(sum(lengths), dtype=np.int64)
    number_words(code_points, np.full(2**bits, EMPTY, dtype=np.int64), bits, numbers)
    return _count(numbers, lengths, orders)


def _code_points(texts: list[str]) -> Integers:
    return np.frombuffer("".join(texts).encode("utf-32-le"), dtype="<u4").astype(np.int64)


def _count(symbols: Integers, text_lengths: list[int], orders: int) -> Counts:
    """`symbols` holds every answer and then every reference, end to end."""
    lengths = np.array(text_lengths, dtype=np.int64)
    pairs = len(lengths) // 2
    bounds = np.concatenate(([0], lengths.cumsum()))
    table_bits = np.frexp(lengths[pairs:])[1].astype(np.int64) + 2  # at most a quarter full
    table = np.empty((2, 2 ** table_bits.max(initial=0)), dtype=np.int64)
    matched = np.zeros((pairs, orders), dtype=np.int64)
    match(symbols, bounds, table_bits, table[0], table[1], np.zeros_like(symbols), matched)
    totals = np.maximum(lengths[:, None] - np.arange(orders), 0)
    return Counts(answer=totals[:pairs], reference=totals[pairs:], matched=matched)
