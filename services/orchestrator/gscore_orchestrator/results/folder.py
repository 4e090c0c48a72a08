"""Writes a result folder."""

from contextlib import ExitStack
from pathlib import Path

from gscore_orchestrator.atomic import replacing
from gscore_orchestrator.results import lines
from gscore_orchestrator.results.records import Result
from gscore_orchestrator.results.summary import RunFacts, Summary, summarise
from gscore_orchestrator.settings import Language


def write_result(result: Result, folder: Path, lang: Language, run: RunFacts | None = None) -> Summary:
    """Blocks for as long as the writing takes. The result's answer sheet must still be open."""
    summary = summarise(result, run)
    folder.mkdir(parents=True, exist_ok=True)
    # No file of an earlier result is replaced until all are written, and the summary goes last.
    with ExitStack() as stack:
        names = (lines.SUMMARY, lines.TEXTS, lines.SCORES)
        drafts = {name: stack.enter_context(replacing(folder / name)) for name in names}
        digests = {
            lines.SCORES: lines.write_lines(drafts[lines.SCORES], lines.score_lines(result)),
            lines.TEXTS: lines.write_lines(drafts[lines.TEXTS], lines.text_lines(result)),
        }
        summary = summary.model_copy(update={"files": digests})
        drafts[lines.SUMMARY].write_text(summary.model_dump_json(indent=2) + "\n", encoding="utf-8")
    return summary
