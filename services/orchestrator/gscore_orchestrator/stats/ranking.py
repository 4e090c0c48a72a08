"""Ranks models by a score, and says which neighbours cannot be told apart."""

from collections.abc import Callable, Mapping
from itertools import zip_longest
from typing import NamedTuple, TypeVar

from gscore_orchestrator.marksheet import GSCORE
from gscore_orchestrator.stats.averaging import SIGNIFICANCE
from gscore_orchestrator.stats.model_summary import ModelSummary, ScoreSummary

Name = TypeVar("Name")

_ROUNDED_PLACES = 12


class Standing(NamedTuple):
    """A model's line in a table."""

    name: str
    summary: ModelSummary
    by: str = GSCORE
    """The score that the table is ordered by."""

    @property
    def score(self) -> ScoreSummary:
        return self.summary.scores[self.by]


def ranks(means: Mapping[Name, float]) -> dict[Name, int]:
    """Best first, from 1. Equal means share a rank."""
    rounded = {name: round(mean, _ROUNDED_PLACES) for name, mean in means.items()}
    first_at: dict[float, int] = {}
    order = sorted(rounded, key=lambda name: -rounded[name])
    return {name: first_at.setdefault(rounded[name], place) for place, name in enumerate(order, start=1)}


def ranked(
    summaries: Mapping[str, ScoreSummary], paired_p: Callable[[str, str], float]
) -> dict[str, ScoreSummary]:
    """With their ranks, best first and the unranked last. The summaries must share a signature.

    `paired_p` tests two models question by question.
    """
    places = ranks(
        {name: each.mean for name, each in summaries.items() if each.complete and each.mean is not None}
    )
    placed = {}
    for name, following in zip_longest(places, list(places)[1:]):
        tied = following is not None and paired_p(name, following) > SIGNIFICANCE
        placed[name] = summaries[name].model_copy(update={"rank": places[name], "tied_with_next": tied})
    order = sorted(summaries, key=lambda name: -(summaries[name].mean or 0.0))
    return placed | {name: summaries[name] for name in order if name not in placed}


def standings(summaries: Mapping[str, ModelSummary], by: str = GSCORE) -> list[Standing]:
    """In the order of a score whose ranks are filled in."""
    lines = [Standing(name, summary, by) for name, summary in summaries.items()]
    return sorted(
        lines, key=lambda each: (each.score.rank is None, each.score.rank or -(each.score.mean or 0))
    )
