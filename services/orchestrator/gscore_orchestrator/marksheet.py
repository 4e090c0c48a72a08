"""The outcome of an evaluation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gscore.records import Score
from gscore_orchestrator.records import Question, Status
from gscore_orchestrator.sheet import AnswerSheet

TEXT_PARTS = ("bleu4", "rouge2", "chrf", "similarity")
MATHS_PARTS = ("accuracy", "exact", "equivalent", "step_chrf", "extracted", "followed_format", "reason")


@dataclass(frozen=True, slots=True)
class Row:
    """How one model did on one question."""

    status: Status
    score: Score
    """Its `gscore` is None for a question without a reference, and 0 for any other that has no answer."""


@dataclass(frozen=True)
class Result:
    signature: str
    device: str
    precision: str
    questions: Sequence[Question]
    rows: Mapping[str, Sequence[Row]]
    """By model, in the questions' order."""
    answers: AnswerSheet

    @property
    def complete(self) -> bool:
        return not any(row.status.is_incomplete for rows in self.rows.values() for row in rows)
