"""Writes the folder of a result or a comparison."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from gscore_orchestrator.atomic import replacing
from gscore_orchestrator.marksheet import Result
from gscore_orchestrator.outputs import lines
from gscore_orchestrator.outputs.pairing import Pair, join
from gscore_orchestrator.outputs.report.page import write_report
from gscore_orchestrator.outputs.stored import StoredResult
from gscore_orchestrator.outputs.workbook import write_workbook
from gscore_orchestrator.settings import Language
from gscore_orchestrator.sheet import AnswerSheet
from gscore_orchestrator.stats.averaging import Record
from gscore_orchestrator.stats.comparison import Comparison, compare
from gscore_orchestrator.stats.summary import RunFacts, Summary, summarise


def write_result(result: Result, folder: Path, lang: Language, run: RunFacts | None = None) -> Summary:
    """Blocks for as long as the writing takes. The result's answer sheet must still be open."""
    summary = summarise(result, run)
    folder.mkdir(parents=True, exist_ok=True)
    # No file of an earlier result is replaced until all are written. Should a crash fall between two
    # replacements, the digests give it away.
    with ExitStack() as stack:
        drafts = {name: stack.enter_context(replacing(folder / name)) for name in lines.FILES}
        digests = {
            lines.SCORES: lines.write_lines(drafts[lines.SCORES], lines.score_lines(result)),
            lines.TEXTS: lines.write_lines(drafts[lines.TEXTS], lines.text_lines(result)),
        }
        summary = summary.model_copy(update={"files": digests})
        _write_json(drafts[lines.SUMMARY], summary)
        write_report(drafts[lines.REPORT], result, summary, lang)
        write_workbook(drafts[lines.WORKBOOK], result, summary)
    return summary


def write_comparison(
    base: StoredResult,
    new: StoredResult,
    pairs: Sequence[Pair],
    min_drop: float,
    folder: Path,
    lang: Language,
) -> Comparison:
    run = {
        label: stored.summary.models[model].run
        for pair in pairs
        for stored, model, label in zip((base, new), pair, pair.labels, strict=True)
    }
    with (
        AnswerSheet(run) as answers,
        replacing(folder / lines.COMPARISON) as figures,
        replacing(folder / lines.REPORT) as report,
    ):
        joined = join(base, new, pairs, answers)
        comparison = compare(joined, pairs, min_drop)
        _write_json(figures, comparison)
        write_report(report, joined, summarise(joined, run), lang, comparison)
    return comparison


def _write_json(path: Path, record: Record) -> None:
    path.write_text(record.model_dump_json(indent=2) + "\n", encoding="utf-8")
