"""The shape of a polynomial as written: whether it is expanded, and whether like terms are collected."""

from collections import Counter

from gscore_mathparse.compare import algebra
from gscore_mathparse.parse.tree import Apply, Node, Number, Symbol, holds, is_op, number, variables, walk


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
            expanded = [algebra.monomials(term) for term in part.args]
            counts = Counter(monomial for term in expanded for monomial in term or ())
            if max(counts.values(), default=0) > 1 or number(0) in part.args:
                return False
    return True
