"""One model's averages and status counts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from gscore_orchestrator.marksheet import Row
from gscore_orchestrator.records import Question, Status
from gscore_orchestrator.stats.averaging import Averages, Estimate, Figures, Floats, Strata


class SubjectEstimate(Estimate):
    category: str


class ScoreSummary(Estimate):
    """One score's overall estimate and those below it. It tells nothing of any one question or reference."""

    complete: bool = True
    not_marked: int = 0
    """Answers that should have this score and do not. They are outside the mean."""
    rank: int | None = None
    """None for a model that is incomplete or has no score. Equal scores share a rank."""
    tied_with_next: bool = False
    categories: dict[str, Estimate] = {}  # noqa: RUF012 - pydantic copies defaults
    subjects: dict[str, SubjectEstimate] = {}  # noqa: RUF012
    tags: dict[str, Estimate] = {}  # noqa: RUF012


class ModelSummary(Figures):
    complete: bool
    """Whether no answer is missing or failed."""
    counts: dict[Status, int]
    empty: int = 0
    """The answers of which nothing is left to score. They are among the `counts`."""
    scores: dict[str, ScoreSummary]

    @property
    def gaps(self) -> str:
        """What makes any score incomplete, such as "2 missing, 1 failed"."""
        gaps = {str(status): count for status, count in self.counts.items() if status.is_incomplete}
        gaps |= {f"not marked for {name}": each.not_marked for name, each in self.scores.items()}
        return ", ".join(f"{count:,} {gap}" for gap, count in gaps.items() if count)


class QuestionMeans:
    """Turns rows into one value a question. Samples are no further questions, so this comes first."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self.questions = questions
        self._strata: dict[bytes, Strata] = {}

    def of(self, rows: Sequence[Row], value: Callable[[Row], float | None]) -> Floats:
        """NaN for a question none of whose rows has a value."""
        values = np.array(list(map(value, rows)), dtype=np.float64)
        known = ~np.isnan(values)
        positions = np.array([row.position for row in rows], dtype=np.intp)[known]
        counts = np.bincount(positions, minlength=len(self.questions))
        return np.bincount(positions, values[known], len(self.questions)) / np.where(counts, counts, np.nan)

    def of_score(self, rows: Sequence[Row], score: str) -> Floats:
        return self.of(rows, lambda row: row.mark(score).value)

    def strata(self, values: Floats) -> Strata:
        counted = ~np.isnan(values)
        if counted.tobytes() not in self._strata:
            self._strata[counted.tobytes()] = Strata.of(self.questions, counted.tolist())
        return self._strata[counted.tobytes()]

    def averages(self, values: Floats) -> Averages:
        return Averages(self.strata(values), values)

    def of_tags(self, values: Floats) -> dict[str, Estimate]:
        """A tag cuts across subjects, so its questions count equally."""
        estimates = {}
        for tag, positions in self._tagged.items():
            counted = np.array([at for at in positions if not np.isnan(values[at])], dtype=np.intp)
            with_text = frozenset(tag for at in counted if self.questions[at].type.is_text)
            strata = Strata({tag: counted} if len(counted) else {}, {}, with_text)
            estimates[tag] = Averages(strata, values).subject(tag)
        return estimates

    @cached_property
    def _tagged(self) -> dict[str, list[int]]:
        tagged = defaultdict(list)
        for position, question in enumerate(self.questions):
            for tag in question.tags:
                tagged[tag].append(position)
        return tagged


def summarise_score(means: QuestionMeans, rows: Sequence[Row], score: str) -> ScoreSummary:
    values = means.of_score(rows, score)
    averages = means.averages(values)
    categories = {question.subject: question.category for question in means.questions}
    not_marked = sum(row.mark(score).value is None and row.mark().value is not None for row in rows)
    return ScoreSummary(
        **dict(averages.overall()),
        complete=not not_marked and not any(row.status.is_incomplete for row in rows),
        not_marked=not_marked,
        categories={name: averages.category(name) for name in dict.fromkeys(categories.values())},
        subjects={
            name: SubjectEstimate(**dict(averages.subject(name)), category=category)
            for name, category in categories.items()
        },
        tags=means.of_tags(values),
    )


def count_statuses(rows: Sequence[Row]) -> dict[Status, int]:
    counts = Counter(row.status for row in rows)
    return {status: counts[status] for status in Status}
