"""Reads the judge's replies, checks their quotes, and does the arithmetic."""

import json
import re
import unicodedata
from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from gscore.records import well_formed
from gscore_orchestrator.marksheet import Mark

Reply = TypeVar("Reply", bound=BaseModel)
# "Mostly right" is mostly_right.
_WORD = BeforeValidator(lambda word: "_".join(word.lower().split()) if isinstance(word, str) else word)

MAX_POINTS = 50
_CREDIT = {"stated": 1.0, "partly": 0.5, "missing": 0.0, "contradicted": -0.25}
# Each right thing that the reference omits makes up this share of what was left unsaid.
_EXTRA_SHARE = 0.15
_MOST_EXTRAS = 3
# The share of the mark that each other error leaves.
_KEPT = {True: 0.75, False: 0.92}
_OVERALL = {"right": 1.0, "mostly_right": 0.75, "half": 0.5, "mostly_wrong": 0.25, "wrong": 0.0}
# A marking scheme's own notation, at the end of a point: "（3分）" or "(3 marks)".
_WEIGHT = re.compile(r"[（(]\s*(\d{1,3}(?:\.\d+)?)\s*(?:分|marks?|points?)\s*[)）][。.;；]?\s*$")
_ELLIPSIS = re.compile(r"…+|\.{3,}")


class UnusableReplyError(ValueError):
    """The message says why, to the judge and to the user. It quotes nothing."""


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """Judges write null or "" where they have nothing to say."""
        if not isinstance(given, dict):
            return given
        said = ((name, value) for name, value in given.items() if value not in (None, ""))
        return {name: well_formed(value) if isinstance(value, str) else value for name, value in said}


class _DrawnPoint(_Part):
    point: Annotated[str, Field(min_length=1, max_length=2_000)]
    marks: Annotated[float, Field(gt=0, le=100)]


class _Drawn(BaseModel):
    points: Annotated[list[_DrawnPoint], Field(min_length=1, max_length=MAX_POINTS)]


class _Claim(_Part):
    quote: str = ""
    reason: str = ""


class _PointVerdict(_Claim):
    verdict: Annotated[Literal["stated", "partly", "missing", "contradicted"], _WORD]


class _Mistake(_Claim):
    major: bool = False


class _Judgement(_Part):
    points: list[_PointVerdict]
    errors: list[_Mistake] = []
    extras: list[_Claim] = []
    overall: Annotated[Literal["right", "mostly_right", "half", "mostly_wrong", "wrong"], _WORD] | None = None


def key_points_in(reply: str) -> list[str]:
    """Written as a person would write them, so that they can be corrected and fed back."""
    return [f"{' '.join(each.point.split())}（{each.marks:g}分）" for each in _parsed(_Drawn, reply).points]


def mark_from(
    reply: str, key_points: Sequence[str], answer: str, *, is_last_try: bool, are_given: bool = False
) -> Mark:
    """Key points that the user gave are the whole standard. Drawn ones are only as good as the reference."""
    judgement = _parsed(_Judgement, reply)
    # The prompt's example has one blank entry in each list, which weak judges copy.
    judgement.errors = [each for each in judgement.errors if each.quote or each.reason]
    judgement.extras = [each for each in judgement.extras if each.quote or each.reason]
    written = _letters(answer)
    if _letters(_json_in(reply)) in written:
        raise UnusableReplyError("it repeats a verdict that the answer itself holds")
    if len(judgement.points) != len(key_points):
        raise UnusableReplyError(f"it judges {len(judgement.points)} points, and there are {len(key_points)}")

    claims: list[_Claim] = [each for each in judgement.points if each.verdict != "missing"]
    claims += [*judgement.errors, *judgement.extras]
    unfounded = [each for each in claims if not _is_quoted(each.quote, answer, written)]
    # One slip among sound quotes costs only its own claim, or a large set would never be complete.
    if unfounded and (not is_last_try or 2 * len(unfounded) >= len(claims)):
        raise UnusableReplyError("a quote is empty or not in the answer word for word")
    unquoted = _PointVerdict(verdict="missing", reason="the judge's quote is not in the answer")
    points = [unquoted if each in unfounded else each for each in judgement.points]
    errors = [each for each in judgement.errors if each not in unfounded]
    extras = [each for each in judgement.extras if each not in unfounded][:_MOST_EXTRAS]
    verdicts = [each.verdict for each in points]
    value = _value(verdicts, list(map(_weight, key_points)), errors, len(extras))
    if judgement.overall and not are_given:
        is_flawed = "contradicted" in verdicts or any(each.major for each in errors)
        value = _with_overall(value, judgement.overall, is_flawed=is_flawed or bool(unfounded))
    return Mark(
        value,
        {
            "points": [
                {
                    "point": point,
                    **each.model_dump(),
                    "quote": "" if each.verdict == "missing" else each.quote,
                }
                for point, each in zip(key_points, points, strict=True)
            ],
            "errors": [each.model_dump() for each in errors],
            "extras": [each.model_dump() for each in extras],
            **({"overall": judgement.overall} if judgement.overall and not are_given else {}),
        },
    )


def _value(
    verdicts: Sequence[str], weights: Sequence[float], errors: Sequence[_Mistake], extras: int
) -> float:
    earned = unsaid = 0.0
    for verdict, weight in zip(verdicts, weights, strict=True):
        earned += weight * _CREDIT[verdict]
        unsaid += 0 if verdict == "contradicted" else weight * (1 - _CREDIT[verdict])
    value = max(0.0, earned + unsaid * extras * _EXTRA_SHARE) / sum(weights)
    for error in errors:
        value *= _KEPT[error.major]
    return min(1.0, value)


def _with_overall(value: float, overall: str, *, is_flawed: bool) -> float:
    """The overall verdict has no quote behind it, so it earns nothing by itself."""
    if overall == "wrong" or not value:
        return 0.0
    return 1.0 if overall == "right" and not is_flawed else (value + _OVERALL[overall]) / 2


def _weight(point: str) -> float:
    found = _WEIGHT.search(point[-40:])
    return (float(found[1]) if found else 0) or 1.0


def _parsed(kind: type[Reply], reply: str) -> Reply:
    try:
        return kind.model_validate(
            json.loads(_json_in(reply), strict=False)
        )  # A quote may hold a line break.
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise UnusableReplyError(f"{where}: {first['msg']}") from None
    except (ValueError, RecursionError):
        raise UnusableReplyError("it is not one JSON object") from None


def _json_in(reply: str) -> str:
    """Without a code fence or a sentence around it."""
    return reply[reply.find("{") : reply.rfind("}") + 1]


def _is_quoted(quote: str, answer: str, written: str) -> bool:
    pieces = list(filter(None, map(_letters, _ELLIPSIS.split(quote))))
    return all(piece in written for piece in pieces) if pieces else bool(quote.strip()) and quote in answer


def _letters(text: str) -> str:
    """Judges drop Markdown and change punctuation when they quote."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text)).casefold()
