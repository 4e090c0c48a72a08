"""What is said in brackets beside a value: the `(y>0)` of a locus, or the `(x=1)` of an extreme."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from gscore_mathparse.compare import algebra
from gscore_mathparse.compare.evaluate import UndefinedError
from gscore_mathparse.compare.names import is_equation
from gscore_mathparse.compare.points import points
from gscore_mathparse.compare.regions import contains, ends_of, same_region, solved
from gscore_mathparse.compare.sampling import identical, value_at
from gscore_mathparse.compare.structure import with_merged_regions
from gscore_mathparse.parse.answers import Entry, Formula, Inequality, Region
from gscore_mathparse.parse.cues import QuestionCues
from gscore_mathparse.parse.latex import compact
from gscore_mathparse.parse.tree import (
    CALL,
    Apply,
    Node,
    Symbol,
    apply,
    minus,
    number,
    substituted,
    variables,
    walk,
)

_GRID = tuple(number(Fraction(n, 7)) for n in (-701, -73, -23, -9, -3, 2, 10, 25, 75, 703))
_NUDGES = tuple(number(Fraction(n, 1024)) for n in (-1, 0, 1))
_WANTS_THE_DOMAIN = re.compile("轨迹|定义域|范围|解析式|反函数|收敛[域区]|ｄｏｍａｉｎ|ｌｏｃｕｓ")
_FIGURES = re.compile(r"[-+\d.<>≤≥≠]+")


def provisos_agree(reference: Entry, answer: Entry, question: QuestionCues) -> bool:
    if not _same_places(reference, answer):
        return False
    if reference.remarks == answer.remarks and reference.provisos == answer.provisos:
        return True
    if len({any("k∈N" in compact(remark) for remark in entry.remarks) for entry in (reference, answer)}) > 1:
        return "π" not in reference.source  # half of a family of angles
    ours, theirs = _ranges(reference.provisos), _ranges(answer.provisos)
    if not (ours or theirs):
        return not _differ_in_figures(reference, answer)
    differing = {
        name
        for name in ours.keys() | theirs.keys()
        if not (name in ours and name in theirs and same_region(ours[name], theirs[name]))
    }
    value = reference.value
    if not differing or not isinstance(value, Formula):
        return not differing & ours.keys() & theirs.keys()
    is_implicit = is_equation(value, question)
    axes = _axes(value, is_implicit)
    if (differing - set(axes)) & ours.keys() & theirs.keys():
        return False
    ours, theirs = ({name: side[name] for name in axes if name in side} for side in (ours, theirs))
    if not (ours and theirs):
        is_wanted = bool(ours and _WANTS_THE_DOMAIN.search(question.ask)) or "轨迹" in question.ask
        is_given = all(question.gives(proviso) for proviso in (*reference.provisos, *answer.provisos))
        if not (ours or theirs) or is_given or not (is_implicit or is_wanted):
            return True
    curve = minus(value.sides[0] if is_implicit else Symbol(axes[1]), value.tree)
    return not differing & set(axes) or _same_part_of_curve(curve, axes, ours, theirs)


def _axes(formula: Formula, is_implicit: bool) -> tuple[str, ...]:
    """The letters that the curve is drawn in. For a function: its variable, and the name of its value."""
    names = variables(formula.tree, *formula.sides[:is_implicit])
    axes = sorted(names & set("xyt") or names - {"C", "n"})
    if is_implicit:
        return tuple(axes) if len(axes) == 2 else ()
    return (axes[0], formula.name if len(formula.name) == 1 else "value") if len(axes) == 1 else ()


def _same_part_of_curve(
    curve: Node, axes: Sequence[str], ours: dict[str, Node], theirs: dict[str, Node]
) -> bool:
    """On an ellipse `y≠0` says what `x≠±3` says, and on `y²=4x`, `x≥0` says nothing."""
    tested = False
    for place in _points_on(curve, axes, [*ours.items(), *theirs.items()]):
        try:
            for coordinate in place.values():
                value_at(coordinate, points(coordinate)[0])
            kept = [
                all(contains(test, place[name]) for name, test in side.items()) for side in (ours, theirs)
            ]
        except UndefinedError:
            continue
        if kept[0] != kept[1]:
            return False
        tested = True
    return tested


def _points_on(curve: Node, axes: Sequence[str], ranges: list[tuple[str, Node]]) -> Iterator[dict[str, Node]]:
    """Points of the curve: some far apart, and those at and beside every end of a range."""
    for free, bound in (axes, axes[::-1]):
        ends = [end for name, test in ranges if name == free for end in ends_of(test)]
        trials: list[Node] = [*_GRID, *(apply("+", end, nudge) for end in ends for nudge in _NUDGES)]
        for root in algebra.solved_for(curve, bound) or ():
            for trial in trials if Symbol("i") not in walk(root) else ():
                place: dict[str, Node] = {free: trial, bound: substituted(root, {free: trial})}
                if identical(substituted(curve, place), number(0)):  # no root that squaring brought in
                    yield place


def _ranges(provisos: Sequence[Entry]) -> dict[str, Node]:
    """The range that each letter is confined to."""
    found: dict[str, Node] = {}
    for entry in with_merged_regions([solved(entry) for entry in provisos]):
        if isinstance(region := entry.value, Region):
            found[region.name] = apply("and", found.get(region.name, apply("and")), region.test)
    return found


def _same_places(reference: Entry, answer: Entry) -> bool:
    """False if the answer gives a letter a value that the reference, which gives it one, does not."""
    match reference.condition, answer.value:
        case Formula(place), Formula(sides=(Apply(function, (argument, *more)), *_)) if (
            function == "f" + CALL
        ):
            given_place = apply("()", argument, *more) if more else argument
            if not variables(given_place, place) and not identical(place, given_place):  # f(2) for x=-2
                return False
    expected = _places(reference)
    for given in _places(answer):
        trees = [value.tree for value in expected if value.name == given.name and "±" not in repr(value.tree)]
        if trees and not any(identical(tree, given.tree) for tree in trees):
            return False
    return True


def _places(entry: Entry) -> list[Formula]:
    values = (entry.condition, *(proviso.value for proviso in entry.provisos))
    return [value for value in values if isinstance(value, Formula) and value.name]


def _differ_in_figures(reference: Entry, answer: Entry) -> bool:
    """Whether remarks that are not read as ranges have the same words and other numbers or signs."""
    ours, theirs = ({compact(remark) for remark in entry.remarks} for entry in (reference, answer))
    is_unread = (
        any(isinstance(entry.value, Inequality) for entry in reference.provisos) or not reference.provisos
    )
    shapes = {_FIGURES.sub("", remark) for remark in ours - theirs} - {""}
    return is_unread and any(_FIGURES.sub("", remark) in shapes for remark in theirs - ours)
