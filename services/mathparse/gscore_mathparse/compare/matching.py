"""Pairs the values of an answer with those of the reference."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from gscore_mathparse.compare.entries import compare_entries
from gscore_mathparse.compare.labels import REMAINDER, asked_order, conflict, positions, subject, words_of
from gscore_mathparse.compare.quantities import may_measure
from gscore_mathparse.compare.structure import Solution, solutions, variable_of
from gscore_mathparse.parse.answers import Entry, Formula, Inequality, Link, Region, Word
from gscore_mathparse.parse.question import Question
from gscore_mathparse.parse.tree import is_op, variables
from gscore_mathparse.records import Reason


def match_entries(reference: Sequence[Entry], answer: Sequence[Entry], question: Question) -> Reason:
    expected = solutions(reference, question)
    given = solutions(_relevant(reference, answer, question), question)
    has_points = len(expected) > 1 and all(isinstance(e.value, Formula) and is_op(e.value.tree, "()") for e in given[0])
    is_one_each = has_points or all(len(solution) == 1 for solution in expected)
    if len(given) == 1 and is_one_each and not _is_system(given[0], question):
        given = [[entry] for entry in given[0]]  # roots may be listed with commas
    elif len(expected) == 1 and len(given) > 1 and _is_plain_list(expected[0]) and _are_roots(given, question):
        expected = [[entry] for entry in expected[0]]

    reasons = [[_match_solution(ours, theirs, question) for theirs in given] for ours in expected]
    is_missing = not all(any(reason.accepted for reason in row) for row in reasons)
    is_extra = not all(any(reason.accepted for reason in column) for column in zip(*reasons, strict=True))
    if is_missing and is_extra:
        return reasons[0][0] if len(expected) == len(given) == 1 else Reason.DIFFERENT_VALUE
    if is_extra:
        is_hedge = len(expected) == 1 and any(entry.link == Link.OR and entry.before for entry in answer)
        return Reason.HEDGED if is_hedge else Reason.EXTRA_VALUE
    return Reason.MISSING_VALUE if is_missing else Reason.EQUAL


def _relevant(reference: Sequence[Entry], answer: Sequence[Entry], question: Question) -> Sequence[Entry]:
    """Without what a sentence mentions beside its answer: other kinds of quantity, and domains."""
    if len(answer) <= len(reference):
        return answer
    wanted = [entry.unit for entry in reference if entry.unit] or question.asked_units
    free = variables(*(entry.value.tree for entry in reference if isinstance(entry.value, Formula)))
    has_region = any(isinstance(entry.value, Region) for entry in reference)
    is_word = all(isinstance(entry.value, Word) for entry in reference)

    def is_aside(entry: Entry) -> bool:
        if entry.link == Link.OR:
            return False
        if isinstance(entry.value, Region | Inequality):
            name = entry.value.name if isinstance(entry.value, Region) else ""
            return (name in free and not has_region) or (is_word and entry.source.startswith("Δ"))
        return bool(entry.unit and entry.words and wanted and not may_measure(entry.unit, wanted))

    return [entry for entry in answer if not is_aside(entry)] or answer


def _is_system(solution: Solution, question: Question) -> bool:
    return len({variable_of(entry, question) for entry in solution} - {""}) > 1


def _is_plain_list(solution: Solution) -> bool:
    return all(isinstance(entry.value, Formula) and not (entry.value.name or entry.words or entry.unit) for entry in solution)


def _are_roots(given: list[Solution], question: Question) -> bool:
    return all(len(solution) == 1 for solution in given) and bool(variable_of(given[0][0], question))


def _match_solution(expected: Solution, given: Solution, question: Question) -> Reason:
    expected, given = _as_coordinates(expected, given, question), _as_coordinates(given, expected, question)
    if len(expected) != len(given):
        return Reason.MISSING_VALUE if len(given) < len(expected) else Reason.EXTRA_VALUE
    if len(expected) == 1:
        return compare_entries(expected[0], given[0], question)

    def compare(ours: Entry, theirs: Entry) -> Reason:
        return compare_entries(ours, theirs, question, in_list=True)

    if _is_self_describing(given, question) and _is_self_describing(expected, question):
        pairs = [(ours, next((theirs for theirs in given if compare(ours, theirs).accepted), None)) for ours in expected]
        if len({id(theirs) for _, theirs in pairs if theirs}) == len(expected):
            return Reason.EQUAL
        reasons = [Reason.DIFFERENT_VALUE]
    else:
        reasons = list(map(compare, expected, _in_order(expected, given, question)))
        if all(reason.accepted for reason in reasons):
            return Reason.EQUAL
    if all(any(compare(_bare(ours), _bare(theirs)).accepted for theirs in given) for ours in expected):
        is_labelled = any(_bare(entry) != entry for entry in given)
        return Reason.WRONG_LABEL if is_labelled else Reason.WRONG_ORDER
    return next(reason for reason in reasons if not reason.accepted)


def _as_coordinates(solution: Solution, other: Solution, question: Question) -> Solution:
    """Reads `(1,2)` as two values when the other side is `x=1,y=2`."""
    value = solution[0].value
    if len(solution) > 1 or not (isinstance(value, Formula) and is_op(value.tree, "()") and _is_system(other, question)):
        return solution
    names = sorted(variable_of(entry, question) for entry in other)
    if len(names) != len(value.tree.args):
        return solution
    return [Entry(Formula(part, name)) for name, part in zip(names, value.tree.args, strict=True)]


def _is_self_describing(solution: Solution, question: Question) -> bool:
    """Whether names, labels or conditions tell every value from every other, so that order is free."""

    def differ(first: Entry, second: Entry) -> bool:
        names = variable_of(first, question), variable_of(second, question)
        has_cases = first.condition and second.condition and first.condition != second.condition
        return (all(names) and names[0] != names[1]) or conflict(first, second) or bool(has_cases)

    return all(differ(*two) for two in combinations(solution, 2))


def _in_order(expected: Solution, given: Solution, question: Question) -> Solution:
    """The answer's values, moved to where their labels say they belong."""
    if _is_system(given, question) and not any(entry.words or variable_of(entry, question) for entry in expected):
        given_names = [variable_of(entry, question) for entry in given]
        ranks: Sequence[object] | None = [(question.ask.find(name), name) for name in given_names]
    else:
        if any(REMAINDER.of(words_of(entry)) for entry in expected):
            return sorted(given, key=lambda entry: REMAINDER.of(words_of(entry)) == "remainder")
        labels = " ".join(subject(entry) for entry in expected)
        ranks = positions(given, [labels]) or asked_order(given, question)
        if ranks and not positions(given, [labels]) and (ours := asked_order(expected, question)):
            by_rank = [entry for _, entry in sorted(zip(ranks, given, strict=True), key=lambda two: two[0])]
            return [by_rank[sorted(ours).index(rank)] for rank in ours]
    if not ranks:
        return given
    return [entry for _, entry in sorted(zip(ranks, given, strict=True), key=lambda two: two[0])]


def _bare(entry: Entry) -> Entry:
    value = replace(entry.value, name="", sides=()) if isinstance(entry.value, Formula) else entry.value
    return replace(entry, value=value, before="", after="", condition=None)
