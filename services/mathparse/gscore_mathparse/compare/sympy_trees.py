"""Converts our trees to sympy's and back. No text ever reaches sympy."""

import math
import operator
from fractions import Fraction
from functools import cache, reduce
from typing import Any

from gscore_mathparse.compare.evaluate import Evaluation, UndefinedError
from gscore_mathparse.cpu_limit import cpu_limit
from gscore_mathparse.limits import MAX_TERMS
from gscore_mathparse.parse.tree import Apply, Node, Number, Symbol, apply, holds, number, variables

Expr = Any
"""A sympy object; sympy has no type stubs."""

_FUNCTIONS = {
    **{name: name for name in ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "exp")},
    "arcsin": "asin", "arccos": "acos", "arctan": "atan", "arcsinh": "asinh", "ln": "log", "abs": "Abs",
}  # fmt: skip
_OPS = {theirs: ours for ours, theirs in _FUNCTIONS.items()} | {"Add": "+", "Mul": "*", "Pow": "^"}
_CONSTANTS = {"e": "E", "π": "pi", "i": "I"}


class UnsupportedError(Exception):
    """The expression has no counterpart, or is too large to work on quickly."""


@cache
def load_sympy() -> Any:
    """The import costs as much as thousands of verdicts, so it waits for need and is charged to none."""
    with cpu_limit(0):
        import sympy

        x = sympy.Symbol("x", real=True)
        sympy.solveset(abs(x + 1) < 2, x, sympy.Reals)  # makes sympy import what it puts off
    return sympy


def to_sympy(node: Node) -> Expr:
    if _terms(node) > MAX_TERMS:
        raise UnsupportedError
    try:
        return _converted(node, load_sympy())
    except (TypeError, ValueError) as error:  # such as a matrix plus a number
        raise UnsupportedError from error


def from_sympy(expr: Expr) -> Node:
    sympy = load_sympy()
    if expr.is_Rational:
        return number(Fraction(int(expr.p), int(expr.q)))
    if expr.is_Symbol:
        return Symbol(expr.name)
    for ours, theirs in _CONSTANTS.items():
        if expr is getattr(sympy, theirs):
            return Symbol(ours)
    args = tuple(map(from_sympy, expr.args))
    if expr.func is sympy.sign:
        return apply("/", args[0], apply("abs", args[0]))
    if expr.func.__name__ not in _OPS:
        raise UnsupportedError
    return Apply(_OPS[expr.func.__name__], args)


def _converted(node: Node, sympy: Any) -> Expr:
    if isinstance(node, Number):
        return sympy.Rational(node.value.numerator, node.value.denominator)
    if isinstance(node, Symbol):
        if node.name[-1] in "∞∅":
            raise UnsupportedError
        return (
            getattr(sympy, _CONSTANTS[node.name])
            if node.name in _CONSTANTS
            else sympy.Symbol(node.name, real=True)
        )
    if node.op == "^" and not variables(node) and not holds(node, "matrix", "()"):
        try:  # sympy would work out 9^9^9, where this raises TooComplexError
            Evaluation(lambda _: Fraction(1)).value(node)
        except UndefinedError as error:
            raise UnsupportedError from error
    match node.op, [_converted(arg, sympy) for arg in node.args]:
        case "+" | "*" as op, args:
            return reduce(operator.add if op == "+" else operator.mul, args)
        case "neg", [value]:
            return -value
        case "/" | "÷", [top, bottom] if not bottom.is_Matrix:
            return top / bottom
        case "^", [base, exponent] if not base.is_Matrix:
            return base**exponent
        case "root", [base, index] if not base.is_Matrix:
            return sympy.real_root(base, index) if base.is_negative and index.is_odd else base ** (1 / index)
        case "size", [value]:
            return abs(value)
        case "log", [value, base]:
            return sympy.log(value, base)
        case "row", cells:
            return cells
        case "matrix" | "()", rows:
            return sympy.Matrix(rows)
        case "transposed", [matrix] if matrix.is_Matrix:
            return matrix.T
        case op, [value] if op in _FUNCTIONS and not value.is_Matrix:
            return getattr(sympy, _FUNCTIONS[op])(value)
    raise UnsupportedError


def _terms(node: Node) -> int:
    """How many terms the expression may have once it is expanded."""
    if not isinstance(node, Apply):
        return 1
    counts = [min(_terms(arg), MAX_TERMS + 1) for arg in node.args]
    if node.op == "^" and (counts[0] > 1 or variables(node.args[0])) and not variables(node.args[1]):
        try:
            power = int(abs(Evaluation(lambda _: Fraction(1)).value(node.args[1]))) or 1
        except UndefinedError:
            return MAX_TERMS + 1
        return math.comb(counts[0] + power - 1, power) if power <= MAX_TERMS else MAX_TERMS + 1
    return sum(counts) if node.op in ("+", "row", "matrix", "()") else math.prod(counts)
