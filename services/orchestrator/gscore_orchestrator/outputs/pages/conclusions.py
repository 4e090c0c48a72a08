"""What a leaderboard comes to, in sentences. They rest on the test behind its ≈ marks, and on no other."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from gscore_orchestrator.outputs import figures
from gscore_orchestrator.outputs.pages.voice import Voice
from gscore_orchestrator.stats import ranking
from gscore_orchestrator.stats.model_summary import ScoreSummary, SubjectEstimate
from gscore_orchestrator.stats.ranking import Standing

_WEAKEST = 3


def leads(standings: Sequence[Standing], voice: Voice) -> list[str]:
    """A paragraph for each score by which some model is ranked."""
    paragraphs = []
    for score in standings[0].summary.scores if standings else ():
        scored = {each.name: each.summary for each in standings if score in each.summary.scores}
        if ranked := [each for each in ranking.standings(scored, score) if each.score.rank]:
            paragraphs.append(voice.paragraph(_lead(ranked, voice)))
    return paragraphs


def weakest_subjects(score: ScoreSummary) -> list[tuple[str, SubjectEstimate]]:
    """Lowest first, and never more than half of them."""
    scored = [(name, each) for name, each in score.subjects.items() if each.mean is not None]
    scored.sort(key=lambda item: item[1].mean or 0)
    highest = scored[-1][1].mean if scored else None
    return [item for item in scored[: min(_WEAKEST, len(scored) // 2)] if item[1].mean != highest]


def _lead(ranked: Sequence[Standing], voice: Voice) -> Iterator[str]:
    first = ranked[0].score
    values = {
        "score": voice.score(ranked[0].by),
        "first": voice.quoted(ranked[0].name),
        "points": figures.points(first.mean),
    }
    if len(ranked) == 1:
        key = "lead_alone_interval" if first.interval else "lead_alone"
        yield voice.say(key, **values, interval=figures.interval(first.interval))
        return
    second = ranked[1].score
    values["second"] = voice.quoted(ranked[1].name)
    if first.rank == second.rank:
        yield voice.say("lead_shared", **values)
        return
    yield voice.say("lead", **values, gap=figures.points((first.mean or 0) - (second.mean or 0)))
    yield voice.say("lead_chance" if first.tied_with_next else "lead_real")
    # Readers judge by the whiskers, so wherever those suggest the opposite, say why.
    if first.interval and second.interval:
        overlap = first.interval[0] <= second.interval[1]
        if overlap != first.tied_with_next:
            yield voice.say("lead_despite_overlap" if overlap else "lead_despite_gap")
    if first.tied_with_next:
        for upper, lower in pairwise(ranked):
            if not upper.score.tied_with_next:
                yield voice.say("first_gap", upper=voice.quoted(upper.name), lower=voice.quoted(lower.name))
                return
