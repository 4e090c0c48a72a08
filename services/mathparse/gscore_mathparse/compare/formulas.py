"""Compares numbers, expressions, points and equations."""

from dataclasses import replace
from fractions import Fraction
from itertools import permutations

from gscore_mathparse.compare.evaluate import UndefinedError, inexact
from gscore_mathparse.compare.forms import is_factorisation, is_finished, is_literal, parts, same_factors
from gscore_mathparse.compare.names import Kind, is_equation, kind_of, may_name_the_answer, names_agree
from gscore_mathparse.compare.sampling import identical, loses_domain, points, value_at
from gscore_mathparse.judgement import Reason
from gscore_mathparse.parse.answers import Formula
from gscore_mathparse.parse.cues import QuestionCues
from gscore_mathparse.parse.tree import (
    INFINITIES,
    Apply,
    Node,
    Number,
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

_UNKNOWNS = frozenset("xyztuv")
_MAX_CONSTANTS = 4
_STEP = Fraction(1, 128)


def compare_formulas(
    reference: Formula, answer: Formula, question: QuestionCues, scale: Node | None = None
) -> Reason:
    """`scale` converts the answer's unit to the reference's."""
    if _contradicts_itself(answer):
        return Reason.HEDGED
    if reference.sides and not variables(reference.tree, *reference.sides) and question.wants_an_identity:
        ours, theirs = (parts(apply("=", *side.sides, side.tree)) for side in (reference, answer))
        return (
            Reason.EQUAL
            if ours == theirs and identical(answer.sides[0], answer.tree)
            else Reason.DIFFERENT_VALUE
        )
    constants = _arbitrary_constants(reference, question)
    if not constants:
        return _compare(reference, answer, question, scale)
    fresh = sorted(_letters(answer) - (_letters(reference) - set(constants)))
    if len(fresh) != len(constants) or not _UNKNOWNS.isdisjoint(fresh):
        return Reason.WRONG_CONSTANTS
    for order in permutations(constants):
        names = dict(zip(fresh, order, strict=True))
        sides = tuple(renamed(side, names) for side in answer.sides)
        candidate = replace(answer, tree=renamed(answer.tree, names), sides=sides)
        if (
            len(constants) == 1
            and _is_added(constants[0], reference.tree)
            and not is_equation(reference, question)
        ):
            is_same = names_agree(reference, answer) and _same_antiderivative(
                reference.tree, candidate.tree, order[0]
            )
        else:
            is_same = _compare(reference, candidate, QuestionCues(""), scale, check_form=False).accepted
        if is_same:
            return Reason.EQUAL
    return Reason.DIFFERENT_VALUE


def approximates(decimal: Node, exact: Node) -> bool:
    """Whether a decimal is the value of `exact`, rounded or cut off."""
    written = next((part for part in walk(decimal) if isinstance(part, Number)), None)
    if written is None or not is_literal(decimal) or is_op(decimal, "/", ":") or variables(exact):
        return False
    try:
        gap = value_at(apply("abs", minus(decimal, exact)), points(())[0])
    except UndefinedError:
        return False
    places = written.places + 2 * any(is_op(part, "%") for part in walk(decimal))
    return bool(inexact(gap) < inexact(Fraction(1, 10**places)))


def _compare(
    reference: Formula,
    answer: Formula,
    question: QuestionCues,
    scale: Node | None,
    *,
    check_form: bool = True,
) -> Reason:
    ours, theirs = is_equation(reference, question), is_equation(answer, question)
    is_curve = kind_of(reference) == Kind.VARIABLE and (variables(reference.tree) or question.is_about_curves)
    solves_for_another = kind_of(answer) == Kind.VARIABLE and answer.name in variables(reference.tree)
    if ours or (is_curve and (theirs or solves_for_another)):
        return Reason.EQUAL if _same_equation(reference, answer) else Reason.DIFFERENT_VALUE
    if theirs and (reference.name or (question and not may_name_the_answer(answer, question))):
        return Reason.WRONG_LABEL
    if is_curve and not answer.name and question.is_about_curves and "方程" in question.ask:
        return Reason.DIFFERENT_VALUE

    reason = Reason.DIFFERENT_VALUE
    for tree in filter(None, (answer.tree, answer.rounded)):
        value = apply("*", tree, scale) if scale else tree
        if any(
            _same_value(expected, value) for expected in filter(None, (reference.tree, reference.rounded))
        ):
            reason = _form(reference, tree, question) if check_form else Reason.EQUAL
            if reason.accepted:
                return reason if names_agree(reference, answer) else Reason.WRONG_LABEL
        elif reason == Reason.DIFFERENT_VALUE and not scale and approximates(tree, reference.tree):
            has_decimals = any(isinstance(part, Number) and part.places for part in walk(tree))
            reason = Reason.APPROXIMATION if has_decimals else reason
    return reason


def _same_value(reference: Node, answer: Node) -> bool:
    if reference in INFINITIES or answer in INFINITIES:
        return answer == reference or (reference, answer) == (Symbol("+∞"), Symbol("∞"))
    if (
        is_op(reference, "()", "[]")
        or is_op(answer, "()", "[]")
        or (is_op(reference, ":") and is_op(answer, ":"))
    ):
        return (
            isinstance(reference, Apply)
            and is_op(answer, reference.op)
            and len(reference.args) == len(answer.args)
            and all(map(_same_value, reference.args, answer.args))
        )
    return identical(reference, answer) and not loses_domain(reference, answer)


def _form(reference: Formula, answer: Node, question: QuestionCues) -> Reason:
    tree = reference.tree
    is_bare = kind_of(reference) in (Kind.NONE, Kind.EXPRESSION)
    if is_bare and is_factorisation(tree) and not question.is_calculus:
        return Reason.EQUAL if same_factors(tree, answer) else Reason.NOT_FACTORED
    if tree in INFINITIES or (kind_of(reference) in (Kind.VARIABLE, Kind.FUNCTION) and variables(tree)):
        return Reason.EQUAL  # y=(x+1)^2+2 is as good an equation as y=x^2+2x+3
    return Reason.EQUAL if is_finished(tree, answer, question) else Reason.UNEVALUATED


def _contradicts_itself(formula: Formula) -> bool:
    """True of `5=6` and `5≈7`."""
    if formula.rounded and is_literal(formula.tree) and not approximates(formula.rounded, formula.tree):
        return not identical(formula.rounded, formula.tree)
    return any(
        isinstance(side, Number)
        and not identical(side, formula.tree)
        and not approximates(formula.tree, side)
        for side in formula.sides
    )


def _same_equation(reference: Formula, answer: Formula) -> bool:
    """Whether one is the other rearranged and multiplied by a constant."""
    if not (reference.sides and answer.sides):
        return False
    if len(reference.sides) > 1 and kind_of(reference) == Kind.EXPRESSION:
        ours, theirs = (*reference.sides, reference.tree), (*answer.sides, answer.tree)
        return len(ours) == len(theirs) and all(map(identical, ours, theirs))
    left, right = minus(reference.sides[0], reference.tree), minus(answer.sides[0], answer.tree)
    if identical(left, number(0)) or identical(right, number(0)):
        return False
    elsewhere = {name: name + "*" for name in variables(left, right)}
    return identical(apply("*", left, renamed(right, elsewhere)), apply("*", right, renamed(left, elsewhere)))


def _letters(formula: Formula) -> set[str]:
    is_named = kind_of(formula) != Kind.EXPRESSION
    return variables(formula.tree, *(() if is_named else formula.sides[:1]))


def _arbitrary_constants(reference: Formula, question: QuestionCues) -> list[str]:
    """The letters of the reference that an answer may name otherwise."""
    names = _letters(reference)
    if len(names) == 1 and names <= {"k", "n"} and Symbol("π") in walk(reference.tree):
        return sorted(names - question.letters)
    if (
        len(names) < 2
        or kind_of(reference) == Kind.DERIVATIVE
        or not any(name[0] in "CcABKk" for name in names)
    ):
        return []
    if "通解" in question.text or "微分方程" in question.text:
        letters = set("CcABKk") - question.letters
    else:
        # c is also the third coefficient, and C the third angle.
        letters = (
            {"C", "c"} - question.letters - {"c" * bool(names & {"a", "b"}), "C" * bool(names & {"A", "B"})}
        )
        letters |= {"C"} if question.is_calculus else set()
    constants = sorted(name for name in names if name[0] in letters)
    return constants if len(constants) <= _MAX_CONSTANTS else []


def _is_added(constant: str, tree: Node) -> bool:
    return is_op(tree, "+") and [term for term in tree.args if constant in variables(term)] == [
        Symbol(constant)
    ]


def _same_antiderivative(reference: Node, answer: Node, constant: str) -> bool:
    """Compares the rise over short steps, since the constant may differ on either side of a pole."""
    names = variables(reference, answer) - {constant}
    moving = {"x"} & names or names
    step = {name: apply("+", Symbol(name), number(_STEP)) for name in moving}
    ours, theirs = (minus(substituted(tree, step), tree) for tree in (reference, answer))
    is_free = not identical(answer, substituted(answer, {constant: number(1)}))
    return is_free and identical(ours, theirs) and not loses_domain(reference, answer)
