"""One score's estimates as a table: a line for each category, subject or tag, and a column a model."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from gscore_orchestrator.stats.averaging import Estimate
from gscore_orchestrator.stats.ranking import Standing


class Line(NamedTuple):
    name: str
    category: str
    """Empty unless the line is a subject's."""
    questions: int
    estimates: list[Estimate]


class Grid(NamedTuple):
    lines: list[Line]
    """Those in which some model has a mean."""

    @property
    def estimates(self) -> list[Estimate]:
        return [each for line in self.lines for each in line.estimates if each.mean is not None]

    @property
    def by_category(self) -> dict[str, list[Line]]:
        groups: dict[str, list[Line]] = {}
        for line in self.lines:
            groups.setdefault(line.category, []).append(line)
        return groups


def of(standings: Sequence[Standing], score: str, level: Literal["categories", "subjects", "tags"]) -> Grid:
    columns: list[Mapping[str, Estimate]] = [
        getattr(each.summary.scores.get(score), level, {}) for each in standings
    ]
    lines = []
    for name in dict.fromkeys(name for column in columns for name in column):
        estimates = [column.get(name) or Estimate() for column in columns]
        if known := [each for each in estimates if each.mean is not None]:
            size = max(each.questions for each in known)
            lines.append(Line(name, getattr(known[0], "category", ""), size, estimates))
    return Grid(lines)
