"""Arranges entries as solutions. Roots are solutions of one value each; a list is one solution of many."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gscore_mathparse.compare.labels import conflict, words_of
from gscore_mathparse.compare.names import letter_and_index
from gscore_mathparse.compare.opposites import TREND
from gscore_mathparse.compare.regions import is_empty
from gscore_mathparse.parse.answers import Entry, Formula, Link, Region
from gscore_mathparse.parse.cues import QuestionCues
from gscore_mathparse.parse.numerals import in_digits
from gscore_mathparse.parse.statements import as_region
from gscore_mathparse.parse.tree import Symbol, apply, branch, is_op

Solution = list[Entry]

_REPEATED = re.compile(r"([2-9二两三四]) ?重|(?:重数[为是]?|ｍｕｌｔｉｐｌｉｃｉｔｙ) ?([1-9])")


def solutions(entries: Sequence[Entry], question: QuestionCues) -> list[Solution]:
    found: list[Solution] = [[]]
    entries = _with_named_sets_whole(entries)
    for entry in (part for whole in with_merged_regions(entries) for part in _unpacked(whole, question)):
        name = variable_of(entry, question)
        repeats = (
            bool(name)
            and not entry.condition
            and any(
                variable_of(other, question) == name and not conflict(entry, other) for other in found[-1]
            )
        )
        # The values of `x=1,2` are both x's.
        is_unnamed = isinstance(entry.value, Formula) and not (entry.value.name or entry.words or entry.unit)
        inherits = (
            is_unnamed
            and entry.link != Link.PART
            and len(found[-1]) == 1
            and (len(found) > 1 or variable_of(found[-1][0], question))
        )
        if found[-1] and (entry.link == Link.OR or repeats or inherits):
            found.append([])
        found[-1].append(entry)
    return [variant for solution in found for variant in _both_signs(solution)]


def variable_of(entry: Entry, question: QuestionCues) -> str:
    """`x` of `x_1=2`, unless the question has an x_1 of its own."""
    if not isinstance(entry.value, Formula | Region):
        return ""
    letter, index = letter_and_index(entry.value.name)
    if not index:
        return letter
    is_root = (
        re.fullmatch(r"[\d,]+", index)
        and letter not in "SC"
        and not re.search(rf"{letter} ?_", question.text)
    )
    return letter if is_root else f"{letter}_{index}"


def is_system(solution: Solution, question: QuestionCues) -> bool:
    return len({variable_of(entry, question) for entry in solution} - {""}) > 1


def multiplicity(solution: Solution) -> int:
    """The 2 of `1（二重）`."""
    match = _REPEATED.search(" ".join((solution[0].words, *solution[0].remarks)))
    return int(in_digits(match[1] or match[2])) if match else 1


def _with_named_sets_whole(entries: Sequence[Entry]) -> Sequence[Entry]:
    """The members of `A∩B={2}，A∪B={1,2}` are no roots to be pooled."""
    names = {
        entry.value.name or entry.before
        for entry in entries
        if isinstance(entry.value, Formula) and is_op(entry.value.tree, "{}") and entry.link != Link.OR
    }
    if len(names - {""}) != len(entries) or len(entries) < 2:
        return entries
    return [replace(entry, value=as_region(entry.value) or entry.value) for entry in entries]


def _unpacked(entry: Entry, question: QuestionCues) -> list[Entry]:
    """The single values of `{1,2}`, `(x,y)=(1,2)` and `x=y=1`."""
    value = entry.value
    if not isinstance(value, Formula):
        return [entry]
    tree, left = value.tree, value.sides[0] if value.sides else None
    if is_op(tree, "{}"):
        members = [replace(entry, value=replace(value, tree=member), link=Link.OR) for member in tree.args]
        members[0] = replace(members[0], link=entry.link)
        return [part for member in members for part in _unpacked(member, question)]
    if is_op(tree, "()") and is_op(left, "()") and len(tree.args) == len(left.args):
        pairs = list(zip(left.args, tree.args, strict=True))
    elif len(value.sides) > 1 and all(
        isinstance(side, Symbol) and side.name.islower() for side in value.sides
    ):
        pairs = [(side, tree) for side in value.sides]
    else:
        return [entry]
    return [
        replace(entry, value=Formula(part, name.name, (name,)), link=Link.LIST if n else entry.link)
        for n, (name, part) in enumerate(pairs)
        if isinstance(name, Symbol)
    ] or [entry]


def _both_signs(solution: Solution) -> list[Solution]:
    upper, lower = ([_with_sign(entry, upper=upper) for entry in solution] for upper in (True, False))
    return [upper] if upper == lower else [upper, lower]


def _with_sign(entry: Entry, *, upper: bool) -> Entry:
    value = entry.value
    if not isinstance(value, Formula) or not {"±", "∓"} & set(entry.source):
        return entry
    sides = tuple(branch(side, upper=upper) for side in value.sides)
    rounded = value.rounded and branch(value.rounded, upper=upper)
    return replace(entry, value=Formula(branch(value.tree, upper=upper), value.name, sides, rounded))


def with_merged_regions(entries: Sequence[Entry]) -> list[Entry]:
    """Joins `x<1或x>2` into one set, and all the intervals on which a function rises."""
    has_trend = any(TREND.of(words_of(entry)) for entry in entries)
    if not has_trend and not any(isinstance(entry.value, Region) for entry in entries):
        return list(entries)
    merged = list(entries)
    for links in ((Link.AND,), (Link.LIST, Link.OR)):
        pending, merged = merged, []
        for entry in pending:
            is_next_to = merged and (entry.link != Link.LIST or not (entry.before or merged[-1].after))
            if entry.link in links and is_next_to and (joined := _joined(merged[-1], entry)):
                merged[-1] = joined
            else:
                merged.append(entry)
    result: list[Entry] = []
    for entry in merged:
        trend = TREND.of(words_of(entry))
        twin = next(
            (n for n, other in enumerate(result) if trend and TREND.of(words_of(other)) == trend), None
        )
        if twin is not None and (joined := _joined(result[twin], replace(entry, link=Link.OR))):
            result[twin] = joined
        else:
            result.append(entry)
    return result


def _joined(first: Entry, second: Entry) -> Entry | None:
    ours, theirs = as_region(first.value), as_region(second.value)
    if not (ours and theirs) or len({ours.name, theirs.name} - {""}) > 1 or second.condition:
        return None
    is_point = any(
        isinstance(entry.value, Formula) and not is_op(entry.value.tree, "()") for entry in (first, second)
    )
    if is_point and second.link != Link.OR:
        return None
    both = apply("and", ours.test, theirs.test)
    # A comma means "and" in `x>0,x≠1`, and "or" in `x<0,x>1` and between intervals.
    is_both = second.link == Link.AND or (second.link == Link.LIST and theirs.name and not is_empty(both))
    test = both if is_both else apply("or", ours.test, theirs.test)
    return replace(
        first,
        value=Region(test, ours.name or theirs.name),
        after=second.after,
        remarks=first.remarks + second.remarks,
    )
