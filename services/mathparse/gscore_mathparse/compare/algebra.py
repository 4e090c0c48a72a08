"""What the judge asks of sympy. Each function takes and returns our own trees, and None where it cannot tell.

Only steps whose cost is bounded by the size of the input are used: never `simplify`, nor a general `solve`.
"""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from gscore_mathparse.compare.sympy_trees import Expr, UnsupportedError, from_sympy, load_sympy, to_sympy
from gscore_mathparse.limits import TooComplexError
from gscore_mathparse.parse.tree import Apply, Node, Symbol, apply, holds, variables, walk

_MAX_DEGREE = 4
_MAX_BARS = 2
_RELATIONS = {"<": "Lt", "≤": "Le", "≠": "Ne"}
_P = ParamSpec("_P")
_T = TypeVar("_T")


def _or_none(function: Callable[_P, _T]) -> Callable[_P, _T | None]:
    @wraps(function)
    def guarded(*args: _P.args, **kwargs: _P.kwargs) -> _T | None:
        sympy = load_sympy()
        try:
            return function(*args, **kwargs)
        except (TooComplexError, MemoryError):
            raise
        except Exception:  # sympy has no one way to say that it cannot do something
            return None
        finally:
            # So that neither a verdict nor its timing depends on what was judged before.
            sympy.core.cache.clear_cache()

    return guarded


@_or_none
def is_zero(node: Node) -> bool:
    """True if expanding proves it."""
    return bool(_fraction(to_sympy(node))[0] == 0)


@_or_none
def monomials(node: Node) -> set[object]:
    """The terms of the expanded expression, without their rational coefficients."""
    return set(to_sympy(node).expand().as_coefficients_dict())


@_or_none
def solved_for(node: Node, name: str) -> list[Node]:
    """The values of a letter that make the expression 0, if it is at most quadratic in that letter."""
    sympy = load_sympy()
    polynomial = sympy.Poly(_fraction(to_sympy(node))[0], to_sympy(Symbol(name)))
    if polynomial.degree() not in (1, 2):
        raise UnsupportedError
    if polynomial.degree() == 1:
        slope, intercept = polynomial.all_coeffs()
        return [from_sympy(-intercept / slope)]
    return [from_sympy(root) for root in sympy.polys.polyroots.roots_quadratic(polynomial)]


@_or_none
def derivative(node: Node, name: str) -> Node:
    return from_sympy(to_sympy(node).diff(to_sympy(Symbol(name))))


@_or_none
def without_denominators(node: Node) -> Node:
    """An expression that is 0 at the same points. None if clearing denominators would add a point."""
    top, bottom = _fraction(to_sympy(node))
    letters = sorted(top.free_symbols | bottom.free_symbols, key=str)
    if bottom.free_symbols:
        sympy = load_sympy()
        polynomials = [sympy.Poly(part, *letters) for part in (top, bottom)]
        if len(letters) > 3 or max(polynomial.total_degree() for polynomial in polynomials) > _MAX_DEGREE:
            raise UnsupportedError
        if sympy.groebner(polynomials, order="grevlex").exprs != [1]:
            raise UnsupportedError
    return from_sympy(top)


@_or_none
def solution_set(difference: Node, sign: str) -> Node:
    """Where `difference sign 0` holds, as the test of a Region. Takes one letter, at most squared."""
    sympy = load_sympy()
    (letter,) = (to_sympy(Symbol(name)) for name in variables(difference))
    expr = to_sympy(difference)
    bars = sum(isinstance(part, Apply) and part.op == "abs" for part in walk(difference))
    plain = _fraction(expr.replace(sympy.Abs, lambda inside: inside))
    if bars > _MAX_BARS or any(sympy.Poly(part, letter).degree() > 2 for part in plain):
        raise UnsupportedError
    return _test(sympy.solveset(getattr(sympy, _RELATIONS[sign])(expr, 0), letter, sympy.Reals))


@_or_none
def matrix_rows(node: Node) -> list[list[Node]]:
    """The entries of a sum or multiple of matrices or vectors."""
    matrix = to_sympy(node)
    if not (holds(node, "matrix", "()") and matrix.is_Matrix):
        raise UnsupportedError
    return [[from_sympy(cell) for cell in row] for row in matrix.tolist()]


def _fraction(expr: Expr) -> tuple[Expr, Expr]:
    if not isinstance(expr, load_sympy().Expr) or expr.is_Matrix:
        raise UnsupportedError
    top, bottom = expr.as_numer_denom()
    return top.expand(), bottom.expand()


def _test(solutions: Expr) -> Node:
    if solutions.is_Union or solutions.is_empty:
        return Apply("or", tuple(map(_test, solutions.args)))
    if solutions.is_FiniteSet:
        return Apply("or", tuple(apply("=", from_sympy(point)) for point in solutions.args))
    if not solutions.is_Interval:
        raise UnsupportedError
    ends = (
        (solutions.start, "≥>"[bool(solutions.left_open)]),
        (solutions.end, "≤<"[bool(solutions.right_open)]),
    )
    return Apply("and", tuple(apply(sign, from_sympy(end)) for end, sign in ends if end.is_finite))
