"""Answers and their references, from a data folder or made up."""

import json
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any

TextPair = tuple[str, str]
"""An answer and its reference."""


def read_rows(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_pairs(folder: Path) -> list[TextPair]:
    """In the order of `answers.jsonl`, joined by id to `questions.jsonl`."""
    references = {row["id"]: row["reference"] for row in read_rows(folder / "questions.jsonl")}
    return [(row["answer"].strip(), references[row["id"]]) for row in read_rows(folder / "answers.jsonl")]


def characters(pairs: list[TextPair]) -> int:
    return sum(len(answer) + len(reference) for answer, reference in pairs)


def random_text(chance: random.Random, length: int) -> str:
    """Chinese characters, each of which is one token to a Chinese BERT."""
    return "".join(map(chr, chance.choices(range(0x4E00, 0x9FA6), k=length)))


def write_data(folder: Path, questions: Iterable[dict[str, Any]], answers: Iterable[dict[str, Any]]) -> Path:
    """Makes a data folder."""
    folder.mkdir()
    for name, rows in (("questions.jsonl", questions), ("answers.jsonl", answers)):
        with (folder / name).open("w", encoding="utf-8") as lines:
            lines.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return folder
