"""Tests expressions for equality at fixed points, so that a pair always gets the same verdict."""

from collections.abc import Callable, Collection, Iterator
from fractions import Fraction
from functools import partial
from zlib import crc32

from mpmath import mp

from gscore_mathparse.compare.evaluate import Evaluation, Point, Scalar, UndefinedError, inexact
from gscore_mathparse.limits import MAX_INEXACT_BITS, TooComplexError, require
from gscore_mathparse.parse.tree import Node, apply, holds, variables

_BITS = 256
_GUARD_BITS = 160
# Several lie within 0..1 and several beyond, on both sides of 0, so that narrow domains get points too.
_BANDS = (0.7, 1.3, -0.4, 0.2, 2.6, -1.7, 0.45, 5.4, -3.9, -0.75, 11, 37, -41, 1500, -1700)
_WHOLE_VARIABLES = ("n", "k")
_ENOUGH_POINTS = 3


def points(names: Collection[str]) -> list[Point]:
    return [partial(_coordinate, index) for index in range(len(_BANDS) if names else 1)]


def value_at(node: Node, point: Point) -> Scalar:
    with mp.workprec(_BITS):
        return Evaluation(point).value(node)


def equal_at(left: Node, right: Node, point: Point) -> bool:
    """Raises UndefinedError where either has no value."""
    with mp.workprec(_BITS):
        gap, spread = _gap(left, right, point)
    if isinstance(gap, Fraction):
        return not gap
    # Rounding error grows with the largest number met, and a real difference may be as small as the smallest.
    bits = _BITS
    if _GUARD_BITS + 4 * spread > _BITS and gap <= mp.ldexp(1, 2 * spread + 32 - _BITS):
        require(spread <= MAX_INEXACT_BITS)
        with mp.workprec(bits := _GUARD_BITS + 4 * spread):
            gap, _ = _gap(left, right, point)
    return bool(gap <= mp.ldexp(1, 2 * spread + 32 - bits))


def holds_everywhere(test: Callable[[Point], bool], candidates: list[Point]) -> bool:
    """Whether the test passes wherever it can be made, and can be made often enough to tell."""
    passed, too_complex = 0, False
    for point in candidates:
        try:
            if not test(point):
                return False
            passed += 1
        except UndefinedError:
            pass
        except TooComplexError:
            too_complex = True
    is_enough = passed >= min(_ENOUGH_POINTS, len(candidates))
    require(is_enough or not too_complex)
    return is_enough


def identical(left: Node, right: Node) -> bool:
    """The same function wherever both are defined."""
    if left == right:
        return True
    candidates = points(names := variables(left, right))
    both = apply("=", left, right)
    # Textbooks take several letters under a root to be positive, so that √(2h/g) is √(2gh)/g.
    if len(names) > 1 and holds(both, "root") and not holds(both, "abs"):
        candidates = [point for point, band in zip(candidates, _BANDS, strict=True) if band > 0]
    return holds_everywhere(partial(equal_at, left, right), candidates)


def loses_domain(reference: Node, answer: Node) -> bool:
    """Whether the answer drops absolute values that matter, as `ln x` does for `ln|x|`."""
    return holds(reference, "abs") and not set(_domain(reference)) <= set(_domain(answer))


def rational_value(node: Node) -> Fraction | None:
    """The value of a constant expression, if it is a fraction with small terms."""
    try:
        value = value_at(node, points(())[0])
    except UndefinedError:
        return None
    if isinstance(value, Fraction):
        return value
    with mp.workprec(_BITS):
        if abs(mp.mag(value)) > 60 and value:
            return None
        guess = Fraction(int(mp.ldexp(mp.re(value), 128)), 2**128).limit_denominator(10**6)
        return guess if abs(value - inexact(guess)) < mp.ldexp(1, -_GUARD_BITS) else None


def _gap(left: Node, right: Node, point: Point) -> tuple[Scalar, int]:
    evaluation = Evaluation(point)
    ours, theirs = evaluation.value(left), evaluation.value(right)
    is_exact = isinstance(ours, Fraction) and isinstance(theirs, Fraction)
    return abs(ours - theirs if is_exact else inexact(ours) - inexact(theirs)), evaluation.spread


def _domain(node: Node) -> Iterator[int]:
    for index, point in enumerate(points("x")):
        try:
            value_at(node, point)
        except UndefinedError:
            continue
        except TooComplexError:
            pass
        yield index


def _coordinate(index: int, name: str) -> Fraction:
    noise = crc32(f"{name}:{index}".encode()) * 2654435761 >> 16
    if name in _WHOLE_VARIABLES:
        return Fraction(1 + (index * 7 + 5 * _WHOLE_VARIABLES.index(name)) % 17)
    band = _BANDS[index]
    if band < 0 and name != "x" and noise >> 12 & 1:
        band = -band  # so that variables also differ in sign
    return Fraction(round(band * (3500 + noise % 1193)) | 1, 4096)
