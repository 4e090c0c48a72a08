"""The report's data. Scores are unpacked when the page opens, and texts a chunk at a time when needed."""

import base64
import gzip
import json
from collections.abc import Iterator, Sequence
from typing import Any

from gscore_orchestrator.cleaning import answered_text
from gscore_orchestrator.marksheet import Result, Row
from gscore_orchestrator.records import Question

_CHUNK_CHARS = 200_000
_PLACES = 4


def packed_index(result: Result, models: Sequence[str]) -> str:
    """What filters and sorts need: the questions' keys, and a list for each model in their order."""
    return _packed(
        _json(
            {
                "questions": [[each.category, *each.key] for each in result.questions],
                "scores": [[_rounded(row.score.gscore) for row in result.rows[model]] for model in models],
                "outcomes": [[_outcomes(row) for row in result.rows[model]] for model in models],
            }
        )
    )


def packed_chunks(result: Result, models: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Runs of consecutive questions with their answers, each with the position of its first."""
    first, chars = 0, 0
    entries: list[str] = []
    for position, question in enumerate(result.questions):
        entry = {
            "text": question.text,
            "reference": question.reference,
            "final_answer": question.final_answer,
            "asked": question.asked_length if question.type.is_text else None,
            "answers": [_answer(result, model, question, result.rows[model][position]) for model in models],
        }
        entries.append(_json(entry))
        chars += len(entries[-1])
        if chars >= _CHUNK_CHARS or position == len(result.questions) - 1:
            yield first, _packed(f"[{','.join(entries)}]")
            first, chars, entries = position + 1, 0, []


def _outcomes(row: Row) -> list[str]:
    """The status first. These are the values of the outcome filter."""
    outcomes = [row.status.value]
    if row.score.equivalent is not None:
        outcomes.append("right" if row.score.accuracy else "wrong")
        if row.score.equivalent and not row.score.exact:
            outcomes.append("not_exact")
        if not row.score.followed_format:
            outcomes.append("off_format")
    return outcomes


def _answer(result: Result, model: str, question: Question, row: Row) -> dict[str, Any]:
    entry = {name: _rounded(value) for name, value in row.score.to_dict().items()}
    if answer := result.answers.get(model, question.key):
        entry["text"] = answered_text(answer.text, question) if row.status.is_answered else ""
        if entry["text"] != answer.text.strip():
            entry["raw"] = answer.text
        if answer.human_score is not None:
            entry["human_score"] = answer.human_score
    return entry


def _rounded(value: object) -> object:
    return round(value, _PLACES) if isinstance(value, float) else value


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _packed(text: str) -> str:
    """Base64 has no character that means anything in HTML, so no text can break out of it."""
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=1, mtime=0)).decode()
