"""Given the right value, whether it is written in the form that the reference calls for."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from gscore_mathparse.compare.polynomials import is_collected, is_expanded, is_polynomial
from gscore_mathparse.compare.sampling import identical, rational_value
from gscore_mathparse.parse.cues import QuestionCues
from gscore_mathparse.parse.tree import (
    Apply,
    Node,
    Number,
    Symbol,
    apply,
    holds,
    is_integer,
    is_op,
    variables,
    walk,
)

# An answer that uses a family which its reference does without, as `sin 45°` for √2/2, is unfinished.
_FAMILIES = (
    ("sin", "cos", "tan", "cot", "sec", "csc"),
    ("arcsin", "arccos", "arctan", "arccot"),
    ("ln", "log"),
    ("abs",),
)
_OTHER_FORM = re.compile("小数|百分|带分数|decimal|percent|mixed number")
_REDUCING = re.compile(
    "约分|最简|ｓｉｍｐｌｉｆｙ|ｓｉｍｐｌｅｓｔ|ｌｏｗｅｓｔ ｔｅｒｍｓ|ｒｅｄｕｃｅ(?![ａ-ｚ])"
)
_LARGE = 100_000


def is_literal(node: Node) -> bool:
    """A decimal, fraction, percentage or number in scientific notation."""
    match node:
        case Number():
            return True
        case Apply("neg" | "%", (inner,)):
            return is_literal(inner)
        case Apply("/", (Number(), Apply("^") as power)):
            return is_literal(power)
        case Apply(":", (_, Number(1))):
            return False
        case Apply("/" | ":", (top, bottom)):
            top, bottom = _unsigned(top), _unsigned(bottom)
            return is_integer(top) and is_integer(bottom) and bottom.value != 0
        case Apply("^", (Number(base), exponent)):
            return base == 10 and is_integer(_unsigned(exponent))
        case Apply("*", (Number(), Apply("^") as power)):
            return is_literal(power)
    return False


def is_finished(reference: Node, answer: Node, question: QuestionCues) -> bool:
    """False if the answer leaves work undone that the reference has done."""
    if parts(answer) == parts(reference) and holds(answer, "÷") <= holds(reference, "÷"):
        return True
    if holds(answer, "sum") and not holds(reference, "sum"):
        return False
    if is_op(reference, "()", "[]", ":") and is_op(answer, reference.op):
        return all(is_finished(*two, question) for two in zip(reference.args, answer.args, strict=True))
    if is_literal(answer):
        return not (is_op(_unsigned(answer), "/") and _is_the_task(reference, answer, question))
    if not variables(reference):
        if variables(answer) or _leaves_arithmetic(reference, answer):
            return False
    elif is_expanded(reference) and not is_collected(answer):
        return False
    tasks = [task for task in question.expressions if variables(task) >= variables(reference)]
    return not any(_is_no_progress(reference, answer, task) and identical(task, reference) for task in tasks)


def _is_the_task(reference: Node, fraction: Node, question: QuestionCues) -> bool:
    """True of `8/22` in reply to `约分16/44`, and of `450/50` to `450÷50`; not of `1/2` to `1÷2`."""
    terms = [part.value for part in walk(fraction) if isinstance(part, Number)]
    is_lowest = all(term == int(term) for term in terms) and math.gcd(*map(int, terms)) == 1
    if is_literal(reference) and _REDUCING.search(question.text):
        return not is_lowest
    if is_literal(reference) and is_lowest and not _OTHER_FORM.search(question.text):
        return False
    return any(parts(fraction) == parts(task) for task in question.expressions)


def is_factorisation(node: Node) -> bool:
    factors = list(_factors(node))
    has_sum = any(is_op(factor, "+") for factor in factors)
    is_product = len(factors) > 1 or is_op(node, "*")
    is_algebraic = all(
        is_polynomial(factor)
        or (is_op(factor, "^") and isinstance(factor.args[0], Symbol) and bool(variables(factor.args[0])))
        for factor in factors
    )
    return has_sum and is_product and is_algebraic


def same_factors(reference: Node, answer: Node) -> bool:
    """Up to order and sign."""
    unmatched = list(_factors(answer))
    for factor in _factors(reference):
        twins = (
            other
            for other in unmatched
            if (identical(factor, other) or identical(apply("neg", factor), other))
            and (is_collected(other) or not is_collected(factor))
        )
        if (twin := next(twins, None)) is None:
            return False
        unmatched.remove(twin)
    return not unmatched


def _factors(node: Node) -> Iterator[Node]:
    """Those with a variable, each as often as it occurs."""
    match node:
        case Apply("*" | "neg", args):
            for part in args:
                yield from _factors(part)
        case Apply("^", (base, Number(power))) if power.denominator == 1 and power <= 12:
            yield from list(_factors(base))[:50] * int(power)
        case _ if variables(node):
            yield node


def _leaves_arithmetic(reference: Node, answer: Node) -> bool:
    if is_undone(reference):
        return _size(answer) > _size(reference) + 2 or (is_op(answer, "+") and not holds(reference, "+"))
    match reference, answer:
        case Number(value), Apply("^", (Number(), Number())) if value >= _LARGE:
            return False
    if any(holds(answer, *family) and not holds(reference, *family) for family in _FAMILIES):
        return True
    return is_undone(answer) or (_multiplies_sums(answer) and not _multiplies_sums(reference))


def is_undone(node: Node) -> bool:
    """Whether a constant holds a sum, product or function that a pupil is expected to work out."""
    if not isinstance(node, Apply) or is_literal(node):
        return False
    if node.op == "÷" or rational_value(node) is not None:
        return True
    if node.op in ("/", "^") and Symbol("i") in walk(node.args[1 if node.op == "/" else 0]):  # 1/i and (2i)^3
        return True
    if _has_unmultiplied_factors(node):
        return True
    if node.op == "+" and any(
        rational_value(apply("/", *two)) is not None for two in combinations(node.args, 2)
    ):
        return True
    return any(map(is_undone, node.args))


def _has_unmultiplied_factors(node: Node) -> bool:
    """True of `(2a)(3b)` and `√2·√3`."""
    pending, factors = [node], []
    while pending:
        part = pending.pop()
        if is_op(part, "*") and not is_literal(part):
            pending += part.args
        else:
            factors.append(part)
    indices = [part.args[1] for part in factors if is_op(part, "root") and not variables(part)]
    return sum(map(is_literal, factors)) > 1 or len(set(indices)) < len(indices)


def _multiplies_sums(node: Node) -> bool:
    return any(
        (is_op(part, "*") and sum(is_op(arg, "+") for arg in part.args) > 1)
        or (is_op(part, "^") and is_op(part.args[0], "+") and is_integer(part.args[1]))
        for part in walk(node)
    )


def _is_no_progress(reference: Node, answer: Node, task: Node) -> bool:
    """Whether the answer is the task again, or no simpler than the task."""
    if parts(answer) == parts(task):
        return True
    if is_expanded(reference) and variables(reference) and _multiplies_sums(answer):
        return True
    if variables(answer) and any(not variables(part) and is_undone(part) for part in walk(answer)):
        return True
    if _has_unmultiplied_factors(answer) and not _has_unmultiplied_factors(reference):
        return True
    return _size(answer) >= _size(task) > _size(reference) + 2


def parts(node: Node) -> Counter[object]:
    """What an expression is made of, whatever the order of its terms."""
    return Counter(
        part.op.replace("÷", "/")
        if isinstance(part, Apply)
        else part.name
        if isinstance(part, Symbol)
        else part.value
        for part in walk(node)
        if not is_op(part, "*")
    )


def _size(node: Node) -> int:
    return sum(not isinstance(part, Apply) for part in walk(node))


def _unsigned(node: Node) -> Node:
    return node.args[0] if is_op(node, "neg") else node
