"""Writes the folder of a result or a comparison."""

import tempfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from gscore.errors import InvalidInputError
from gscore_orchestrator.atomic import replacing
from gscore_orchestrator.marksheet import Marksheet
from gscore_orchestrator.outputs import lines
from gscore_orchestrator.outputs.key_points import write_key_points
from gscore_orchestrator.outputs.report.page import write_report
from gscore_orchestrator.outputs.workbook import write_workbook
from gscore_orchestrator.settings import Language
from gscore_orchestrator.stats.averaging import Figures
from gscore_orchestrator.stats.comparison import ComparisonSummary
from gscore_orchestrator.stats.summary import Summary, summarise


def prepare_output(out: Path, inputs: Iterable[Path] = (), names: Sequence[str] = lines.FILES) -> None:
    """Makes the folder before any work, and refuses to write over an input file."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
    except OSError as error:
        raise InvalidInputError(f"cannot write in the folder {out}: {error.strerror}") from error
    read = [path / lines.TEXTS if path.is_dir() else path for path in inputs]
    for target in (out / name for name in names if (out / name).exists()):
        if target.is_dir():
            raise InvalidInputError(f"{target} is a folder; move it or choose another --out")
        for path in read:
            # Unlike comparing paths, this sees through links and file systems that ignore case.
            if path.exists() and path.samefile(target):
                raise InvalidInputError(f"the results would replace {path}; choose another --out")


def write_result(sheet: Marksheet, summary: Summary, folder: Path, lang: Language) -> None:
    """Blocks for as long as the writing takes. The answer sheet must still be open."""
    prepare_output(folder)
    # No file of an earlier result is replaced until all are written. Should a crash fall between two
    # replacements, the digests give it away.
    with ExitStack() as stack:
        drafts = {name: stack.enter_context(replacing(folder / name)) for name in lines.FILES}
        digests = {name: lines.write_lines(drafts[name], own) for name, own in lines.of(sheet).items()}
        _write_json(drafts[lines.SUMMARY], summary.model_copy(update={"files": digests}))
        write_report(drafts[lines.REPORT], sheet, summary, lang)
        write_workbook(drafts[lines.WORKBOOK], sheet, summary)
    write_key_points(folder, sheet)


def write_comparison(joined: Marksheet, comparison: ComparisonSummary, folder: Path, lang: Language) -> None:
    """`joined` holds both models of each pair, under its labels."""
    if (folder / lines.SUMMARY).exists():
        raise InvalidInputError(f"{folder} holds a result with a report of its own; choose another --out")
    prepare_output(folder, names=(lines.REPORT, lines.COMPARISON))
    with replacing(folder / lines.COMPARISON) as figures, replacing(folder / lines.REPORT) as report:
        _write_json(figures, comparison)
        write_report(report, joined, summarise(joined), lang, comparison)


def _write_json(path: Path, figures: Figures) -> None:
    path.write_text(figures.model_dump_json(indent=2) + "\n", encoding="utf-8")
