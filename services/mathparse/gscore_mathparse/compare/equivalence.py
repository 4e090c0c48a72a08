"""Whether a teacher would accept one final answer for another."""

import re
from functools import partial

from gscore_mathparse.compare.choices import compare_choices
from gscore_mathparse.compare.evaluate import UndefinedError
from gscore_mathparse.compare.hedging import hedges
from gscore_mathparse.compare.labels import with_stated_label
from gscore_mathparse.compare.matching import match_entries
from gscore_mathparse.compare.swaps import has_swapped_labels
from gscore_mathparse.compare.verdicts import says_in_a_sentence
from gscore_mathparse.judgement import Reason
from gscore_mathparse.limits import MAX_CHARS, TooComplexError, require
from gscore_mathparse.parse.answers import Reading
from gscore_mathparse.parse.cues import QuestionCues
from gscore_mathparse.parse.latex import compact, normalise
from gscore_mathparse.parse.reading import Reader
from gscore_mathparse.parse.wording import numbered_parts

# The base of `52_8` may be left off.
_BASE = re.compile(r"^(\d+)_(?:\d|\{\d+\})$")
_LEAD_IN = re.compile(r"^(?:所以|因此|答:?)|^(?!.*(?:可能|也许))[^不非没或]{0,12}[是为]|[。,;]")
# These make another thing of the words that follow.
_DENIAL = re.compile("(?:[不非没][是有如]?|ｎｏｔ|等腰|比)(?:一个|ａｎ?|ｔｈｅ)?$")
# `甲的成绩较稳定` says what `甲更稳定` says, and `不公平` what `游戏不公平` says.
_PADDING = re.compile("(?<=[甲乙丙丁])的[一-鿿]{2}(?=[更较])|比较|[更较]|^(?:游戏|方程|函数|级数|图[象像])")
# One case alone, which is neither rejected nor followed by another value for the letter
_CONDITION = re.compile(
    r"[ ,]*当 ?(?P<condition>(?P<name>\w) ?[=<>≤≥∈][^时]*)时"
    r"(?:(?!(?P=name) ?(?:[=<>≤≥∈为是]|的)|矛盾)[^时不无没舍≠])*"
)


def equivalence(reference: str, answer: str, question: str) -> Reason:
    if reference.split() == answer.split():
        return Reason.SAME_TEXT
    try:
        require(max(len(reference), len(answer)) <= MAX_CHARS)
        reference, answer = normalise(reference), normalise(answer)
        if compact(reference) == compact(answer):
            return Reason.SAME_TEXT
        return _compare_parts(reference, answer, QuestionCues(question))
    except UndefinedError:
        return Reason.UNDECIDED
    except TooComplexError:
        return Reason.TOO_COMPLEX


def _compare_parts(reference: str, answer: str, question: QuestionCues) -> Reason:
    """Where one side numbers its parts, each is compared with the same part of the other."""
    numbered = [numbered_parts(text) for text in (reference, answer)]
    ours, theirs = (
        parts or text.strip(";").split(";") for parts, text in zip(numbered, (reference, answer), strict=True)
    )
    if any(numbered) and len(ours) == len(theirs):
        reasons = (_compare_part(*two, question) for two in zip(ours, theirs, strict=True))
        reason = next((reason for reason in reasons if not reason.accepted), Reason.EQUAL)
        if reason.accepted or numbered[0]:
            return reason
    return _compare_part(reference, answer, question)


def _compare_part(reference: str, answer: str, question: QuestionCues) -> Reason:
    if compact(answer) in (compact(reference), _BASE.sub(r"\1", compact(reference))):
        return Reason.SAME_TEXT
    compare = partial(_compare_texts, question=question)
    if reason := compare_choices(reference, answer, question, compare):
        return reason
    if (condition := _asked_condition(answer, question)) and not _asked_condition(reference, question):
        reason = compare(reference, condition)
        if reason != Reason.MISSING_VALUE:
            return reason
    return compare(reference, answer)


def _asked_condition(answer: str, question: QuestionCues) -> str:
    """The `a=2` of `当a=2时，两直线垂直`, where it is a that is asked for."""
    match = _CONDITION.fullmatch(answer)
    return match["condition"] if match and match["name"] == question.asked_name else ""


def _compare_texts(reference: str, answer: str, question: QuestionCues) -> Reason:
    reader = Reader.for_pair(reference, answer, question)
    given = list(reader.readings(answer))
    reasons = [_compare(ours, theirs, reader) for ours in reader.readings(reference) for theirs in given]
    reason = next((reason for reason in reasons if reason.accepted), reasons[0])
    is_said = not reason.accepted and says_in_a_sentence(reference, answer, question)
    return Reason.EQUAL if is_said else reason


def _compare(reference: Reading, answer: Reading, reader: Reader) -> Reason:
    if not (reference.entries and answer.entries):
        ours, theirs = (
            [_LEAD_IN.sub("", clause) for clause in reading.prose] for reading in (reference, answer)
        )
        is_same = any(ours) and ours == theirs and not (reference.entries or answer.entries)
        figures = [re.findall(r"[-+<>≤≥≠\d]+", "".join(reading.remarks)) for reading in (reference, answer)]
        is_same = is_same and (figures[0] == figures[1] or not all(figures))
        return Reason.SAME_TEXT if is_same else Reason.UNREADABLE
    reason = match_entries(reference.entries, with_stated_label(answer, reference), reader.question)
    if not reason.accepted:
        return reason
    if has_swapped_labels(reference.entries, answer.entries, reader.question):
        return Reason.WRONG_LABEL
    said = "".join((*answer.prose, *(entry.words for entry in answer.entries)))
    said = compact(said)
    if not all(_affirms(said, _LEAD_IN.sub("", clause)) for clause in reference.prose):
        return Reason.MISSING_VALUE
    return Reason.HEDGED if hedges(reference, answer, reader) else reason


def _affirms(text: str, words: str) -> bool:
    text, words = _PADDING.sub("", text), _PADDING.sub("", words)
    return not words or any(not _DENIAL.search(before) for before in text.split(words)[:-1])
