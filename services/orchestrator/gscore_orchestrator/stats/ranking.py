"""Ranks models by a score, and says which neighbours cannot be told apart."""

from collections.abc import Callable, Mapping
from itertools import zip_longest
from math import hypot
from typing import NamedTuple

from gscore_orchestrator.marksheet import GSCORE
from gscore_orchestrator.stats.averaging import SIGNIFICANCE, Estimate
from gscore_orchestrator.stats.model_summary import ModelSummary, ScoreSummary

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


def ranked(
    summaries: Mapping[str, ScoreSummary], paired_p: Callable[[str, str], float] | None = None
) -> dict[str, ScoreSummary]:
    """With their ranks, best first and the unranked last. The summaries must share a signature.

    `paired_p` tests two models question by question. Without it they are told apart by their
    intervals alone, which takes a wider gap.
    """

    def score(name: str) -> float:
        return round(summaries[name].mean or 0.0, _ROUNDED_PLACES)

    def is_tie(upper: str, lower: str) -> bool:
        if paired_p:
            return paired_p(upper, lower) > SIGNIFICANCE
        return not _intervals_differ(summaries[upper], summaries[lower])

    order = sorted(summaries, key=lambda name: -score(name))
    names = [name for name in order if summaries[name].complete and summaries[name].mean is not None]
    ranks: dict[float, int] = {}
    placed = {}
    for place, (name, following) in enumerate(zip_longest(names, names[1:]), start=1):
        tied = following is not None and is_tie(name, following)
        update = {"rank": ranks.setdefault(score(name), place), "tied_with_next": tied}
        placed[name] = summaries[name].model_copy(update=update)
    return placed | {name: summaries[name] for name in order if name not in placed}


def standings(summaries: Mapping[str, ModelSummary], by: str = GSCORE) -> list[Standing]:
    """In the order of a score whose ranks are filled in."""
    lines = [Standing(name, summary, by) for name, summary in summaries.items()]
    return sorted(
        lines, key=lambda each: (each.score.rank is None, each.score.rank or -(each.score.mean or 0))
    )


def _intervals_differ(upper: Estimate, lower: Estimate) -> bool:
    """Margins add in quadrature, as independent errors do; mere overlap would be far too strict a test."""
    if upper.mean is None or lower.mean is None or upper.interval is None or lower.interval is None:
        return False
    margin = hypot(upper.mean - upper.interval[0], lower.interval[1] - lower.mean)
    return upper.mean - lower.mean > margin
