"""The shape of a polynomial as written: whether it is expanded, and whether like terms are collected."""

from collections import Counter
from functools import reduce

from gscore_mathparse.limits import MAX_TERMS, require
from gscore_mathparse.parse.tree import Apply, Node, Number, Symbol, holds, is_op, number, variables, walk

Monomial = frozenset[tuple[str, int]]
"""Variables with their powers."""

_ONE: set[Monomial] = {frozenset()}


def is_polynomial(node: Node) -> bool:
    match node:
        case Apply("+" | "*" | "neg", parts):
            return all(map(is_polynomial, parts))
        case Apply("/", (top, bottom)) if not variables(bottom):
            return is_polynomial(top)
        case Apply("^", (base, Number(power))) if power.denominator == 1:
            return is_polynomial(base)
    return isinstance(node, Symbol) or not variables(node)


def is_expanded(node: Node) -> bool:
    """A polynomial with no brackets left, and no like terms."""
    terms = node.args if is_op(node, "+") else (node,)
    return is_polynomial(node) and not any(holds(term, "+") for term in terms) and is_collected(node)


def is_collected(node: Node) -> bool:
    """A polynomial in which no two terms of a sum would, if expanded, share a monomial."""
    if not is_polynomial(node):
        return False
    for part in walk(node):
        if is_op(part, "+"):
            counts = Counter(monomial for term in part.args for monomial in _monomials(term))
            if max(counts.values()) > 1 or number(0) in part.args:
                return False
    return True


def _monomials(node: Node) -> set[Monomial]:
    match node:
        case Apply("+" | "neg", parts):
            return set().union(*map(_monomials, parts))
        case Apply("*", parts):
            return reduce(_product, map(_monomials, parts))
        case Apply("/", (top, _)):
            return _monomials(top)
        case Apply("^", (base, Number(power))) if power.denominator == 1:
            require(power <= MAX_TERMS)
            return reduce(_product, [_monomials(base)] * int(power), _ONE)
        case Number() | Apply("%"):
            return _ONE
    # π and √2 count as letters: 1 and √2 are no like terms.
    return {frozenset({(node.name if isinstance(node, Symbol) else repr(node), 1)})}


def _product(left: set[Monomial], right: set[Monomial]) -> set[Monomial]:
    require(len(left) * len(right) <= MAX_TERMS)
    return {frozenset((Counter(dict(a)) + Counter(dict(b))).items()) for a in left for b in right}
