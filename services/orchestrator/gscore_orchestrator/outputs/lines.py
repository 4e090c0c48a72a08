"""The lines of a result folder's two JSON Lines files, and the digest that ties them to its summary."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from gscore_orchestrator.marksheet import MATHS_PARTS, TEXT_PARTS, Result
from gscore_orchestrator.stats.summary import FORMAT

SUMMARY = "summary.json"
SCORES = "scores.jsonl"
TEXTS = "texts.gscore"
REPORT = "report.html"
WORKBOOK = "scores.xlsx"
# The summary is first, and so replaced last: see folder.py.
FILES = (SUMMARY, REPORT, WORKBOOK, TEXTS, SCORES)
COMPARISON = "comparison.json"

QUESTION_TEXTS = ("text", "length", "prompt", "reference", "final_answer")

Line = dict[str, Any]

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def score_lines(result: Result) -> Iterator[Line]:
    for model, rows in result.rows.items():
        for question, row in zip(result.questions, rows, strict=True):
            parts = TEXT_PARTS if question.type.is_text else MATHS_PARTS
            yield {
                "model": model,
                "category": question.category,
                **question.key._asdict(),
                "status": row.status,
                **{name: getattr(row.score, name) for name in ("gscore", *parts)},
            }


def text_lines(result: Result) -> Iterator[Line]:
    yield {"format": FORMAT}
    for question in result.questions:
        answers = ((model, result.answers.get(model, question.key)) for model in result.rows)
        yield {
            **question.key._asdict(),
            **{name: getattr(question, name) for name in QUESTION_TEXTS},
            "answers": {
                model: {"text": answer.text, "status": answer.status, "human_score": answer.human_score}
                for model, answer in answers
                if answer
            },
        }


def write_lines(path: Path, lines: Iterable[Line]) -> str:
    """Returns the file's digest."""
    with path.open("wb") as file:

        def written() -> Iterator[bytes]:
            for line in lines:
                data = _one_line(_encode(line)).encode()
                file.write(data + b"\n")
                yield data

        return digest(written())


def digest(lines: Iterable[bytes]) -> str:
    """Ignores line endings, which Git may convert in a stored baseline."""
    hashed = hashlib.sha256()
    for line in lines:
        hashed.update(line.rstrip(b"\r\n"))
    return hashed.hexdigest()


def _one_line(text: str) -> str:
    """Escapes the line breaks that JSON allows in strings and `str.splitlines` breaks at."""
    return text.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
