"""Ends `score` and `run`: writes the result files and prints the table."""

import json
from collections.abc import Sequence
from pathlib import Path

import typer

from gscore.errors import InvalidInputError
from gscore_orchestrator.atomic import replacing
from gscore_orchestrator.cli.terminal import ExitCode, say
from gscore_orchestrator.results.records import Result
from gscore_orchestrator.settings import Language


def prepare_output(out: Path, inputs: Sequence[Path]) -> None:
    """Makes the folder before any work, and refuses to write over an input file."""
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidInputError(f"cannot make the folder {out}: {error.strerror}") from error
    for path in inputs:
        if path.resolve() == (out / "scores.jsonl").resolve():
            raise InvalidInputError(f"the results would replace {path}; choose another --out")


def publish(result: Result, out: Path, lang: Language | None) -> None:
    """Exits with INCOMPLETE if any answer is missing or failed."""
    with replacing(out / "scores.jsonl") as draft, draft.open("w", encoding="utf-8") as file:
        for model, rows in result.rows.items():
            for question, row in zip(result.questions, rows, strict=True):
                line = {
                    "model": model,
                    "category": question.category,
                    **question.key._asdict(),
                    "status": row.status,
                }
                print(
                    json.dumps({**line, "gscore": None, **row.score.to_dict()}, ensure_ascii=False), file=file
                )
    say(f"Results are in {out}")
    if not result.complete:
        raise typer.Exit(ExitCode.INCOMPLETE)
