"""Pairs the values of an answer with those of the reference."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, combinations

from gscore_mathparse.compare.entries import compare_entries
from gscore_mathparse.compare.labels import conflict
from gscore_mathparse.compare.opposites import EXTREME
from gscore_mathparse.compare.ordering import in_order
from gscore_mathparse.compare.periodic import same_members
from gscore_mathparse.compare.piecewise import as_one_function
from gscore_mathparse.compare.regions import solved
from gscore_mathparse.compare.side_values import without_side_values
from gscore_mathparse.compare.structure import Solution, is_system, multiplicity, solutions, variable_of
from gscore_mathparse.judgement import Reason
from gscore_mathparse.parse.answers import Entry, Formula, Inequality, Link, Piecewise, Region
from gscore_mathparse.parse.cues import QuestionCues
from gscore_mathparse.parse.tree import Node, is_op

# A solution may be repeated in an unfinished or rounded form.
_SAME_SOLUTION = frozenset({Reason.EQUAL, Reason.UNEVALUATED, Reason.APPROXIMATION})
_ASKS_WHERE = re.compile("时|[相对]应|ｗｈｅｒｅ|ｗｈｉｃｈ|其中")
_DISTANCE = re.compile(r"(?:[^|]*[<>≤≥])?\|\d*[a-z](?:[-+][^|]+)?\|(?:[<>≤≥≠][^|]*)?")


def match_entries(reference: Sequence[Entry], answer: Sequence[Entry], question: QuestionCues) -> Reason:
    """Every solution on either side must have its equal on the other."""
    reference, answer = _of_one_kind(reference, answer, question)
    answer = without_side_values(reference, answer, question)
    expected, given = _alike(solutions(reference, question), solutions(answer, question), answer, question)
    reasons = [[_match_solution(ours, theirs, question) for theirs in given] for ours in expected]
    is_missing = any(Reason.EQUAL not in row for row in reasons)
    is_extra = any(_SAME_SOLUTION.isdisjoint(column) for column in zip(*reasons, strict=True))
    if (
        (is_missing or is_extra)
        and _has_one_value_each(expected + given)
        and same_members(list(chain(*expected)), list(chain(*given)), question)
    ):
        return Reason.EQUAL
    if len(expected) == len(given) == 1:
        return reasons[0][0]
    if not (is_missing or is_extra) and _repeat_other_roots(expected, given, reasons):
        return Reason.DIFFERENT_VALUE
    if is_missing and is_extra:
        return Reason.DIFFERENT_VALUE
    if is_missing and all(Reason.UNEVALUATED in row or Reason.EQUAL in row for row in reasons):
        return Reason.UNEVALUATED
    if is_extra:
        is_hedge = any(entry.link == Link.OR and not variable_of(entry, question) for entry in answer)
        return Reason.HEDGED if is_hedge and len(expected) == 1 else Reason.EXTRA_VALUE
    return Reason.MISSING_VALUE if is_missing else Reason.EQUAL


def _repeat_other_roots(expected: list[Solution], given: list[Solution], reasons: list[list[Reason]]) -> bool:
    """True of `1,4,4` for `1,1,4`. A side that lists each root once says nothing of how often it occurs."""
    pairs = [(n, m) for n, row in enumerate(reasons) for m, reason in enumerate(row) if reason.accepted]
    ours = [sum(multiplicity(expected[n]) for n, m in pairs if m == column) for _, column in pairs]
    theirs = [sum(multiplicity(given[m]) for n, m in pairs if n == row) for row, _ in pairs]
    return max(ours) > 1 and max(theirs) > 1 and ours != theirs


def _of_one_kind(
    reference: Sequence[Entry], answer: Sequence[Entry], question: QuestionCues
) -> tuple[Sequence[Entry], Sequence[Entry]]:
    """Brings cases together, and solves inequalities, where the other side has done so."""
    kinds = {type(entry.value) for entry in (*reference, *answer)}
    if len(answer) < len(reference) and any(isinstance(entry.value, Region) for entry in reference):
        answer = [part for entry in answer for part in _with_provisos_apart(entry, Region)]
    elif len(answer) == 1 and _is_extreme_and_place(reference, question):
        answer = _with_place_apart(answer[0])
    if Piecewise in kinds:
        return as_one_function(reference), as_one_function(answer)
    if Inequality not in kinds or [entry.value for entry in reference] == [entry.value for entry in answer]:
        return reference, answer
    is_unsolved = any(isinstance(entry.value, Inequality) for entry in reference)
    return list(map(solved, reference)), [
        solved(entry) if is_unsolved or _is_a_distance(entry, question) else entry for entry in answer
    ]


def _with_place_apart(extreme: Entry) -> list[Entry]:
    """The `x=3` of `当x=3时取5` or `5，此时x=3` as a value of its own."""
    if not isinstance(extreme.condition, Formula):
        return _with_provisos_apart(extreme, Formula)
    label = extreme.before.partition("时")[2]
    return [Entry(extreme.condition), replace(extreme, condition=None, before=label)]


def _with_provisos_apart(entry: Entry, kind: type[Region | Formula]) -> list[Entry]:
    apart = [proviso for proviso in entry.provisos if isinstance(proviso.value, kind)]
    return [replace(entry, provisos=()), *apart] if apart else [entry]


def _is_extreme_and_place(entries: Sequence[Entry], question: QuestionCues) -> bool:
    is_pair = len(entries) == 2 and entries[1].link != Link.OR
    return is_pair and bool(_ASKS_WHERE.search(question.ask)) and len(EXTREME.asked(question)) == 1


def _is_a_distance(entry: Entry, question: QuestionCues) -> bool:
    """`|x|<1` and `|x-2|<1` are ways to write an interval, unless they are what the question sets."""
    return bool(_DISTANCE.fullmatch(entry.source)) and not question.gives(entry)


def _alike(
    expected: list[Solution], given: list[Solution], answer: Sequence[Entry], question: QuestionCues
) -> tuple[list[Solution], list[Solution]]:
    """Commas part both roots and the values of a list, so each side is read in the light of the other."""
    is_bare_list = len(expected) == 1 and len(expected[0]) > 1 and all(map(_is_plain, expected[0]))
    if (
        is_bare_list
        and question.wants_every_solution
        and not any(is_system(each, question) for each in given)
    ):
        return [[entry] for entry in expected[0]], [[entry] for entry in chain(*given)]
    are_points = len(expected) == len(given) == 1 and all(map(_are_unnamed_points, expected + given))
    if are_points and re.search("交点|驻点|公共点", expected[0][0].before + question.ask):
        return [[entry] for entry in expected[0]], [[entry] for entry in given[0]]
    if len(given) == 1:
        has_points = len(expected) > 1 and all(map(_coordinates, given[0]))
        if (has_points or _has_one_value_each(expected)) and not is_system(given[0], question):
            return expected, [[entry] for entry in given[0]]
        if len(answer) == len(expected) == 1 and re.search("[各都均]", answer[0].before):
            return expected, [given[0] * len(expected[0])]
    elif len(expected) == 1 and len(expected[0]) > 1 and _has_one_value_each(given):
        if all(map(_is_plain, expected[0])) and variable_of(given[0][0], question):
            return [[entry] for entry in expected[0]], given
        if len(given) == len(answer) and all(entry.link != Link.OR for entry in answer):
            return expected, [[entry for (entry,) in given]]  # a tangent y=… and a normal y=…
    return expected, given


def _match_solution(expected: Solution, given: Solution, question: QuestionCues) -> Reason:
    expected, given = _as_system(expected, given, question), _as_system(given, expected, question)
    if len(expected) != len(given):
        return Reason.MISSING_VALUE if len(given) < len(expected) else Reason.EXTRA_VALUE
    if len(expected) == 1:
        return compare_entries(expected[0], given[0], question)

    def compare(ours: Entry, theirs: Entry) -> Reason:
        names = {variable_of(entry, question).lower() for entry in (ours, theirs)} - {""}
        return Reason.WRONG_LABEL if len(names) > 1 else compare_entries(ours, theirs, question, in_list=True)

    def twin(ours: Entry, candidates: Solution) -> int | None:
        return next((n for n, theirs in enumerate(candidates) if compare(ours, theirs).accepted), None)

    if _are_self_describing(expected, given, question):
        is_same = {twin(ours, given) for ours in expected} == set(range(len(given)))
        reason = Reason.EQUAL if is_same else Reason.DIFFERENT_VALUE
    else:
        reasons = map(compare, expected, in_order(expected, given, question))
        reason = next((reason for reason in reasons if not reason.accepted), Reason.EQUAL)
    unlabelled = list(map(_unlabelled, given))
    if not reason.accepted and all(twin(_unlabelled(ours), unlabelled) is not None for ours in expected):
        return Reason.WRONG_ORDER if unlabelled == given else Reason.WRONG_LABEL
    return reason


def _as_system(solution: Solution, other: Solution, question: QuestionCues) -> Solution:
    """Reads `(1,2)` as two values when the other side is `x=1,y=2`."""
    parts = _coordinates(solution[0])
    if len(solution) > 1 or len(parts) != len(other) or not is_system(other, question):
        return solution
    names = sorted(variable_of(entry, question) for entry in other)
    return [Entry(Formula(part, name)) for name, part in zip(names, parts, strict=True)]


def _are_self_describing(expected: Solution, given: Solution, question: QuestionCues) -> bool:
    """Whether names, labels, types or conditions leave each value only one partner, so that order is free."""

    def differ(first: Entry, second: Entry) -> bool:
        conditions = {first.condition, second.condition} - {None}
        one_is_set = isinstance(first.value, Region) != isinstance(second.value, Region)
        return (
            one_is_set
            or len(conditions) == 2
            or is_system([first, second], question)
            or conflict(first, second)
        )

    are_apart = all(differ(*two) for side in (given, expected) for two in combinations(side, 2))
    return are_apart and all(sum(not differ(ours, theirs) for theirs in given) <= 1 for ours in expected)


def _coordinates(entry: Entry) -> tuple[Node, ...]:
    tree = entry.value.tree if isinstance(entry.value, Formula) else None
    return tree.args if is_op(tree, "()") else ()


def _are_unnamed_points(solution: Solution) -> bool:
    is_labelled = any(entry.before for entry in solution[1:])
    are_points = all(_coordinates(entry) and entry.source[0] == "(" for entry in solution)
    return len(solution) > 1 and are_points and not is_labelled


def _has_one_value_each(found: list[Solution]) -> bool:
    return all(len(solution) == 1 for solution in found)


def _is_plain(entry: Entry) -> bool:
    return isinstance(entry.value, Formula) and not (entry.value.name or entry.words or entry.unit)


def _unlabelled(entry: Entry) -> Entry:
    value = replace(entry.value, name="", sides=()) if isinstance(entry.value, Formula) else entry.value
    return replace(entry, value=value, before="", after="", condition=None)
