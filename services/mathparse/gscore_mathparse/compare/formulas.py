"""Compares numbers, expressions, points and equations."""

from dataclasses import replace
from fractions import Fraction
from itertools import permutations

from gscore_mathparse.compare.constants import (
    arbitrary_constants,
    is_added,
    letters_of,
    same_antiderivative,
    same_level_curves,
    same_span,
)
from gscore_mathparse.compare.equations import same_equation
from gscore_mathparse.compare.evaluate import UndefinedError, inexact
from gscore_mathparse.compare.forms import is_factorisation, is_finished, is_literal, parts, same_factors
from gscore_mathparse.compare.matrices import array_count, in_basis_of, is_array, paired_entries
from gscore_mathparse.compare.names import Kind, is_equation, kind_of, may_name_the_answer, names_agree
from gscore_mathparse.compare.points import points
from gscore_mathparse.compare.sampling import decide_identical, identical, loses_domain, value_at
from gscore_mathparse.compare.signs import known_signs, with_signs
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
    renamed,
    variables,
    walk,
)

_UNKNOWNS = frozenset("xyztuv")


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
    if constants := arbitrary_constants(reference, question):
        return _compare_families(reference, answer, constants, question)
    expected, given = in_basis_of(reference.tree, answer.tree), in_basis_of(answer.tree, reference.tree)
    if expected is not reference.tree or given is not answer.tree:
        reference, answer = replace(reference, tree=expected), replace(answer, tree=given)
        return _compare(reference, answer, question, scale, check_form=False)
    may_show_a_square = is_op(answer.tree, "()") and question.is_about_a_distribution  # N(0,5²)
    return _compare(reference, answer, question, scale, check_form=not may_show_a_square)


def _compare_families(
    reference: Formula, answer: Formula, constants: list[str], question: QuestionCues
) -> Reason:
    fresh = sorted(letters_of(answer) - (letters_of(reference) - set(constants)))
    if is_array(reference.tree) or is_equation(reference, question) == is_equation(answer, question):
        unknowns = _UNKNOWNS - {"t"} if is_array(reference.tree) else _UNKNOWNS
    else:  # the y of `y=Cx` against `y/x=C`
        fresh, unknowns = [name for name in fresh if name != reference.name], _UNKNOWNS
    if len(fresh) != len(constants) or not unknowns.isdisjoint(fresh):
        return Reason.WRONG_CONSTANTS
    names = dict(zip(fresh, constants, strict=True))
    answer = replace(
        answer, tree=renamed(answer.tree, names), sides=tuple(renamed(side, names) for side in answer.sides)
    )
    signs = known_signs(reference.tree, answer.tree, question)
    signs = {name: sign for name, sign in signs.items() if name not in constants}
    reference, answer = (replace(side, tree=with_signs(side.tree, signs)) for side in (reference, answer))
    is_explicit = not (is_equation(reference, question) or is_equation(answer, question))
    if is_explicit and len(constants) == 1 and is_added(constants[0], reference.tree):
        is_same = names_agree(reference, answer, question) and same_antiderivative(
            reference.tree, answer.tree, *constants
        )
    else:
        orders = (dict(zip(constants, order, strict=True)) for order in permutations(constants))
        variants = (
            replace(
                reference,
                tree=renamed(reference.tree, order),
                sides=tuple(renamed(side, order) for side in reference.sides),
            )
            for order in orders
        )
        is_same = (
            any(
                _compare(variant, answer, QuestionCues(""), None, check_form=False).accepted
                for variant in variants
            )
            or (
                is_explicit
                and names_agree(reference, answer, question)
                and same_span(reference.tree, answer.tree, constants)
            )
            or (len(constants) == 1 and same_level_curves(reference, answer, *constants))
        )
    return Reason.EQUAL if is_same else Reason.DIFFERENT_VALUE


def approximates(decimal: Node, exact: Node) -> bool:
    """Whether a decimal is the value of `exact`, rounded or cut off."""
    written = next((part for part in walk(decimal) if isinstance(part, Number)), None)
    if written is None or not is_literal(decimal) or is_op(decimal, "/", ":") or variables(exact):
        return False
    try:
        gap = value_at(apply("abs", minus(decimal, exact)), points()[0])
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
        return Reason.EQUAL if same_equation(reference, answer) else Reason.DIFFERENT_VALUE
    is_calculation = len(answer.sides) > 1 and not variables(answer.sides[-1], answer.tree)  # a²-a=9-3=6
    if (
        theirs
        and not is_calculation
        and (reference.name or (question and not may_name_the_answer(answer, question)))
    ):
        return Reason.WRONG_LABEL
    if is_curve and not answer.name and question.is_about_curves and "方程" in question.ask:
        return Reason.DIFFERENT_VALUE

    reason = Reason.DIFFERENT_VALUE
    signs = known_signs(reference.tree, answer.tree, question)
    for tree in filter(None, (answer.tree, answer.rounded)):
        value = apply("*", tree, scale) if scale else tree
        verdicts = [
            _same_value(with_signs(expected, signs), with_signs(value, signs))
            for expected in filter(None, (reference.tree, reference.rounded))
        ]
        if None in verdicts and not any(verdicts):
            reason = Reason.UNDECIDED
        elif any(verdicts):
            reason = _form(reference, tree, question) if check_form else Reason.EQUAL
            if reason.accepted:
                return reason if names_agree(reference, answer, question) else Reason.WRONG_LABEL
        elif reason == Reason.DIFFERENT_VALUE and not scale and approximates(tree, reference.tree):
            has_decimals = any(isinstance(part, Number) and part.places for part in walk(tree))
            reason = Reason.APPROXIMATION if has_decimals else reason
    return reason


def _same_value(reference: Node, answer: Node) -> bool | None:
    if is_array(reference) or is_array(answer):
        cells = paired_entries(reference, answer)
        return cells is not None and all(_same_value(*two) for two in cells)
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
    return decide_identical(reference, answer) and not loses_domain(reference, answer)


def _form(reference: Formula, answer: Node, question: QuestionCues) -> Reason:
    tree = reference.tree
    is_bare = kind_of(reference) in (Kind.NONE, Kind.EXPRESSION)
    if is_array(tree) or is_array(answer):
        cells = (
            paired_entries(tree, answer)
            if is_op(answer, "matrix", "()") and is_op(tree, "matrix", "()")
            else None
        )
        is_done = array_count(answer) <= array_count(tree) and all(
            is_finished(*two, question) for two in cells or ()
        )
        return Reason.EQUAL if is_done else Reason.UNEVALUATED
    if is_bare and is_factorisation(tree) and not question.is_calculus and question.may_want_factors:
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
