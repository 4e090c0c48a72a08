"""Compares functions defined by cases, in whatever order they come and whichever case holds an end."""

from collections.abc import Sequence
from dataclasses import replace

from gscore_mathparse.compare.regions import memberships, solved
from gscore_mathparse.compare.sampling import identical
from gscore_mathparse.parse.answers import Branch, Entry, Formula, Piecewise, Region, Value
from gscore_mathparse.parse.statements import as_region
from gscore_mathparse.parse.tree import Apply, Node, Number, apply, substituted


def as_one_function(entries: Sequence[Entry]) -> Sequence[Entry]:
    """Joins `当x>0时y=1；当x≤0时y=0`, or `y=1(x>0)，y=0(x≤0)`, into one function."""
    branches = []
    for entry in entries:
        conditions = (entry.condition,) if entry.condition else tuple(each.value for each in entry.provisos)
        if not (isinstance(entry.value, Formula) and conditions):
            return entries
        branches.append(Branch(entry.value.tree, (conditions,)))
    return [Entry(Piecewise(tuple(branches)))] if len(entries) > 1 else entries


def same_piecewise(reference: Piecewise, answer: Piecewise) -> bool:
    ours, theirs = _regions(reference), _regions(answer)
    names = {region.name for region in ours + theirs} - {""}
    if not (ours and theirs) or len(names) != 1:
        return len(reference.branches) == len(answer.branches) and all(
            any(_same_branch(branch, other) for other in answer.branches) for branch in reference.branches
        )
    (name,) = names
    trees = [branch.tree for branch in reference.branches + answer.branches]
    places = memberships([region.test for region in ours + theirs])
    for at, (end, held) in enumerate(places):
        if name == "n" and end is None and not _holds_an_index(places, at):
            continue
        values = [
            substituted(tree, {name: end} if end else {})
            for tree, is_held in zip(trees, held, strict=True)
            if is_held
        ]
        if any(held[: len(ours)]) != any(held[len(ours) :]) or not all(
            identical(values[0], value) for value in values
        ):
            return False
    return True


def _holds_an_index(places: Sequence[tuple[Node | None, object]], gap: int) -> bool:
    """False of the gap between 1 and 2, so that `n>1` says what `n≥2` says."""
    ends = [places[at][0] for at in (gap - 1, gap + 1) if 0 <= at < len(places)]
    values = [end.value for end in ends if isinstance(end, Number)]
    return len(values) != 2 or values[1] - values[0] > 1


def _same_branch(reference: Branch, answer: Branch) -> bool:
    ours, theirs = (set(map(frozenset, branch.conditions)) for branch in (reference, answer))
    return ours == theirs and identical(reference.tree, answer.tree)


def _regions(function: Piecewise) -> list[Region]:
    """Where each branch holds; nothing unless every condition is a set of values of one letter."""
    found = []
    for branch in function.branches:
        groups = [[_region(condition) for condition in group] for group in branch.conditions]
        regions = [region for group in groups for region in group]
        names = {region.name for region in regions if region}
        if None in regions or len(names) > 1:
            return []
        tests = (Apply("and", tuple(region.test for region in group if region)) for group in groups)
        found.append(Region(Apply("or", tuple(tests)), "".join(names)))
    otherwise = apply("not", Apply("or", tuple(region.test for region in found)))
    return [
        region if branch.conditions else replace(region, test=otherwise)
        for region, branch in zip(found, function.branches, strict=True)
    ]


def _region(condition: Value) -> Region | None:
    return as_region(solved(Entry(condition)).value)
