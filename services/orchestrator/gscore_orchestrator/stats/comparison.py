"""Compares pairs of models question by question, and decides whether the new one is worse."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

import numpy as np

from gscore_orchestrator.marksheet import Result
from gscore_orchestrator.outputs.pairing import Pair
from gscore_orchestrator.records import QuestionType
from gscore_orchestrator.stats.averaging import SIGNIFICANCE, Averages, Estimate, Floats, Record, Strata
from gscore_orchestrator.stats.model_summary import strata_of, values_of
from gscore_orchestrator.stats.significance import (
    DropTest,
    PairedTest,
    changes,
    drop_tests,
    holm,
    sign_flip_test,
)
from gscore_orchestrator.stats.summary import FORMAT

_MOST_MOVED = 10
_ROUNDING = 1e-12


class Verdict(StrEnum):
    WORSE = "worse"
    SLIGHTLY_WORSE = "slightly_worse"
    """Significantly, but by less than the least drop that matters."""
    BETTER = "better"
    NO_CLEAR_CHANGE = "no_clear_change"


class Change(Record):
    base: float
    new: float
    change: float
    p: float
    """Two-sided, and corrected for the number of comparisons of its kind."""
    significant: bool


class MovedQuestion(Record):
    subject: str
    type: QuestionType
    id: str
    base: float
    new: float
    change: float


class ModelComparison(Record):
    base_model: str
    new_model: str
    verdict: Verdict
    p_worse: float
    """One-sided: what the gate decides on. The least of the overall score's and the categories'."""
    worse_categories: list[str]
    """Those that fell significantly, by the gate's own test."""
    overall: Change
    interval: tuple[float, float] | None
    """Of the overall change."""
    questions: int
    dropped: int
    gained: int
    categories: dict[str, Change]
    subjects: dict[str, Change]
    moved_most: list[MovedQuestion]

    @property
    def pair(self) -> Pair:
        return Pair(self.base_model, self.new_model)


class Comparison(Record):
    format: int = FORMAT
    signature: str
    min_drop: float
    models: list[ModelComparison]

    @property
    def is_worse(self) -> bool:
        return any(each.verdict is Verdict.WORSE for each in self.models)


def compare(joined: Result, pairs: Sequence[Pair], min_drop: float = 0.0) -> Comparison:
    """`joined` holds both models of each pair under its labels. `min_drop` is on the scale 0..1."""
    strata = strata_of(joined)
    scores = {label: values_of(rows) for label, rows in joined.rows.items()}
    sides = {pair: (scores[pair.labels.base], scores[pair.labels.new]) for pair in pairs}
    tests = {pair: sign_flip_test(strata, *sides[pair]) for pair in pairs}
    # Uncorrected, a gate over six models would cry wolf one night in four. A model whose scores did not
    # move cannot raise an alarm, so it need not blunt the others' tests.
    moved = [pair for pair in pairs if changes(*sides[pair]).any()]
    drops = {pair: drop_tests(strata, [changes(*sides[pair])])[0] for pair in pairs}
    two_sided = dict(zip(moved, holm([tests[pair].overall for pair in moved]), strict=True))
    models = [
        _compare_pair(
            joined,
            strata,
            pair,
            *sides[pair],
            tests[pair],
            two_sided.get(pair, 1),
            drops[pair],
            max(1, len(moved)),
            min_drop,
        )
        for pair in pairs
    ]
    return Comparison(signature=joined.signature, min_drop=min_drop, models=models)


def _compare_pair(
    joined: Result,
    strata: Strata,
    pair: Pair,
    base: Floats,
    new: Floats,
    test: PairedTest,
    p_overall: float,
    drop: DropTest,
    models: int,
    min_drop: float,
) -> ModelComparison:
    before, after = Averages(strata, base), Averages(strata, new)
    overall = _change(before.overall(), after.overall(), p_overall)
    categories = {
        name: _change(before.category(name), after.category(name), p)
        for name, p in _corrected(test.categories).items()
    }
    fallen = [name for name, p in drop.categories.items() if p * models <= SIGNIFICANCE]
    falls = [-categories[name].change for name in fallen]
    if drop.overall * models <= SIGNIFICANCE:
        falls.append(-overall.change)
    moves = changes(base, new)
    difference = Averages(strata, moves, paired=True).overall()
    largest = sorted(
        np.flatnonzero(moves).tolist(), key=lambda at: (-abs(moves[at]), joined.questions[at].key)
    )
    return ModelComparison(
        base_model=pair.base,
        new_model=pair.new,
        verdict=_verdict(overall, falls, min_drop),
        p_worse=min(1, min(drop.overall, *drop.categories.values()) * models),
        worse_categories=fallen,
        overall=overall,
        interval=difference.interval if difference.standard_error else None,
        questions=before.overall().questions,
        dropped=int(np.sum(moves < 0)),
        gained=int(np.sum(moves > 0)),
        categories=categories,
        subjects={
            name: _change(before.subject(name), after.subject(name), p)
            for name, p in _corrected(test.subjects).items()
        },
        moved_most=[
            MovedQuestion(**joined.questions[at].key._asdict(), base=base[at], new=new[at], change=moves[at])
            for at in largest[:_MOST_MOVED]
        ],
    )


def _verdict(overall: Change, falls: Sequence[float], min_drop: float) -> Verdict:
    if falls:
        return Verdict.WORSE if max(falls) >= min_drop - _ROUNDING else Verdict.SLIGHTLY_WORSE
    return Verdict.BETTER if overall.significant and overall.change > 0 else Verdict.NO_CLEAR_CHANGE


def _change(base: Estimate, new: Estimate, p: float) -> Change:
    before, after = base.gscore or 0.0, new.gscore or 0.0
    return Change(base=before, new=after, change=after - before, p=p, significant=p <= SIGNIFICANCE)


def _corrected(tests: Mapping[str, float]) -> dict[str, float]:
    return dict(zip(tests, holm(list(tests.values())), strict=True))
