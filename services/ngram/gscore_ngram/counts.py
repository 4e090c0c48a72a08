"""Exact clipped n-gram counts for a whole batch of pairs, in a few array passes an order."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Counts:
    """Numbers of n-grams, with a row for each pair and a column for each order from 1 up."""

    answer: Integers
    reference: Integers
    matched: Integers
    """An n-gram counts as often as it occurs in the text that has fewer of it."""


def count_characters(answers: Sequence[str], references: Sequence[str], orders: int) -> Counts:
    """Whitespace is ignored."""
    texts = ["".join(text.split()) for text in chain(answers, references)]
    code_points = np.frombuffer("".join(texts).encode("utf-32-le"), dtype="<u4")
    return _count(code_points.astype(np.int64), [len(text) for text in texts], orders)


def count_words(answers: Sequence[Sequence[str]], references: Sequence[Sequence[str]], orders: int) -> Counts:
    texts = [*answers, *references]
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    symbols = np.fromiter(map(numbers.__getitem__, chain.from_iterable(texts)), dtype=np.int64)
    return _count(symbols, [len(text) for text in texts], orders)


def _count(symbols: Integers, text_lengths: list[int], orders: int) -> Counts:
    """`symbols` holds every answer and then every reference, end to end.

    Positions are grouped by pair, and each order splits the groups by their next symbol. A group that
    only one text has can never match again and is dropped, so higher orders cost little.
    """
    lengths = np.array(text_lengths, dtype=np.int64)
    pairs = len(lengths) // 2
    # Answers and references end in different marks, so that no match runs past the end of a text.
    end_marks = symbols.max(initial=0) + np.repeat([1, 2], pairs)
    symbols = np.insert(symbols, lengths.cumsum(), end_marks)
    alphabet = symbols.max(initial=0) + 1
    first_reference = lengths[:pairs].sum() + pairs

    matched = np.zeros((pairs, orders), dtype=np.int64)
    positions = np.arange(len(symbols))
    pair_of_group = np.arange(pairs)
    groups = np.repeat(np.tile(pair_of_group, 2), lengths + 1)
    for order in range(orders):
        keys = groups * alphabet + symbols[positions + order]
        by_key = keys.argsort()
        keys, positions = keys[by_key], positions[by_key]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        sizes = np.diff(starts, append=len(keys))
        in_answer = np.add.reduceat(positions < first_reference, starts, dtype=np.int64)
        clipped = np.minimum(in_answer, sizes - in_answer)
        shared = np.flatnonzero(clipped)
        pair_of_group = pair_of_group[keys[starts[shared]] // alphabet]
        matched[:, order] = np.bincount(pair_of_group, clipped[shared], minlength=pairs)
        positions = positions[np.repeat(clipped > 0, sizes)]
        groups = np.repeat(np.arange(len(shared)), sizes[shared])

    totals = np.maximum(lengths[:, None] - np.arange(orders), 0)
    return Counts(answer=totals[:pairs], reference=totals[pairs:], matched=matched)
