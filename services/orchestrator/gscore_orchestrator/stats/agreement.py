"""How well Gscore and its parts agree with the marks that people gave."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from gscore.records import Score
from gscore_orchestrator.marksheet import TEXT_PARTS
from gscore_orchestrator.stats.averaging import Floats, Record

_MEASURES = ("gscore", *TEXT_PARTS, "equivalent", "exact", "step_chrf")
_FEWEST_PAIRS = 3


@dataclass(frozen=True, slots=True)
class MarkedAnswer:
    model: str
    score: Score
    length: int
    human_score: float


class Correlation(Record):
    """The coefficients are None for fewer than three pairs, or if either side never varies."""

    pairs: int
    spearman: float | None = None
    pearson: float | None = None


class MarkedMeans(Record):
    answers: int
    gscore: float
    human_score: float


class Agreement(Record):
    answers: dict[str, Correlation]
    """By measure, answer by answer. `length` is the baseline that a measure ought to beat."""
    models: dict[str, MarkedMeans]
    ranking: Correlation
    """Between the models' two means."""


def agreement(marked: Sequence[MarkedAnswer]) -> Agreement | None:
    if not marked:
        return None
    answers = {}
    for measure in _MEASURES:
        values = ((getattr(answer.score, measure), answer.human_score) for answer in marked)
        if pairs := [(value, mark) for value, mark in values if value is not None]:
            answers[measure] = correlation(pairs)
    answers["length"] = correlation([(answer.length, answer.human_score) for answer in marked])

    by_model: dict[str, list[MarkedAnswer]] = defaultdict(list)
    for answer in marked:
        by_model[answer.model].append(answer)
    models = {
        model: MarkedMeans(
            answers=len(own),
            gscore=fmean(answer.score.gscore or 0.0 for answer in own),
            human_score=sum(answer.human_score / len(own) for answer in own),
        )
        for model, own in by_model.items()
    }
    ranking = correlation([(means.gscore, means.human_score) for means in models.values()])
    return Agreement(answers=answers, models=models, ranking=ranking)


def correlation(pairs: Sequence[tuple[float, float]]) -> Correlation:
    first, second = np.array(pairs, dtype=np.float64).T
    if len(pairs) < _FEWEST_PAIRS or first.min() == first.max() or second.min() == second.max():
        return Correlation(pairs=len(pairs))
    return Correlation(
        pairs=len(pairs), spearman=_pearson(_ranks(first), _ranks(second)), pearson=_pearson(first, second)
    )


def _pearson(first: Floats, second: Floats) -> float:
    # Marks come on any scale, and their squares must stay finite.
    return float(np.corrcoef(first / np.abs(first).max(), second / np.abs(second).max())[0, 1])


def _ranks(values: Floats) -> Floats:
    """Equal values share their mean rank. Importing scipy.stats for this would add a second to every run."""
    _, groups, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(counts) - (counts - 1) / 2)[groups]
    return ranks
