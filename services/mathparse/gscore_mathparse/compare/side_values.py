"""Drops what a sentence mentions beside its answer. A value offered with 或 is never dropped."""

import re
from collections.abc import Sequence

from gscore_mathparse.compare.labels import is_unasked_difference
from gscore_mathparse.compare.quantities import may_measure
from gscore_mathparse.parse.answers import Entry, Formula, Inequality, Link, Region, Word
from gscore_mathparse.parse.cues import QuestionCues
from gscore_mathparse.parse.tree import variables

_TOTAL = re.compile("[一总]?共有?|[合总共]计")


def without_side_values(
    reference: Sequence[Entry], answer: Sequence[Entry], question: QuestionCues
) -> Sequence[Entry]:
    if len(answer) <= len(reference):
        return answer
    kept = [
        entry for entry in answer if entry.link == Link.OR or not _is_side_value(entry, reference, question)
    ]
    if len(kept) > len(reference) > 1 and kept[-1].link != Link.OR and _TOTAL.fullmatch(kept[-1].before):
        return kept[:-1]
    if len(reference) == 1 and all(entry.unit and entry.before and entry.link != Link.OR for entry in kept):
        # Of `看了65页，还剩35页`, the last part alone is in the words of the question.
        asked = [entry for entry in kept if _echoes_ask(entry, question)]
        kept = asked if asked == kept[-1:] else kept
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
    wanted = [other.unit for other in reference if other.unit] or question.asked_units
    is_other_quantity = entry.unit and entry.words and wanted and not may_measure(entry.unit, wanted)
    return bool(is_other_quantity) or is_unasked_difference(entry, question)


def _echoes_ask(entry: Entry, question: QuestionCues) -> bool:
    sides = (entry.before, entry.after)
    return any(words[n : n + 2] in question.ask for words in sides for n in range(len(words) - 1))
