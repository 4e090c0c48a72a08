"""Drops what a sentence mentions beside its answer. A value offered with 或 is never dropped."""

import re
from collections.abc import Sequence

from gscore_mathparse.compare.labels import is_unasked_difference, is_unasked_label, own_pieces
from gscore_mathparse.compare.quantities import may_measure
from gscore_mathparse.compare.structure import variable_of
from gscore_mathparse.parse.answers import Entry, Formula, Inequality, Link, Region, Word
from gscore_mathparse.parse.cues import QuestionCues
from gscore_mathparse.parse.latex import compact
from gscore_mathparse.parse.tree import is_op, variables

_SCENE = re.compile("^(?:为了|要?使)|趋[向近于]|ａｆｔｅｒ.*□|^当.*□.*时$")
_OWN_LABEL = re.compile("(?:[小大]值|[长径积距率轴宽高差比心点])[为是:]? ?$")
# Each two characters of Chinese, or the start of an English word before the value
_PIECE = re.compile("(?=([^ａ-ｚ □]{2}|(?<![ａ-ｚ])[ａ-ｚ]{4}(?=.*□)))")
_SUBJECT = re.compile(r"[△⊙][A-Z]+|[fg]\(x\)|[lXY](?:_\d)?")
_TOTAL = re.compile("[一总]?共有?|[合总共]计")


def without_side_values(
    reference: Sequence[Entry], answer: Sequence[Entry], question: QuestionCues
) -> Sequence[Entry]:
    if len(answer) <= len(reference):
        return answer
    kept = [
        entry for entry in answer if entry.link == Link.OR or not _is_side_value(entry, reference, question)
    ]
    if len(kept) > len(reference):
        kept = [entry for entry in kept[:-1] if not _sets_the_scene(entry, question)] + kept[-1:]
    if len(kept) > len(reference) == 1:
        kept = _labelled_as_asked(_named_as_asked(reference[0], kept, question), question)
        are_parts = all(entry.link != Link.OR and (entry.words or "个数" in question.ask) for entry in kept)
        if are_parts and _TOTAL.search(kept[-1].before):
            return kept[-1:] if not any(_TOTAL.search(entry.words) for entry in kept[:-1]) else kept
    if len(kept) > len(reference) > 1 and kept[-1].link != Link.OR and _TOTAL.fullmatch(kept[-1].before):
        return kept[:-1]
    if len(reference) == 1 and all(entry.before and entry.link != Link.OR for entry in kept):
        kept = _in_the_words_of_the_ask(kept, question)
    return kept or answer


def _is_side_value(entry: Entry, reference: Sequence[Entry], question: QuestionCues) -> bool:
    expected = [other.value for other in reference]
    free = variables(*(value.tree for value in expected if isinstance(value, Formula)))
    match entry.value:
        case Region() | Inequality() if entry.source.startswith("Δ"):  # why there is no root
            return all(isinstance(value, Word) for value in expected)
        case Region(_, name):  # a function's domain
            return name in free and not any(isinstance(value, Region) for value in expected)
        case Formula(tree) if "化简" in entry.before and variables(tree):  # before its value is worked out
            return not free
    if _SUBJECT.fullmatch(entry.source) and entry.after and not entry.before.endswith(("为", "是", ":")):
        return not any(other.source == entry.source for other in reference)  # the f(x) of `f(x)是奇函数`
    if "ａｆｔｅｒ" in entry.before and question.gives(entry):
        return True
    if len(reference) == 1 and is_unasked_label(entry, reference[0], question):
        return True
    wanted = [other.unit for other in reference if other.unit] or question.asked_units
    is_other_quantity = entry.unit and entry.words and wanted and not may_measure(entry.unit, wanted)
    return bool(is_other_quantity) or is_unasked_difference(entry, question)


def _sets_the_scene(entry: Entry, question: QuestionCues) -> bool:
    """True of `长轴长为10` where the question says so, and of `当x趋向于0时`."""
    if entry.link == Link.OR or entry.condition or not entry.words:
        return False
    return bool(_SCENE.search(f"{entry.before}□{entry.after}")) or _is_restated(entry, question)


def _is_restated(entry: Entry, question: QuestionCues) -> bool:
    """Whether the question has the same word just before the value."""
    word = entry.before.rstrip("为是有 :")[-1:]
    return bool(
        word
        and re.search(
            rf"{re.escape(word)}[为是有:=]?{re.escape(entry.source)}(?!\.?\d)", compact(question.text)
        )
    )


def _named_as_asked(reference: Entry, entries: list[Entry], question: QuestionCues) -> list[Entry]:
    """Of `cosA=1/2，A=60°`, the value whose name is asked for, or else the last, which the others lead to."""
    names = [
        entry.value.name for entry in entries if isinstance(entry.value, Formula) and entry.link != Link.OR
    ]
    names = [name if re.search("[A-Za-zα-ω]", name) else "" for name in names]
    kinds = [variable_of(entry, question) or name for entry, name in zip(entries, names, strict=False)]
    if len(set(kinds) - {""}) < len(entries) or not question or re.search("方程|不等式", question.text):
        return entries
    if isinstance(reference.value, Formula) and is_op(reference.value.tree, "()"):
        return entries
    own = reference.value.name if isinstance(reference.value, Formula) else ""
    wanted = own or compact(re.split("求|则|ｆｉｎｄ|ｗｈａｔ", question.ask)[-1])
    asked = [
        entry
        for entry, name in zip(entries, names, strict=True)
        if re.search(rf"(?<![A-Za-z|]){re.escape(name)}(?![A-Za-z_|])", wanted)
    ]
    return asked or (entries if own else entries[-1:])


def _labelled_as_asked(entries: list[Entry], question: QuestionCues) -> list[Entry]:
    """Of `半径是2，直径是4`, the one value that is called what the question asks for."""
    if not question.asked_noun or any(entry.link == Link.OR for entry in entries):
        return entries
    label = re.compile(rf"{question.asked_noun}(?: ?[A-Za-z] ?)?[为是:]? ?$")
    found = [n for n, entry in enumerate(entries) if label.search(entry.before)]
    if len(found) != 1 or not all(_OWN_LABEL.search(later.before) for later in entries[found[0] + 1 :]):
        return entries
    return [entries[found[0]]]


def _in_the_words_of_the_ask(entries: list[Entry], question: QuestionCues) -> list[Entry]:
    """Of `看了65页，还剩35页`, the one part with words that the question asks in and the others lack.

    A later part may correct it, so each must be about something else that the question speaks of.
    """
    own = own_pieces([set(_PIECE.findall(f"{entry.before}□{entry.after}")) for entry in entries])
    asked = [n for n, each in enumerate(own) if any(piece in question.ask for piece in each)]
    if len(asked) == 1 and all(any(piece in question.text for piece in each) for each in own[asked[0] + 1 :]):
        return [entries[asked[0]]]
    return entries
