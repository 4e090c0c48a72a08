"""The report's data. Scores are unpacked when the page opens, and texts a chunk at a time when needed."""

import base64
import gzip
import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from math import isnan
from typing import Any

from gscore.batching import batches
from gscore_orchestrator.cleaning import answered_text
from gscore_orchestrator.marksheet import Marksheet, Row, flattened
from gscore_orchestrator.stats.model_summary import QuestionMeans

_CHUNK_CHARS = 200_000
_PLACES = 4

ByQuestion = list[list[Row]]


def rows_by_question(sheet: Marksheet, models: Sequence[str]) -> dict[str, ByQuestion]:
    return {
        model: [list(own) for _, own in groupby(sheet.rows[model], lambda row: row.position)]
        for model in models
    }


def packed_index(sheet: Marksheet, rows: Mapping[str, ByQuestion]) -> str:
    """What filters and sorts need: the questions' keys, and a list for each model in their order."""
    means = QuestionMeans(sheet.questions)
    scores = {
        score: [list(map(_rounded, means.of_score(sheet.rows[model], score).tolist())) for model in rows]
        for score in sheet.signatures
    }
    outcomes = [
        [list({each: 0 for row in own for each in _outcomes(row)}) for own in all_own]
        for all_own in rows.values()
    ]
    questions = [[each.category, *each.key, each.tags] for each in sheet.questions]
    return _packed(_json({"questions": questions, "scores": scores, "outcomes": outcomes}))


def packed_chunks(sheet: Marksheet, rows: Mapping[str, ByQuestion]) -> Iterator[tuple[int, str]]:
    """Runs of consecutive questions with each model's samples, each run with the position of its first."""
    entries = (
        _json(
            {
                "text": question.text,
                "references": question.references,
                "final_answer": question.final_answer,
                "asked": question.asked_length if question.type.is_text else None,
                "answers": [
                    [_answer(sheet, model, row) for row in own[position]] for model, own in rows.items()
                ],
            }
        )
        for position, question in enumerate(sheet.questions)
    )
    first = 0
    for chunk in batches(entries, len, len(sheet.questions), _CHUNK_CHARS):
        yield first, _packed(f"[{','.join(chunk)}]")
        first += len(chunk)


def _outcomes(row: Row) -> list[str]:
    """The status first. These are the values of the outcome filter."""
    outcomes, parts = [row.status.value], row.mark().parts
    if "equivalent" in parts:
        outcomes.append("right" if parts["accuracy"] else "wrong")
        if parts["equivalent"] and not parts["exact"]:
            outcomes.append("not_exact")
        if not parts["followed_format"]:
            outcomes.append("off_format")
    return outcomes


def _answer(sheet: Marksheet, model: str, row: Row) -> dict[str, Any]:
    entry = {name: _rounded(value) for name, value in flattened(row.marks).items()}
    entry |= {"sample": row.sample, "outcomes": _outcomes(row)}
    if answer := sheet.answer(model, row):
        entry["text"] = (
            answered_text(answer.text, sheet.questions[row.position]) if row.status.is_answered else ""
        )
        if entry["text"] != answer.text.strip():
            entry["raw"] = answer.text
        if answer.human_score is not None:
            entry["human_score"] = answer.human_score
    return entry


def _rounded(value: object) -> object:
    if isinstance(value, float):
        return None if isnan(value) else round(value, _PLACES)
    return value


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _packed(text: str) -> str:
    """Base64 has no character that means anything in HTML, so no text can break out of it."""
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=1, mtime=0)).decode()
