"""One model's averages and status counts."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from gscore_orchestrator.marksheet import Result, Row
from gscore_orchestrator.records import Question, Status
from gscore_orchestrator.stats.averaging import Averages, Estimate, Floats, Strata


class SubjectEstimate(Estimate):
    category: str


class ModelSummary(Estimate):
    """The overall estimate and those below it. It tells nothing of any one question or reference."""

    complete: bool
    counts: dict[Status, int]
    empty: int = 0
    """The answers of which nothing is left to score. They are among the `counts`."""
    categories: dict[str, Estimate]
    subjects: dict[str, SubjectEstimate]

    @property
    def is_ranked(self) -> bool:
        return self.complete and self.gscore is not None

    @property
    def gaps(self) -> str:
        """What makes the model incomplete, such as "2 missing, 1 failed"."""
        counts = self.counts.items()
        return ", ".join(f"{count:,} {status}" for status, count in counts if count and status.is_incomplete)


def summarise_models(result: Result) -> dict[str, ModelSummary]:
    strata = strata_of(result)
    return {model: _summarise(result.questions, strata, rows) for model, rows in result.rows.items()}


def strata_of(result: Result, *, text_only: bool = False) -> Strata:
    """A question without a reference has no Gscore, for every model alike."""
    counted = [
        (question.type.is_text or not text_only)
        and any(rows[position].score.gscore is not None for rows in result.rows.values())
        for position, question in enumerate(result.questions)
    ]
    return Strata.of(result.questions, counted)


def values_of(rows: Sequence[Row], part: str = "gscore") -> Floats:
    """One field of each score; 0 where there is none."""
    return np.array([getattr(row.score, part) or 0.0 for row in rows], dtype=np.float64)


def _summarise(questions: Sequence[Question], strata: Strata, rows: Sequence[Row]) -> ModelSummary:
    averages = Averages(strata, values_of(rows))
    counts = Counter(row.status for row in rows)
    categories = {question.subject: question.category for question in questions}
    return ModelSummary(
        **dict(averages.overall()),
        complete=not any(status.is_incomplete for status in counts),
        counts={status: counts[status] for status in Status},
        categories={name: averages.category(name) for name in dict.fromkeys(categories.values())},
        subjects={
            name: SubjectEstimate(**dict(averages.subject(name)), category=category)
            for name, category in categories.items()
        },
    )
