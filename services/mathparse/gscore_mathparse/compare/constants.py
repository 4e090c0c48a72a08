"""General solutions: arbitrary constants may be renamed, rescaled or mixed, if the family stays the same."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations

from mpmath import mp

from gscore_mathparse.compare import algebra
from gscore_mathparse.compare.evaluate import Point, UndefinedError, inexact
from gscore_mathparse.compare.matrices import is_array, paired_entries
from gscore_mathparse.compare.names import Kind, kind_of
from gscore_mathparse.compare.points import points
from gscore_mathparse.compare.sampling import identical, loses_domain, value_at
from gscore_mathparse.limits import TooComplexError
from gscore_mathparse.parse.answers import Formula
from gscore_mathparse.parse.cues import QuestionCues
from gscore_mathparse.parse.tree import (
    Apply,
    Node,
    Symbol,
    apply,
    is_op,
    minus,
    number,
    substituted,
    variables,
)

_MAX_CONSTANTS = 4
_STEP = Fraction(1, 128)
_MODERATE_POINTS = 10


def letters_of(formula: Formula) -> set[str]:
    is_named = kind_of(formula) != Kind.EXPRESSION
    return variables(formula.tree, *(() if is_named else formula.sides[:1]))


def arbitrary_constants(reference: Formula, question: QuestionCues) -> list[str]:
    """The letters of the reference that an answer may name otherwise."""
    names = letters_of(reference)
    if is_array(reference.tree):
        return sorted(name for name in names if name[0] in set("Cckt") - question.letters)[:_MAX_CONSTANTS]
    if (
        len(names) < 2
        or kind_of(reference) == Kind.DERIVATIVE
        or not any(name[0] in "CcABKk" for name in names)
    ):
        return []
    if question.wants_a_general_solution:
        letters = set("CcABKk") - question.letters
    else:
        # c is also the third coefficient, and C the third angle.
        taken = {"c" * bool(names & {"a", "b"}), "C" * bool(names & {"A", "B"})}
        letters = ({"C", "c"} - question.letters - taken) | ({"C"} if question.is_calculus else set())
    constants = sorted(name for name in names if name[0] in letters)
    return constants if len(constants) <= _MAX_CONSTANTS else []


def is_added(constant: str, tree: Node) -> bool:
    terms = tree.args if is_op(tree, "+") else ()
    return [term for term in terms if constant in variables(term)] == [Symbol(constant)]


def same_antiderivative(reference: Node, answer: Node, constant: str) -> bool:
    """Compares the rise over short steps, since the constant may differ on either side of a pole."""
    names = variables(reference, answer) - {constant}
    moving = {"x"} & names or names
    step = {name: apply("+", Symbol(name), number(_STEP)) for name in moving}
    ours, theirs = (minus(substituted(tree, step), tree) for tree in (reference, answer))
    is_free = not identical(answer, substituted(answer, {constant: number(1)}))
    return is_free and identical(ours, theirs) and not loses_domain(reference, answer)


def same_span(reference: Node, answer: Node, constants: Sequence[str]) -> bool:
    """Whether two functions or vectors that are linear in the constants sweep out the same set."""
    cells = paired_entries(reference, answer) if is_array(reference) else [(reference, answer)]
    columns = [
        (_linear_parts(ours, constants), _linear_parts(theirs, constants)) for ours, theirs in cells or ()
    ]
    if not columns or not all(ours and theirs for ours, theirs in columns):
        return False
    # A row holds our coefficients, theirs, and the gap between the fixed parts.
    rows = [[*ours[1:], *theirs[1:], minus(ours[0], theirs[0])] for ours, theirs in columns]
    places = points(*(tree for row in rows for tree in row))[:_MODERATE_POINTS]
    table = [values for row in rows for point in places if (values := _values(row, point))]
    size = len(constants)
    if len(table) < (len(rows) if is_array(reference) else size + 2):
        return False
    return all(
        _rank([row[part] for row in table]) == size for part in (slice(size), slice(size, -1), slice(None))
    )


def same_level_curves(reference: Formula, answer: Formula, constant: str) -> bool:
    """Solves each equation for the constant. The families agree if the two gradients are parallel."""
    if not (reference.sides and answer.sides):
        return False
    levels = [
        algebra.solved_for(minus(side.sides[0], side.tree), constant) or [] for side in (reference, answer)
    ]
    if any(len(level) != 1 for level in levels) or variables(*levels[0]) != variables(*levels[1]):
        return False
    names = sorted(variables(*levels[0]))
    ours, theirs = ([algebra.derivative(level, name) for name in names] for (level,) in levels)
    slopes = [(mine, other) for mine, other in zip(ours, theirs, strict=True) if mine and other]
    return len(slopes) == len(names) > 1 and all(
        identical(apply("*", a, d), apply("*", b, c)) for (a, b), (c, d) in combinations(slopes, 2)
    )


def _linear_parts(tree: Node, constants: Sequence[str]) -> list[Node]:
    """The fixed part, then each constant's coefficient; nothing unless they make up the whole."""
    zeros: dict[str, Node] = dict.fromkeys(constants, number(0))
    fixed = substituted(tree, zeros)
    slopes = [minus(substituted(tree, zeros | {name: number(1)}), fixed) for name in constants]
    terms = (apply("*", Symbol(name), slope) for name, slope in zip(constants, slopes, strict=True))
    return [fixed, *slopes] if identical(tree, Apply("+", (fixed, *terms))) else []


def _values(row: Sequence[Node], point: Point) -> list[object]:
    try:
        return [value_at(tree, point) for tree in row]
    except (UndefinedError, TooComplexError):
        return []


def _rank(rows: list[list[object]]) -> int:
    with mp.workprec(200):
        # Each row is scaled down, or one large value would drown the others.
        floats = [[inexact(value) for value in row] for row in rows]
        matrix = mp.matrix([[value / max(1, *map(abs, row)) for value in row] for row in floats])
        sizes = mp.svd(matrix if matrix.rows >= matrix.cols else matrix.T, compute_uv=False)
        return sum(size > mp.ldexp(1, -150) for size in sizes)
