"""Fills the report's template."""

import base64
import hashlib
from pathlib import Path

from gscore_orchestrator.marksheet import Marksheet
from gscore_orchestrator.outputs.pages.environment import page_environment, static_text
from gscore_orchestrator.outputs.report import data
from gscore_orchestrator.scores.gscore import TEXT_WEIGHTS
from gscore_orchestrator.settings import Language
from gscore_orchestrator.stats.breakdown import LENGTH_BANDS
from gscore_orchestrator.stats.comparison import ComparisonSummary
from gscore_orchestrator.stats.summary import Summary

_PACKAGE = "gscore_orchestrator.outputs.report"


def write_report(
    path: Path,
    sheet: Marksheet,
    summary: Summary,
    lang: Language,
    comparison: ComparisonSummary | None = None,
) -> None:
    rows = data.rows_by_question(sheet, list(summary.models))
    script = static_text(_PACKAGE, "data.js", "highlight.js", "question.js", "explorer.js")
    pieces = (
        page_environment(lang, _PACKAGE)
        .get_template("report.html")
        .generate(
            summary=summary,
            standings=summary.standings(),
            questions=sheet.questions,
            comparison=comparison,
            part_weights=TEXT_WEIGHTS,
            length_bands=LENGTH_BANDS,
            own_style=static_text(_PACKAGE, "report.css"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            index=data.packed_index(sheet, rows),
            chunks=data.packed_chunks(sheet, rows),
        )
    )
    with path.open("w", encoding="utf-8") as file:
        file.writelines(pieces)
