"""Ranks models, and says which neighbours cannot be told apart."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from math import hypot

from gscore_orchestrator.stats.averaging import SIGNIFICANCE, Estimate
from gscore_orchestrator.stats.model_summary import ModelSummary

_ROUNDED_PLACES = 12


@dataclass(frozen=True)
class Standing:
    name: str
    summary: ModelSummary
    rank: int | None = None
    """None for a model that is incomplete or has no score. Equal scores share a rank."""
    tied_with_next: bool = False


def rank(
    summaries: Mapping[str, ModelSummary], paired_p: Callable[[str, str], float] | None = None
) -> list[Standing]:
    """Best first, the unranked last. The summaries must share a signature.

    `paired_p` tests two models question by question. Without it they are told apart by their
    intervals alone, which takes a wider gap.
    """

    def score(name: str) -> float:
        return round(summaries[name].gscore or 0.0, _ROUNDED_PLACES)

    def is_tie(upper: str, lower: str) -> bool:
        if paired_p:
            return paired_p(upper, lower) > SIGNIFICANCE
        return not _intervals_differ(summaries[upper], summaries[lower])

    order = sorted(summaries, key=lambda name: -score(name))
    ranked = [name for name in order if summaries[name].is_ranked]
    ranks: dict[float, int] = {}
    standings = []
    for place, (name, following) in enumerate(zip_longest(ranked, ranked[1:]), start=1):
        tied = following is not None and is_tie(name, following)
        standings.append(Standing(name, summaries[name], ranks.setdefault(score(name), place), tied))
    return standings + [Standing(name, summaries[name]) for name in order if not summaries[name].is_ranked]


def _intervals_differ(upper: Estimate, lower: Estimate) -> bool:
    """Margins add in quadrature, as independent errors do; mere overlap would be far too strict a test."""
    if upper.gscore is None or lower.gscore is None or upper.interval is None or lower.interval is None:
        return False
    margin = hypot(upper.gscore - upper.interval[0], lower.interval[1] - lower.gscore)
    return upper.gscore - lower.gscore > margin
