"""Whether a teacher would accept one final answer for another."""

import re
from functools import partial

from gscore_mathparse.compare.choices import compare_choices
from gscore_mathparse.compare.hedging import hedges
from gscore_mathparse.compare.matching import match_entries
from gscore_mathparse.judgement import Reason
from gscore_mathparse.limits import MAX_CHARS, TooComplexError, require
from gscore_mathparse.parse.answers import Reading
from gscore_mathparse.parse.cues import QuestionCues
from gscore_mathparse.parse.latex import compact, normalise
from gscore_mathparse.parse.reading import Reader

_LEAD_IN = re.compile(r"^(?:所以|因此|答:?)|^[^不非没或]{0,12}[是为]|[。,;]")


def equivalence(reference: str, answer: str, question: str) -> Reason:
    if reference.split() == answer.split():
        return Reason.SAME_TEXT
    try:
        require(max(len(reference), len(answer)) <= MAX_CHARS)
        reference, answer = normalise(reference), normalise(answer)
        if compact(reference) == compact(answer):
            return Reason.SAME_TEXT
        cues = QuestionCues(question)
        compare = partial(_compare_texts, question=cues)
        return compare_choices(reference, answer, cues, compare) or compare(reference, answer)
    except TooComplexError:
        return Reason.TOO_COMPLEX


def _compare_texts(reference: str, answer: str, question: QuestionCues) -> Reason:
    reader = Reader.for_pair(reference, answer, question)
    given = list(reader.readings(answer))
    reasons = [_compare(ours, theirs, reader) for ours in reader.readings(reference) for theirs in given]
    return next((reason for reason in reasons if reason.accepted), reasons[0])


def _compare(reference: Reading, answer: Reading, reader: Reader) -> Reason:
    if not (reference.entries and answer.entries):
        ours, theirs = (
            [_LEAD_IN.sub("", clause) for clause in reading.prose] for reading in (reference, answer)
        )
        is_same = ours and ours == theirs and not (reference.entries or answer.entries)
        return Reason.SAME_TEXT if is_same else Reason.UNREADABLE
    reason = match_entries(reference.entries, answer.entries, reader.question)
    if not reason.accepted:
        return reason
    said = "".join((*answer.prose, *(entry.words for entry in answer.entries)))
    if not all(_LEAD_IN.sub("", clause) in said for clause in reference.prose):
        return Reason.MISSING_VALUE
    return Reason.HEDGED if hedges(reference, answer, reader) else reason
