"""Exact clipped n-gram counts for a batch of pairs, in a compiled kernel."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count

import numba
import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]

# Random, so that no text can be written to collide in the kernel's table. Counts do not depend on it.
_HASH_MULTIPLIER = secrets.randbits(63) | 1
_EMPTY = -1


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
    """`symbols` holds every answer and then every reference, end to end."""
    lengths = np.array(text_lengths, dtype=np.int64)
    pairs = len(lengths) // 2
    bounds = np.concatenate(([0], lengths.cumsum()))
    table_bits = np.frexp(lengths[pairs:])[1].astype(np.int64) + 2  # at most a quarter full
    table = np.empty((2, 2 ** table_bits.max(initial=0)), dtype=np.int64)
    matched = np.zeros((pairs, orders), dtype=np.int64)
    _match(symbols, bounds, table_bits, table[0], table[1], np.zeros_like(symbols), matched)
    totals = np.maximum(lengths[:, None] - np.arange(orders), 0)
    return Counts(answer=totals[:pairs], reference=totals[pairs:], matched=matched)


# Allocating outside keeps the compilation short enough to need no cache on disk.
@numba.njit(nogil=True)
def _match(
    symbols: Integers,
    bounds: Integers,
    table_bits: Integers,
    keys: Integers,
    unused: Integers,
    slots: Integers,
    matched: Integers,
) -> None:
    """For each order, fills a hash table with the reference's n-grams and spends them on the answer's.

    An n-gram's key is the slot of its first n - 1 symbols with its last symbol, so equal keys mean equal
    n-grams. `slots` holds that slot for each position, or _EMPTY where the reference has no such n-gram.
    """
    pairs, orders = matched.shape
    for pair in range(pairs):
        mask = (1 << table_bits[pair]) - 1
        shift = 64 - table_bits[pair]
        for order in range(orders):
            for slot in range(mask + 1):
                keys[slot] = _EMPTY
                unused[slot] = 0
            for text in (pairs + pair, pair):
                for position in range(bounds[text], bounds[text + 1] - order):
                    if slots[position] == _EMPTY:
                        continue
                    key = slots[position] << 32 | symbols[position + order]
                    slot = (key * _HASH_MULTIPLIER >> shift) & mask
                    while keys[slot] != key and keys[slot] != _EMPTY:
                        slot = (slot + 1) & mask
                    if text != pair:
                        keys[slot] = key
                        unused[slot] += 1
                    elif unused[slot] > 0:
                        unused[slot] -= 1
                        matched[pair, order] += 1
                    slots[position] = slot if keys[slot] == key else _EMPTY
