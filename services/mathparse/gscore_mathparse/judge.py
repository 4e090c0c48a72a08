"""Judges one answer against its reference."""

import re
from fractions import Fraction

from gscore_mathparse.records import Pair, Reason, Verdict

VERSION = 1
_NUMBER = re.compile(r"-?\d{1,100}(\.\d{1,100})?")


def judge(pair: Pair, *, give_up: bool = False) -> Verdict:
    reference_steps, found = _split(pair.reference)
    expected = pair.final_answer.strip() or found
    if not expected:
        return Verdict(reference_error="no final answer was found in the reference")
    steps, final = _split(pair.answer.replace(pair.prompt, ""))
    exact = "".join(final.split()) == "".join(expected.split())
    numbers = _NUMBER.fullmatch(final) and _NUMBER.fullmatch(expected)
    if exact:
        reason = Reason.SAME_TEXT
    elif give_up:
        reason = Reason.TOO_COMPLEX
    elif numbers and Fraction(final) == Fraction(expected):
        reason = Reason.EQUAL
    else:
        reason = Reason.DIFFERENT_VALUE if final else Reason.NO_ANSWER
    return Verdict(reason, exact, final, bool(final), steps, reference_steps)


def _split(solution: str) -> tuple[str, str]:
    steps, marker, final = solution.strip().rpartition("最终答案：")
    if not marker and not _NUMBER.fullmatch(final):
        steps, final = final, ""
    return steps.removeprefix("解：").strip(), final.strip()
