"""A model's summary as the API sends it, and back."""

from gscore.v1 import evaluation_pb2 as pb
from gscore_orchestrator.records import Status
from gscore_orchestrator.stats.averaging import Estimate
from gscore_orchestrator.stats.model_summary import ModelSummary, SubjectEstimate
from gscore_orchestrator.stats.ranking import Standing, rank


def from_summary(model: str, summary: ModelSummary) -> pb.ModelScores:
    return pb.ModelScores(
        model=model,
        complete=summary.complete,
        empty=summary.empty,
        counts={status.value: count for status, count in summary.counts.items()},
        overall=_group(summary),
        categories=(_group(each, name) for name, each in summary.categories.items()),
        subjects=(_group(each, name, each.category) for name, each in summary.subjects.items()),
    )


def to_summary(scores: pb.ModelScores) -> ModelSummary:
    return ModelSummary(
        **dict(_estimate(scores.overall)),
        complete=scores.complete,
        empty=scores.empty,
        counts={status: scores.counts.get(status, 0) for status in Status},
        categories={each.name: _estimate(each) for each in scores.categories},
        subjects={
            each.name: SubjectEstimate(**dict(_estimate(each)), category=each.category)
            for each in scores.subjects
        },
    )


def evaluation_standings(evaluation: pb.Evaluation) -> list[Standing]:
    return rank({scores.model: to_summary(scores) for scores in evaluation.scores})


def leaderboard_standings(board: pb.GetLeaderboardResponse) -> list[Standing]:
    return [
        Standing(
            label(each.submitter, each.scores.model),
            to_summary(each.scores),
            each.rank or None,
            each.tied_with_next,
        )
        for each in board.standings
    ]


def label(submitter: str, model: str) -> str:
    """The submitter comes first, where no choice of a model's name can hide it."""
    return f"{submitter} › {model}" if submitter else model


def _group(estimate: Estimate, name: str = "", category: str = "") -> pb.GroupScore:
    low, high = estimate.interval or (None, None)
    return pb.GroupScore(
        name=name, category=category, questions=estimate.questions, gscore=estimate.gscore, low=low, high=high
    )


def _estimate(group: pb.GroupScore) -> Estimate:
    """Tables treat a withheld score as they do a group in which no question counts."""
    if not group.HasField("gscore"):
        return Estimate()
    interval = (group.low, group.high) if group.HasField("low") else None
    return Estimate(gscore=group.gscore, interval=interval, questions=group.questions)
