"""Judges the answer to a multiple-choice question."""

import re
from collections.abc import Callable

from gscore_mathparse.judgement import Reason
from gscore_mathparse.parse.choices import letters_alone, picks_of
from gscore_mathparse.parse.cues import QuestionCues

CompareTexts = Callable[[str, str], Reason]

# `B. 5` or `(B) 5`, but not the point `B(1,2)`
_LETTER_AND_VALUE = re.compile(r"\(?([A-H])(?:[.、:)]| \(?|\((?![^()]*,)) ?(?![=A-H])(\S.*)", re.DOTALL)


def compare_choices(
    reference: str, answer: str, question: QuestionCues, compare: CompareTexts
) -> Reason | None:
    """None unless one side is a choice. Takes normalised texts."""
    expected, value = letters_alone(reference), ""
    if (
        not expected
        and (match := _LETTER_AND_VALUE.fullmatch(reference))
        and (match[1] in question.options or reference[1] == ".")
    ):
        expected, value = frozenset(match[1]), match[2]
    if not expected and not (re.search("[A-H]", answer) and question.options):
        return None
    picks = picks_of(answer, asks_for_the_false=question.asks_for_the_false)
    if not expected:  # the reference is an option's value
        expected = _options_equal_to(reference, question, compare)
        if len(expected) != 1 or not picks.letters:
            return None
    if not picks.letters:
        is_right = (
            compare(value, answer).accepted
            if value
            else _options_equal_to(answer, question, compare) == expected
        )
        return Reason.EQUAL if is_right else Reason.DIFFERENT_VALUE
    if picks.letters != expected:
        if picks.letters > expected:
            return Reason.HEDGED if picks.hedged else Reason.EXTRA_VALUE
        return Reason.MISSING_VALUE if picks.letters < expected else Reason.DIFFERENT_VALUE
    named = _options_equal_to(picks.value, question, compare)
    return Reason.HEDGED if picks.hedged or (named and not named & expected) else Reason.EQUAL


def _options_equal_to(value: str, question: QuestionCues, compare: CompareTexts) -> frozenset[str]:
    options = question.options.items() if value else ()
    return frozenset(letter for letter, option in options if compare(option, value).accepted)
