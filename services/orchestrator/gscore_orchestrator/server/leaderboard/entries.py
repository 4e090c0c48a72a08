"""Models' stored results, as a leaderboard or a history lists them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from gscore.v1 import evaluation_pb2 as pb
from gscore_orchestrator.server.sets.disclosure import View, timestamp
from gscore_orchestrator.server.storage.rows import ORIGIN, Kind, State
from gscore_orchestrator.server.storage.tables import evaluations, model_scores

# A submitter chooses a model's name freely, so a name counts only together with who gave it.
SUBMITTER = sa.case((evaluations.c.kind == Kind.SUBMISSION, evaluations.c.owner), else_="")
IS_DONE = evaluations.c.state == State.DONE
OLDEST_FIRST = (evaluations.c.created_at, evaluations.c.finished_at)

_KEYS_AT_ONCE = 400


class Entry(NamedTuple):
    id: str
    model: str
    submitter: str
    created_at: float
    complete: bool
    published: bool
    signature: str


def entries(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Entry]:
    """Oldest first. Of the scorings of the same answers under one signature, only the latest counts."""
    columns = (
        evaluations.c.id,
        model_scores.c.model,
        SUBMITTER,
        evaluations.c.created_at,
        model_scores.c.complete,
    )
    query = (
        sa.select(ORIGIN, *columns, evaluations.c.published, evaluations.c.signature)
        .join_from(evaluations, model_scores)
        .where(IS_DONE, *conditions)
        .order_by(*OLDEST_FIRST, model_scores.c.model)
    )
    found = ((origin, Entry(*rest)) for origin, *rest in connection.execute(query))
    return list({(origin, each.model, each.signature): each for origin, each in found}.values())


def stored_scores(connection: sa.Connection, wanted: Sequence[Entry]) -> dict[Entry, bytes]:
    """In the same order, without any that has just been deleted."""
    found: dict[tuple[str, str], bytes] = {}
    for start in range(0, len(wanted), _KEYS_AT_ONCE):
        keys = [(each.id, each.model) for each in wanted[start : start + _KEYS_AT_ONCE]]
        # The first condition lets SQLite use the index.
        query = sa.select(model_scores).where(
            model_scores.c.evaluation_id.in_({key for key, _ in keys}),
            sa.tuple_(model_scores.c.evaluation_id, model_scores.c.model).in_(keys),
        )
        found |= {(row.evaluation_id, row.model): row.scores for row in connection.execute(query)}
    return {each: found[each.id, each.model] for each in wanted if (each.id, each.model) in found}


def visible_to(view: View) -> sa.ColumnElement[bool]:
    is_open = evaluations.c.published | (evaluations.c.owner == view.caller.id)
    return (evaluations.c.set_id == view.question_set.id) & (sa.true() if view.caller.admin else is_open)


def signatures_of(view: View, oldest_first: Iterable[str]) -> dict[str, str]:
    """Newest first: each as the caller sees it, and whole."""
    return {view.signature(whole): whole for whole in dict.fromkeys(reversed(list(oldest_first)))}


def standing(view: View, entry: Entry, stored: bytes) -> pb.Standing:
    scores = view.scores(stored)
    for score in scores.scores.values():
        score.rank, score.tied_with_next = 0, False
    return pb.Standing(
        submitter=entry.submitter,
        evaluation_id=entry.id,
        created_at=timestamp(entry.created_at),
        published=entry.published,
        scores=scores,
    )
