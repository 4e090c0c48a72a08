"""How long a result of CG-Eval's size takes to write, and its report to open in Chromium.

The questions are CG-Eval's, the references and answers are gaokao-text's, and the scores are random.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.figures import at_most, figure, heading, options, timed
from gscore_orchestrator.files.question_file import read_questions
from gscore_orchestrator.files.tables import InputFile
from gscore_orchestrator.problems import Problems
from gscore_orchestrator.records import Answer
from tests.support.browser import browser_page
from tests.support.data import ROOT
from tests.support.results import make_result

_OPENINGS = 5
_READY = '#list[aria-busy="false"]'


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--part", choices=("opening", "writing"), help="default: both")
    parser.add_argument("--against", metavar="REVISION", help="also open the report that this commit writes")
    arguments = parser.parse_args()
    size = 30 if arguments.trial else 11_000
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.part != "writing":
            _opening(arguments.data, Path(scratch), size, arguments.against)
        if arguments.part != "opening":
            _writing(arguments.data, Path(scratch), size)


def _opening(data: Path, scratch: Path, size: int, revision: str | None) -> None:
    heading(f"Opening the report on {size:,} questions and 6 models (median of {_OPENINGS} new browsers)")
    folders = [scratch / "now"]
    _write(data, folders[0], size, 6)
    if revision:
        folders.append(_write_at(revision, data, scratch, size))
    # The reports take turns, so that a busy spell slows both.
    times = np.median([[_open(folder) for folder in folders] for _ in range(_OPENINGS)], axis=0)
    opening, searching = times[0]
    figure("size of report.html, MB", f"{(folders[0] / 'report.html').stat().st_size / 1e6:.0f}")
    at_most("seconds until a question has been opened", opening, 3)
    figure("seconds for the first search of every text", f"{searching:.1f}")
    if revision:
        at_most(f"opening, as a ratio to {revision}", opening / times[1][0], 1)
        figure(f"searching, as a ratio to {revision}", f"{searching / times[1][1]:.2f}")


def _write_at(revision: str, data: Path, scratch: Path, size: int) -> Path:
    """Has that commit's copy of this benchmark write the same answers."""
    tree, folder = scratch / "tree", scratch / "then"
    tree.mkdir()
    archive = subprocess.run(["git", "archive", revision], cwd=ROOT, check=True, capture_output=True).stdout
    subprocess.run(["tar", "x"], input=archive, cwd=tree, check=True)
    arguments = f"Path({str(data.resolve())!r}), Path({str(folder)!r}), {size}, 6"
    program = f"from benchmarks.report import Path, _write; _write({arguments})"
    paths = os.pathsep.join(map(str, tree.glob("services/*")))
    subprocess.run(
        [sys.executable, "-c", program], cwd=tree, env=os.environ | {"PYTHONPATH": paths}, check=True
    )
    return folder


def _open(folder: Path) -> tuple[float, float]:
    with browser_page() as page:

        def open_a_question() -> None:
            page.goto((folder / "report.html").as_uri())
            page.click(f"{_READY} summary")
            page.wait_for_selector(".answer")

        def search() -> None:
            page.fill("[name=search]", "no text holds this")
            page.wait_for_selector(f"{_READY} .empty")

        return timed(open_a_question)[0], timed(search)[0]


def _writing(data: Path, scratch: Path, size: int) -> None:
    heading("Writing all five files of a result")
    seconds = []
    for models in (1, 10):
        # A process of its own for each size, since peak memory never falls.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            took, growth = pool.submit(_write, data, scratch, size, models).result()
        seconds.append(took)
        texts = (scratch / "texts.gscore").stat().st_size / 1e6
        figure(f"{size * models:,} answers ({texts:.0f} MB of text), seconds", f"{took:.1f}")
        figure("  rise in peak memory while writing, MB", f"{growth:.0f}")
    at_most("time for ten times the answers, ratio", seconds[1] / seconds[0], 11)


def _write(data: Path, folder: Path, size: int, models: int) -> tuple[float, float]:
    official = InputFile.at(data / "cg-eval" / "all_questions_without_answers.csv")
    references = _column(data / "gaokao-text" / "questions.jsonl", "reference")
    answers = _column(data / "gaokao-text" / "answers.jsonl", "answer")
    questions = [
        replace(question, reference=references[position % len(references)])
        for position, question in enumerate(read_questions([official], Problems())[:size])
    ]
    random = np.random.default_rng(0)
    scores = {f"model-{number}": random.beta(4, 8, size) for number in range(models)}
    coverage = {model: own**2 for model, own in scores.items()}
    result = make_result(
        questions, scores, lambda *_: Answer(answers[random.integers(len(answers))]), coverage=coverage
    )
    before = _peak_megabytes()
    seconds, _ = timed(lambda: result.save(folder, "en"))
    return seconds, _peak_megabytes() - before


def _column(path: Path, name: str) -> list[str]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line)[name] for line in file]


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3


if __name__ == "__main__":
    main()
