"""What lies behind a model's score: the text score's parts, the maths verdicts and the answers' lengths."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from statistics import fmean, median

from gscore_orchestrator.marksheet import TEXT_PARTS, Row
from gscore_orchestrator.records import Question
from gscore_orchestrator.stats.averaging import Averages, Record, Strata
from gscore_orchestrator.stats.model_summary import values_of

# Upper ends of the bands of answer length over asked length; a last band has none.
LENGTH_BANDS = (0.5, 0.8, 1.25, 2.0)


class TextParts(Record):
    """Averaged like the score itself, over the text questions, so the formula holds between them."""

    questions: int
    gscore: float
    bleu4: float
    rouge2: float
    chrf: float
    similarity: float


class MathsRates(Record):
    """Plain shares of the maths questions."""

    questions: int
    equivalent: float
    exact: float
    followed_format: float
    reasons: dict[str, int]


class Lengths(Record):
    """In characters, over the answered text questions that ask for a length."""

    answers: int
    mean_asked: float
    mean_answered: float
    median_ratio: float
    bands: tuple[int, ...]


def text_parts(strata: Strata, rows: Sequence[Row]) -> TextParts | None:
    if not strata.positions:
        return None
    means = {part: Averages(strata, values_of(rows, part)).overall() for part in ("gscore", *TEXT_PARTS)}
    return TextParts(
        questions=means["gscore"].questions, **{part: mean.gscore or 0.0 for part, mean in means.items()}
    )


def maths_rates(questions: Sequence[Question], rows: Sequence[Row]) -> MathsRates | None:
    scores = [
        row.score
        for question, row in zip(questions, rows, strict=True)
        if not question.type.is_text and row.score.gscore is not None
    ]
    if not scores:
        return None
    return MathsRates(
        questions=len(scores),
        equivalent=fmean(bool(score.equivalent) for score in scores),
        exact=fmean(bool(score.exact) for score in scores),
        followed_format=fmean(bool(score.followed_format) for score in scores),
        reasons=dict(Counter(score.reason for score in scores if score.reason).most_common()),
    )


def lengths(questions: Sequence[Question], answered: Sequence[int | None]) -> Lengths | None:
    pairs = [
        (asked, length)
        for question, length in zip(questions, answered, strict=True)
        if length is not None and question.type.is_text and (asked := question.asked_length)
    ]
    if not pairs:
        return None
    ratios = [length / asked for asked, length in pairs]
    bands = Counter(bisect_right(LENGTH_BANDS, ratio) for ratio in ratios)
    return Lengths(
        answers=len(pairs),
        mean_asked=fmean(asked for asked, _ in pairs),
        mean_answered=fmean(length for _, length in pairs),
        median_ratio=median(ratios),
        bands=tuple(bands[band] for band in range(len(LENGTH_BANDS) + 1)),
    )
