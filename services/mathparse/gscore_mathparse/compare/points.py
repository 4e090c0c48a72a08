"""The fixed points at which expressions are compared, so that a pair always gets the same verdict."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from zlib import crc32

from gscore_mathparse.compare import algebra
from gscore_mathparse.compare.evaluate import Evaluation, Point, UndefinedError, inexact
from gscore_mathparse.parse.tree import Apply, Node, Symbol, holds, is_op, minus, number, variables, walk

# Several lie within 0..1 and several beyond, on both sides of 0, so that most domains get points.
_BANDS = (0.7, 1.3, -0.4, 0.2, 2.6, -1.7, 0.45, 5.4, -3.9, -0.75, 11, 37, -41, 1500, -1700)
_MIXED_POINTS = 7
_COUNTERS = {"n", "k", "m"}
_MAX_EDGES = 6


def points(*trees: Node) -> list[Point]:
    """Letters are real and of either sign, unless the way they are used makes them whole numbers."""
    names = sorted(variables(*trees))
    if not names:
        return [lambda _: Fraction(1)]
    counts, integers = _whole_letters(trees)

    def point(index: int) -> Point:
        def coordinate(name: str) -> Fraction:
            place, noise = names.index(name) + 1, crc32(f"{name}:{index}".encode()) * 2654435761 >> 16
            if index < len(_BANDS):
                band = _BANDS[index]
            else:  # any two letters get every pair of signs
                band = abs(_BANDS[noise % 11]) * (-1) ** (place & (index - len(_BANDS) + 1)).bit_count()
            band = abs(band) if name in counts else band
            if name in counts or name in integers:
                return Fraction((1 + (index * 7 + 5 * place) % 17) * (1 if band > 0 else -1))
            return Fraction(round(band * (3500 + noise % 1193)) | 1, 4096)

        return coordinate

    return [point(index) for index in range(len(_BANDS) + _MIXED_POINTS * (len(names) > 1))]


def points_between_edges(*trees: Node) -> list[Point]:
    """Points on every stretch between the places where a root, logarithm or arcsine starts to exist."""
    edges = list(dict.fromkeys(edge for tree in trees for edge in _edges(tree) if variables(edge)))[
        :_MAX_EDGES
    ]
    found: list[Point] = []
    for name in sorted(variables(*edges))[-2:]:
        roots = [
            root for edge in edges if name in variables(edge) for root in algebra.solved_for(edge, name) or ()
        ]
        for others in points(*trees)[:2]:
            places = sorted(set(_real_values(roots, others)))
            for low, high in pairwise([places[0] - 7, *places, places[-1] + 7] if places else []):
                found += [_moved(others, name, low + (high - low) * Fraction(n, 97)) for n in (13, 43, 79)]
    return found


def _moved(point: Point, name: str, value: Fraction) -> Point:
    return lambda other: value if other == name else point(other)


def _real_values(trees: list[Node], point: Point) -> Iterator[Fraction]:
    for tree in trees:
        try:
            value = inexact(Evaluation(point).value(tree))
        except UndefinedError:
            continue
        if not value.imag:
            yield Fraction(int(value.real * 2**30), 2**30)


def _edges(tree: Node) -> Iterator[Node]:
    for part in walk(tree):
        if is_op(part, "root", "ln", "log") or (is_op(part, "^") and holds(part.args[1], "/")):
            yield part.args[0]
        elif is_op(part, "arcsin", "arccos"):
            yield from (minus(part.args[0], number(end)) for end in (1, -1))


def _whole_letters(trees: tuple[Node, ...]) -> tuple[set[str], set[str]]:
    """Those that count, as in `m!`, and those that are integers, as in `(-1)^m` and `sin kπ`."""
    counts: set[str] = set()
    integers: set[str] = set()
    for part in (part for tree in trees for part in walk(tree) if isinstance(part, Apply)):
        if part.op in ("!", "binom", "perm"):
            counts |= variables(part)
        elif part.op == "sum":
            counts |= variables(*part.args[1:])
        elif part.op == "^":
            exponent = variables(part.args[1])
            is_signed = holds(part.args[0], "neg") or variables(part.args[0]) or part.args[0] == Symbol("i")
            integers |= (
                exponent if is_op(part.args[0], "neg") else exponent & _COUNTERS if is_signed else set()
            )
        elif part.op in ("sin", "cos", "tan", "cot") and Symbol("π") in walk(part):
            integers |= variables(part) & _COUNTERS
    return counts, integers
