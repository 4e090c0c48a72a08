"""Whether two equations describe one curve."""

from gscore_mathparse.compare import algebra
from gscore_mathparse.compare.names import Kind, kind_of
from gscore_mathparse.compare.sampling import identical
from gscore_mathparse.parse.answers import Formula
from gscore_mathparse.parse.tree import (
    Node,
    Symbol,
    apply,
    is_op,
    minus,
    number,
    renamed,
    substituted,
    variables,
    walk,
)


def same_equation(reference: Formula, answer: Formula) -> bool:
    """Whether one is the other rearranged and multiplied by a constant, or by its denominators."""
    if not (reference.sides and answer.sides):
        return False
    if len(reference.sides) > 1 and kind_of(reference) == Kind.EXPRESSION:
        ours, theirs = (*reference.sides, reference.tree), (*answer.sides, answer.tree)
        return len(ours) == len(theirs) and all(map(identical, ours, theirs))
    left, right = minus(reference.sides[0], reference.tree), minus(answer.sides[0], answer.tree)
    if identical(left, number(0)) or identical(right, number(0)):
        return False
    if _proportional(left, right) or _are_inverses(reference, answer):
        return True
    if not any(is_op(part, "/") and variables(part.args[1]) for part in walk(minus(left, right))):
        return False
    cleared = [tree for tree in map(algebra.without_denominators, (left, right)) if tree]
    return len(cleared) == 2 and _proportional(*cleared)


def _proportional(left: Node, right: Node) -> bool:
    elsewhere = {name: name + "*" for name in variables(left, right)}
    return identical(apply("*", left, renamed(right, elsewhere)), apply("*", right, renamed(left, elsewhere)))


def _are_inverses(first: Formula, second: Formula) -> bool:
    """True of `y=e^x` and `x=ln y`."""
    if variables(first.tree) != {second.name} or variables(second.tree) != {first.name}:
        return False
    return all(
        identical(substituted(outer.tree, {inner.name: inner.tree}), Symbol(outer.name))
        for outer, inner in ((first, second), (second, first))
    )
