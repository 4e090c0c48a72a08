"""How the time and memory of `gscore score` grow with the number of answers, and what `--help` imports."""

import os
import random
import subprocess
import tempfile
from pathlib import Path

from benchmarks import command
from benchmarks.figures import at_most, figure, heading, options, timed
from benchmarks.text_pairs import read_rows, write_data
from tests.support.tiny_model import build_tiny_model

_QUESTIONS = 11_000
_MODELS = 10
_TEXT_CHARS = 110  # about the mean length that CG-Eval asks for
_PIECES = 5


def run(data: Path, trial: bool) -> None:
    questions = 200 if trial else _QUESTIONS
    heading(f"gscore score with a tiny random model: {questions:,} questions, 1 model and {_MODELS}")
    corpus = "".join(row["reference"] for row in read_rows(data / "law" / "questions.jsonl"))
    costs = []
    with tempfile.TemporaryDirectory() as name:
        model = build_tiny_model(Path(name, "model"))
        for models in (1, _MODELS):
            folder = _made_up(Path(name, str(models)), corpus, questions, models)
            cost = command.score(folder, str(model), folder / "out", folder / "cache")
            answers = f"{questions * models:,} answers"
            figure(f"{answers}, seconds", f"{cost.seconds:.0f}")
            figure(f"{answers}, peak MB of all processes", f"{cost.peak_bytes / 1e6:,.0f}")
            figure(f"{answers}, peak MB of the orchestrator", f"{cost.own_peak_bytes / 1e6:,.0f}")
            costs.append(cost)
    few, many = costs
    at_most("ten times the answers, times as long", many.seconds / few.seconds, 11)
    at_most("ten times the answers, times the peak memory", many.peak_bytes / few.peak_bytes, 2)
    _help()


def _made_up(folder: Path, corpus: str, questions: int, models: int) -> Path:
    """Every text is a different patchwork of real sentences' pieces."""
    chance = random.Random(0)
    piece = _TEXT_CHARS // _PIECES

    def text() -> str:
        starts = chance.sample(range(len(corpus) - piece), _PIECES)
        return "".join(corpus[start : start + piece] for start in starts)

    return write_data(
        folder,
        (
            {
                "id": f"q{n}",
                "subject": f"科目{n % 55}",
                "type": "term",
                "question": f"术语{n}",
                "reference": text(),
            }
            for n in range(questions)
        ),
        (
            {"id": f"q{n}", "model": f"m{m}", "answer": text()}
            for m in range(models)
            for n in range(questions)
        ),
    )


def _help() -> None:
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    seconds, result = timed(
        lambda: subprocess.run(
            [command.GSCORE, "--help"], env=environment, capture_output=True, text=True, check=True
        )
    )
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in result.stderr.splitlines()}
    figure("gscore --help, seconds", f"{seconds:.2f}")
    at_most("gscore --help, imports of torch", int("torch" in imported), 0)


if __name__ == "__main__":
    run(**vars(options(__doc__).parse_args()))
