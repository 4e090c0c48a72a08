"""The marks that models earned on a set of questions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gscore_orchestrator.records import Answer, Question, Status
from gscore_orchestrator.sheet import AnswerSheet

GSCORE, COVERAGE, CORRECTNESS = "gscore", "coverage", "correctness"

TEXT_PARTS = ("bleu4", "rouge2", "chrf", "similarity")
MATHS_PARTS = ("accuracy", "exact", "equivalent", "step_chrf", "extracted", "followed_format", "reason")
BEST_REFERENCE = "best_reference"
"""The part that says which of several references gave a mark, from 1."""
EXPECTED = "expected"
"""The part that holds the reference's final answer. It is stored with the references, never in a row."""
_GSCORE_PARTS = (*TEXT_PARTS, *MATHS_PARTS, BEST_REFERENCE)


@dataclass(frozen=True, slots=True)
class Mark:
    value: float | None
    """From 0 to 1. None is "not marked", and is never averaged as 0."""
    parts: Mapping[str, Any] = field(default_factory=dict)
    """What the value was made of, as JSON values. `reason` says why an answer was not marked."""


Marks = Mapping[str, Mark]
"""By the score's name."""
NOT_MARKED = Mark(None)


class Row(NamedTuple):
    """How one answer did. Without a reference it has no marks; unanswered, it has zeros."""

    position: int
    """Its question's."""
    sample: int
    status: Status
    marks: Marks

    def mark(self, score: str = GSCORE) -> Mark:
        return self.marks.get(score, NOT_MARKED)


@dataclass(frozen=True)
class Marksheet:
    signatures: Mapping[str, str]
    """By the score's name, Gscore first."""
    device: str
    precision: str
    questions: Sequence[Question]
    rows: Mapping[str, Sequence[Row]]
    """By model, in the order of questions and samples. Every question has at least one."""
    answers: AnswerSheet
    run: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By model: how its answers were obtained, such as tokens, latency and decoding settings."""
    has_texts: bool = True
    """False for a baseline that was kept without its questions' and answers' texts."""
    judge: Mapping[str, Any] | None = None
    """What the judge model was asked, if there was one."""

    def answer(self, model: str, row: Row) -> Answer | None:
        return self.answers.get(model, self.questions[row.position].key, row.sample)


def flattened(marks: Marks) -> dict[str, Any]:
    """As rows and API replies hold marks: Gscore's parts by their own names, others' as SCORE_PART."""
    fields: dict[str, Any] = {name: mark.value for name, mark in marks.items()}
    for name, mark in marks.items():
        fields.update(mark.parts if name == GSCORE else {f"{name}_{k}": v for k, v in mark.parts.items()})
    return fields


def marks_in(fields: Mapping[str, Any], scores: Iterable[str]) -> Marks:
    """The reverse of `flattened`."""

    def parts(score: str) -> dict[str, Any]:
        if score == GSCORE:
            return {part: fields[part] for part in _GSCORE_PARTS if fields.get(part) is not None}
        prefix = f"{score}_"
        return {name.removeprefix(prefix): fields[name] for name in fields if name.startswith(prefix)}

    return {score: Mark(fields.get(score), parts(score)) for score in scores}
