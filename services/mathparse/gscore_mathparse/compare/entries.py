"""Compares one value of an answer, with its unit and label, to one of the reference."""

import re
from dataclasses import replace
from itertools import pairwise

from gscore_mathparse.compare.formulas import compare_formulas
from gscore_mathparse.compare.labels import labels_agree, words_of
from gscore_mathparse.compare.opposites import CHANGE
from gscore_mathparse.compare.periodic import shifted
from gscore_mathparse.compare.piecewise import same_piecewise
from gscore_mathparse.compare.provisos import provisos_agree
from gscore_mathparse.compare.quantities import scales
from gscore_mathparse.compare.regions import has_undone_end, same_region
from gscore_mathparse.compare.sampling import identical
from gscore_mathparse.judgement import Reason
from gscore_mathparse.parse.answers import Entry, Formula, Inequality, Piecewise, Region, Text, Value, Word
from gscore_mathparse.parse.cues import QuestionCues
from gscore_mathparse.parse.latex import compact
from gscore_mathparse.parse.statements import as_region
from gscore_mathparse.parse.tree import Apply, Number, is_op, minus, number
from gscore_mathparse.parse.units import Unit

_UNIT_LIKE = re.compile("(?![的即就是为可才能了吧哦呢最和与及])[一-鿿]|[ａ-ｚ]{3,}ｓ(?![ａ-ｚ])")
_AFTER_NOON = re.compile("下午|晚上")
_NO_QUESTION = QuestionCues("")


def compare_entries(
    reference: Entry, answer: Entry, question: QuestionCues, *, in_list: bool = False
) -> Reason:
    reference, answer = _signed_as_words(reference, answer), _signed_as_words(answer, reference)
    reference, answer = _as_time(reference, answer), _as_time(answer, reference)
    reference, answer = (
        _as_percentage(reference, answer, question),
        _as_percentage(answer, reference, question),
    )
    if isinstance(reference.value, Formula) and isinstance(answer.value, Formula):
        reason = _compare_quantities(reference, answer, question)
    else:
        reason = compare_values(reference.value, answer.value, question)
    if not reason.accepted:
        families = (other.value for other in shifted(reference, answer, question))
        if reference.unit != answer.unit or not any(
            compare_values(value, answer.value, _NO_QUESTION).accepted for value in families
        ):
            return reason
        reason = Reason.EQUAL
    if not provisos_agree(reference, answer, question):
        return Reason.WRONG_LABEL
    is_labelled = labels_agree(reference, answer, question, in_list=in_list)
    return reason if is_labelled and _conditions_agree(reference, answer, question) else Reason.WRONG_LABEL


def compare_values(reference: Value, answer: Value, question: QuestionCues) -> Reason:
    if reference == answer:
        return Reason.EQUAL
    match reference, answer:
        case Formula(), Formula():
            return compare_formulas(reference, answer, question)
        case (Text(), _) | (_, Text()):
            return Reason.UNREADABLE
        case Inequality(ours, signs), Inequality(theirs, their_signs):
            gaps = ([minus(*two) for two in pairwise(sides)] for sides in (ours, theirs))
            if signs == their_signs and all(map(identical, *gaps)):
                return Reason.EQUAL
        case Piecewise(), Piecewise() if same_piecewise(reference, answer):
            return Reason.EQUAL
        case Word("many"), Region(Apply("and", ())):
            return Reason.EQUAL
        case (Region(), _) | (_, Region()):
            first, second = as_region(reference), as_region(answer)
            if first and second and same_region(first.test, second.test):
                if has_undone_end(second.test) and not has_undone_end(first.test):
                    return Reason.UNEVALUATED
                names = {"y" if name in ("f(x)", "g(x)") else name for name in (first.name, second.name)}
                is_one_thing = (
                    len({name for name in names if len(name) == 1 or re.search("[(_∃∀]", name)}) <= 1
                )
                return Reason.EQUAL if is_one_thing else Reason.WRONG_LABEL
    return Reason.DIFFERENT_VALUE


def _compare_quantities(reference: Entry, answer: Entry, question: QuestionCues) -> Reason:
    assert isinstance(reference.value, Formula)
    assert isinstance(answer.value, Formula)
    has_unknown_unit = _has_unknown_unit(answer, reference, question) or _has_unknown_unit(
        reference, answer, question
    )
    factors = [] if has_unknown_unit else scales(reference.unit, answer.unit, question)
    reasons = [
        compare_formulas(reference.value, answer.value, question, None if factor == number(1) else factor)
        for factor in factors
    ]
    if any(reason.accepted for reason in reasons):
        return Reason.EQUAL
    if number(1) not in factors and compare_formulas(reference.value, answer.value, question).accepted:
        return Reason.WRONG_UNIT
    return reasons[0] if reasons else Reason.DIFFERENT_VALUE


def _has_unknown_unit(entry: Entry, other: Entry, question: QuestionCues) -> bool:
    """True of `3英里` where kilometres are wanted: it is no bare number."""
    if entry.unit or not _UNIT_LIKE.match(entry.after) or entry.after[0] == other.after[:1]:
        return False
    return any(unit.is_measure for unit in ([other.unit] if other.unit else question.asked_units))


def _signed_as_words(entry: Entry, other: Entry) -> Entry:
    """Reads `-1%` as `下降1%` where the other side speaks of a fall."""
    value = entry.value
    if not (isinstance(value, Formula) and is_op(value.tree, "neg")) or CHANGE.of(words_of(entry)):
        return entry
    if CHANGE.of(words_of(other)) != "down" or (
        isinstance(other.value, Formula) and is_op(other.value.tree, "neg")
    ):
        return entry
    return replace(entry, value=replace(value, tree=value.tree.args[0]), before=entry.before + "下降")


def _as_percentage(entry: Entry, other: Entry, question: QuestionCues) -> Entry:
    """Reads 25 as 25% where the other side is 25% and the question asks what percent."""
    match entry.value, other.value:
        case Formula(tree) as value, Formula(Apply("%", (percent,)) as theirs) if not entry.unit:
            if not is_op(tree, "%") and identical(tree, percent) and question.wants_a_percentage:
                return replace(entry, value=replace(value, tree=theirs, sides=()))
    return entry


def _as_time(entry: Entry, other: Entry) -> Entry:
    """Reads `9:20` as a time of day where the other side is one, and `21:20` as that time in the evening."""
    match entry.value:
        case Formula(Apply(":", (Number(hours), Number(minutes)))):
            if (
                13 <= hours < 24
                and _AFTER_NOON.search(other.words)
                and not other.source.startswith(str(hours))
            ):
                hours -= 12
                entry = replace(entry, value=Formula(Apply(":", (number(hours), number(minutes)))))
            if other.unit in (Unit("时"), Unit("点")):
                if hours < 12 and _AFTER_NOON.search(entry.words) and not _AFTER_NOON.search(other.words):
                    hours += 12 * bool(re.match("1[3-9]|2[0-3]", other.source))
                return replace(entry, value=Formula(number(hours + minutes / 60)), unit=other.unit)
    return entry


def _conditions_agree(reference: Entry, answer: Entry, question: QuestionCues) -> bool:
    """Where an extreme is reached may be left out. The case that a value holds in may not."""
    if reference.condition and answer.condition:
        return compare_values(reference.condition, answer.condition, _NO_QUESTION).accepted
    if isinstance(answer.condition, Region) and f"{answer.condition.name}的取值范围" in compact(question.ask):
        return False  # the condition is what was asked for
    return not isinstance(reference.condition, Region | Inequality)
