"""Fills the report's template."""

import base64
import hashlib
from pathlib import Path

from gscore_orchestrator.marksheet import TEXT_PARTS, Result
from gscore_orchestrator.outputs.pages.environment import page_environment, static_text
from gscore_orchestrator.outputs.report import data
from gscore_orchestrator.scores import formula
from gscore_orchestrator.settings import Language
from gscore_orchestrator.stats.breakdown import LENGTH_BANDS
from gscore_orchestrator.stats.comparison import Comparison
from gscore_orchestrator.stats.summary import Summary

_PACKAGE = "gscore_orchestrator.outputs.report"
_PART_WEIGHTS = {
    part: formula.text_gscore(**{each: float(each == part) for each in TEXT_PARTS}) for part in TEXT_PARTS
}


def write_report(
    path: Path, result: Result, summary: Summary, lang: Language, comparison: Comparison | None = None
) -> None:
    models = list(summary.models)
    script = static_text(_PACKAGE, "data.js", "highlight.js", "question.js", "explorer.js")
    pieces = (
        page_environment(lang, _PACKAGE)
        .get_template("report.html")
        .generate(
            summary=summary,
            standings=summary.standings,
            questions=result.questions,
            comparison=comparison,
            part_weights=_PART_WEIGHTS,
            length_bands=LENGTH_BANDS,
            own_style=static_text(_PACKAGE, "report.css"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            index=data.packed_index(result, models),
            chunks=data.packed_chunks(result, models),
        )
    )
    with path.open("w", encoding="utf-8") as file:
        file.writelines(pieces)
