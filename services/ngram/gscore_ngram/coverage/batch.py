"""A batch's texts as one array of symbols, and where the references' wording recurs in it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gscore_ngram.coverage import kernels
from gscore_ngram.coverage.symbols import BREAK
from gscore_ngram.kernels import EMPTY, Integers
from gscore_ngram.metrics import Floats

Flags = NDArray[np.bool_]

_MIXER = 0x5851F42D4C957F2D


class Batch:
    """A place is an index into `symbols`, and an n-gram's place is that of its first symbol.

    The references come first, so an array about them alone is indexed by place too. Their clauses are the
    points. A clause starts at its opening break, so each text ends with an empty one.
    """

    def __init__(
        self, references: Sequence[Integers], answers: Sequence[Integers], questions: Sequence[Integers]
    ) -> None:
        texts = [*references, *answers, *questions]
        bounds = np.cumsum([0, *map(len, texts)])
        self.pairs = pairs = len(references)
        self.references, self.answers, self.questions = (
            bounds[start : start + pairs + 1] for start in (0, pairs, 2 * pairs)
        )
        self.size = int(bounds[pairs])
        """Of the references."""
        self.symbols = symbols = np.concatenate([*texts, [BREAK]])
        self.bigrams = symbols * _MIXER + np.roll(symbols, -1)
        self.breaks = np.flatnonzero(symbols == BREAK)
        self.clauses = np.repeat(np.arange(len(self.breaks)), np.diff(self.breaks, append=len(symbols)))
        """Of each place."""
        self.points = int(self.clauses[self.size])
        self.pair_of_point = np.repeat(np.arange(pairs), np.diff(self.clauses[self.references]))
        self._table = np.empty((2, 6 * max(map(len, texts))), dtype=np.int64)
        self._following = np.empty_like(symbols)
        self.bigram_places = self.find(self.bigrams, self.answers)
        """For each bigram of the references, its first place in the answer, or EMPTY."""
        self._following_bigram = self._following.copy()

    def find(self, keys: Integers, among: Integers, sought: Integers | None = None) -> Integers:
        """For each key of the references, its first place in the same pair's text of `among`, or EMPTY."""
        sought = self.references if sought is None else sought
        first = np.empty(sought[-1], dtype=np.int64)
        kernels.find(keys, sought, among, self._table, first, self._following)
        return first

    def holds(self, keys: Integers, among: Integers) -> Flags:
        return self.find(keys, among) >= 0

    def copied_trigrams(self) -> Flags:
        return self.holds(self.bigrams * _MIXER + np.roll(self.symbols, -2), self.answers)

    def copied_points(self) -> Flags:
        """Whether each point is a whole clause of the answer."""
        checksums = np.add.reduceat((self.bigrams ^ self.bigrams >> 29) * _MIXER, self.breaks)
        return self.find(checksums, self.clauses[self.answers], self.clauses[self.references]) >= 0

    def line_up(self) -> Integers:
        """For each bigram of the references, its partner in the answer's closest clause, or EMPTY."""
        cells = np.empty((kernels.LONGEST_POINT * kernels.CANDIDATES, 4), dtype=np.int64)
        partners = np.full(self.size, EMPTY)
        points = self.breaks[: self.points + 1]
        kernels.line_up(points, self.clauses, self.bigram_places, self._following_bigram, cells, partners)
        return partners

    def sum_by_point(self, values: Floats | Flags) -> Floats:
        return np.bincount(self.clauses[: self.size], values, self.points).astype(np.float64, copy=False)

    def sum_by_pair(self, of_points: Floats) -> Floats:
        return np.bincount(self.pair_of_point, of_points, self.pairs).astype(np.float64, copy=False)
