"""Ranks published results, and follows a model over time. Signatures are never mixed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from gscore.auth import Caller
from gscore.errors import NotFoundError
from gscore.v1 import evaluation_pb2 as pb
from gscore_orchestrator.marksheet import GSCORE
from gscore_orchestrator.server.leaderboard.summaries import to_summary
from gscore_orchestrator.server.sets.disclosure import View, described_set, timestamp
from gscore_orchestrator.server.storage.rows import Kind, State, set_named
from gscore_orchestrator.server.storage.tables import evaluations, model_scores
from gscore_orchestrator.stats.ranking import ranked
from gscore_orchestrator.store.database import Store

_LONGEST_HISTORY = 500
# A submitter chooses a model's name freely, so a name counts only together with who gave it.
_SUBMITTER = sa.case((evaluations.c.kind == Kind.SUBMISSION, evaluations.c.owner), else_="").label(
    "submitter"
)


class _Entry(NamedTuple):
    id: str
    created_at: float
    submitter: str
    model: str
    complete: bool


class Leaderboard:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def ranking(self, caller: Caller, request: pb.GetLeaderboardRequest) -> pb.GetLeaderboardResponse:
        def read(connection: sa.Connection) -> pb.GetLeaderboardResponse:
            board = _Board(connection, caller, request)
            latest: dict[tuple[str, str], _Entry] = {}
            # A night on which a provider was down does not take a model's rank away.
            for row in sorted(board.entries(), key=lambda row: row.complete):
                latest[row.model, row.submitter] = row
            return pb.GetLeaderboardResponse(
                question_set=described_set(board.view.question_set),
                signature=board.signature,
                signatures=board.signatures,
                standings=_ranked([board.standing(row) for row in latest.values()]),
            )

        return await self._store.read(read)

    async def history(self, caller: Caller, request: pb.GetHistoryRequest) -> pb.GetHistoryResponse:
        def read(connection: sa.Connection) -> pb.GetHistoryResponse:
            board = _Board(connection, caller, request)
            own = [
                row
                for row in board.entries()
                if (row.model, row.submitter) == (request.model, request.submitter)
            ]
            standings = [board.standing(row) for row in own[-_LONGEST_HISTORY:]]
            for standing in standings:
                standing.scores.ClearField("subjects")
            return pb.GetHistoryResponse(signature=board.signature, standings=standings)

        return await self._store.read(read)


class _Board:
    """The published results of one set under one signature."""

    def __init__(
        self,
        connection: sa.Connection,
        caller: Caller,
        request: pb.GetLeaderboardRequest | pb.GetHistoryRequest,
    ) -> None:
        self._connection = connection
        self.view = View(caller, set_named(connection, request.question_set))
        self._published = (
            evaluations.c.set_id == self.view.question_set.id,
            evaluations.c.published,
            evaluations.c.state == State.DONE,
        )
        newest_first = (
            sa.select(evaluations.c.signature)
            .where(*self._published)
            .group_by(evaluations.c.signature)
            .order_by(
                sa.func.max(evaluations.c.created_at).desc(), sa.func.max(evaluations.c.finished_at).desc()
            )
        )
        self.signatures = {self.view.signature(whole): whole for whole in connection.scalars(newest_first)}
        self.signature = request.signature or next(iter(self.signatures), "")
        if self.signature and self.signature not in self.signatures:
            raise NotFoundError(f"{request.question_set} has no published result under that signature")

    def entries(self) -> Sequence[_Entry]:
        """Oldest first, and without their scores."""
        query = (
            sa.select(
                evaluations.c.id,
                evaluations.c.created_at,
                _SUBMITTER,
                model_scores.c.model,
                model_scores.c.complete,
            )
            .join_from(evaluations, model_scores)
            .where(*self._published, evaluations.c.signature == self.signatures.get(self.signature, ""))
        )
        return [_Entry(*row) for row in self._connection.execute(query.order_by(evaluations.c.created_at))]

    def standing(self, entry: _Entry) -> pb.Standing:
        which = (model_scores.c.evaluation_id == entry.id, model_scores.c.model == entry.model)
        scores = self._connection.scalar(sa.select(model_scores.c.scores).where(*which))
        return pb.Standing(
            submitter=entry.submitter,
            evaluation_id=entry.id,
            created_at=timestamp(entry.created_at),
            scores=self.view.scores(scores or b""),
        )


def _ranked(standings: Sequence[pb.Standing]) -> Iterator[pb.Standing]:
    summaries = {str(index): to_summary(each.scores).scores[GSCORE] for index, each in enumerate(standings)}
    for name, place in ranked(summaries).items():
        standing = standings[int(name)]
        standing.rank, standing.tied_with_next = place.rank or 0, place.tied_with_next
        yield standing
