"""Ends `score` and `run`: writes the result files and prints the table."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

import typer

from gscore.errors import InvalidInputError
from gscore_orchestrator.cli.tables import print_line, print_standings
from gscore_orchestrator.cli.terminal import ExitCode, say
from gscore_orchestrator.marksheet import Result
from gscore_orchestrator.outputs import lines
from gscore_orchestrator.outputs.folder import write_result
from gscore_orchestrator.settings import Language
from gscore_orchestrator.stats.summary import RunFacts, Summary


def prepare_output(out: Path, inputs: Sequence[Path], names: Sequence[str] = lines.FILES) -> None:
    """Makes the folder before any work, and refuses to write over an input file."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
    except OSError as error:
        raise InvalidInputError(f"cannot write in the folder {out}: {error.strerror}") from error
    for target in (out / name for name in names if (out / name).exists()):
        if target.is_dir():
            raise InvalidInputError(f"{target} is a folder; move it or choose another --out")
        for path in inputs:
            # Unlike comparing paths, this sees through links and file systems that ignore case.
            if path.exists() and path.samefile(target):
                raise InvalidInputError(f"the results would replace {path}; choose another --out")


def publish(result: Result, out: Path, lang: Language | None, run: RunFacts | None = None) -> None:
    """Exits with INCOMPLETE if any answer is missing or failed."""
    summary = write_result(result, out, lang or locale_language(), run)
    print_standings(summary.standings)
    print_line(f"\n{describe_signature(summary)}", "dim")
    _explain(summary, len(result.questions))
    say(f"Results are in {out}; open {out / lines.REPORT}")
    if not result.complete:
        raise typer.Exit(ExitCode.INCOMPLETE)


def locale_language() -> Language:
    """Reads the variables as gettext does, so that a locale need not be installed to count."""
    names = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return Language.ZH if next(filter(None, names), "").lower().startswith("zh") else Language.EN


def describe_signature(summary: Summary) -> str:
    device = f" ({summary.device}, {summary.precision})" if summary.device else ""
    return f"Signature: {summary.signature}{device}"


def _explain(summary: Summary, questions: int) -> None:
    counted = max((model.questions for model in summary.models.values()), default=0)
    if not counted:
        say(
            "There is no score, because no question has a reference answer; CG-Eval publishes none. "
            "To get one, add a reference (参考答案) column to the questions.",
            style="yellow",
        )
    elif counted < questions:
        say(f"Not averaged, for lack of a reference: {questions - counted:,} of {questions:,} questions.")
    for name, model in summary.models.items():
        if not model.complete:
            effect = " They count as 0, and the model is unranked." if counted else ""
            say(f"{name} is incomplete (answers: {model.gaps}).{effect}", style="red")
