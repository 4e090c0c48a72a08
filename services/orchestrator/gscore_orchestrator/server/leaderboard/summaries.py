"""A model's summary as the API sends it, and back."""

from gscore.v1 import evaluation_pb2 as pb
from gscore_orchestrator.marksheet import GSCORE
from gscore_orchestrator.records import Status
from gscore_orchestrator.stats.averaging import Estimate
from gscore_orchestrator.stats.model_summary import ModelSummary, ScoreSummary, SubjectEstimate
from gscore_orchestrator.stats.ranking import Standing, ranked


def from_summary(model: str, summary: ModelSummary) -> pb.ModelScores:
    gscore = summary.scores[GSCORE]
    return pb.ModelScores(
        model=model,
        complete=summary.complete,
        empty=summary.empty,
        counts={status.value: count for status, count in summary.counts.items()},
        overall=_group(gscore),
        categories=(_group(each, name) for name, each in gscore.categories.items()),
        subjects=(_group(each, name, each.category) for name, each in gscore.subjects.items()),
    )


def to_summary(scores: pb.ModelScores, rank: int | None = None, tied_with_next: bool = False) -> ModelSummary:
    gscore = ScoreSummary(
        **dict(_estimate(scores.overall)),
        complete=scores.complete,
        rank=rank or None,
        tied_with_next=tied_with_next,
        categories={each.name: _estimate(each) for each in scores.categories},
        subjects={
            each.name: SubjectEstimate(**dict(_estimate(each)), category=each.category)
            for each in scores.subjects
        },
    )
    counts = {status: scores.counts.get(status, 0) for status in Status}
    return ModelSummary(complete=scores.complete, empty=scores.empty, counts=counts, scores={GSCORE: gscore})


def evaluation_standings(evaluation: pb.Evaluation) -> list[Standing]:
    models = {scores.model: scores for scores in evaluation.scores}
    places = ranked({name: to_summary(scores).scores[GSCORE] for name, scores in models.items()})
    return [
        Standing(name, to_summary(models[name], each.rank, each.tied_with_next))
        for name, each in places.items()
    ]


def leaderboard_standings(board: pb.GetLeaderboardResponse) -> list[Standing]:
    return [
        Standing(
            label(each.submitter, each.scores.model), to_summary(each.scores, each.rank, each.tied_with_next)
        )
        for each in board.standings
    ]


def label(submitter: str, model: str) -> str:
    """The submitter comes first, where no choice of a model's name can hide it."""
    return f"{submitter} › {model}" if submitter else model


def _group(estimate: Estimate, name: str = "", category: str = "") -> pb.GroupScore:
    low, high = estimate.interval or (None, None)
    return pb.GroupScore(
        name=name, category=category, questions=estimate.questions, gscore=estimate.mean, low=low, high=high
    )


def _estimate(group: pb.GroupScore) -> Estimate:
    """Tables treat a withheld score as they do a group in which no question counts."""
    if not group.HasField("gscore"):
        return Estimate()
    interval = (group.low, group.high) if group.HasField("low") else None
    return Estimate(mean=group.gscore, interval=interval, questions=group.questions)
