"""How well each score, and each part of Gscore, agrees with the marks that people gave."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from gscore_orchestrator.marksheet import GSCORE, TEXT_PARTS, Marks, flattened
from gscore_orchestrator.stats.averaging import Figures, Floats

_PARTS = (*TEXT_PARTS, "equivalent", "exact", "step_chrf")
_FEWEST_PAIRS = 3


@dataclass(frozen=True, slots=True)
class MarkedAnswer:
    model: str
    marks: Marks
    length: int
    human_score: float


class Correlation(Figures):
    """The coefficients are None for fewer than three pairs, or if either side never varies."""

    pairs: int
    spearman: float | None = None
    pearson: float | None = None


class MarkedMeans(Figures):
    answers: int
    gscore: float
    human_score: float
    scores: dict[str, float] = {}  # noqa: RUF012 - pydantic copies defaults


class Agreement(Figures):
    answers: dict[str, Correlation]
    """By measure, answer by answer. `length` is the baseline that a measure ought to beat."""
    models: dict[str, MarkedMeans]
    ranking: Correlation
    """Between the models' mean Gscore and their mean mark."""
    rankings: dict[str, Correlation] = {}  # noqa: RUF012
    """The same for each score."""


def agreement(marked: Sequence[MarkedAnswer], scores: Sequence[str]) -> Agreement | None:
    if not marked:
        return None
    answers = {}
    fields = [(flattened(answer.marks), answer.human_score) for answer in marked]
    for measure in (*scores, *_PARTS):
        if pairs := [(own[measure], mark) for own, mark in fields if own.get(measure) is not None]:
            answers[measure] = correlation(pairs)
    answers["length"] = correlation([(answer.length, answer.human_score) for answer in marked])

    by_model: dict[str, list[MarkedAnswer]] = defaultdict(list)
    for answer in marked:
        by_model[answer.model].append(answer)
    models = {model: _means(own, scores) for model, own in by_model.items()}
    rankings = {
        score: correlation(pairs)
        for score in scores
        if (
            pairs := [
                (each.scores[score], each.human_score) for each in models.values() if score in each.scores
            ]
        )
    }
    return Agreement(answers=answers, models=models, ranking=rankings[GSCORE], rankings=rankings)


def _means(marked: Sequence[MarkedAnswer], scores: Sequence[str]) -> MarkedMeans:
    means = {
        score: fmean(values)
        for score in scores
        if (values := [value for each in marked if (value := each.marks[score].value) is not None])
    }
    human_score = sum(each.human_score / len(marked) for each in marked)
    return MarkedMeans(answers=len(marked), gscore=means[GSCORE], human_score=human_score, scores=means)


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
