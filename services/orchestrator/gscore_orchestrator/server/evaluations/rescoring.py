"""Has stored answers scored again. Each rescoring is a new evaluation, so the earlier scores stay."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from gscore.auth import Caller
from gscore.errors import ConflictError, InvalidInputError
from gscore.v1 import evaluation_pb2 as pb
from gscore_orchestrator.scores.marking import describe_marking
from gscore_orchestrator.scores.panel import Panel
from gscore_orchestrator.server.sets.disclosure import View
from gscore_orchestrator.server.sets.registry import stored_questions
from gscore_orchestrator.server.storage.rows import (
    ORIGIN,
    UNFINISHED,
    State,
    StoredEvaluation,
    StoredSet,
    evaluation_with_set,
    set_named,
)
from gscore_orchestrator.server.storage.scores import parsed_scores
from gscore_orchestrator.server.storage.tables import evaluations, model_scores
from gscore_orchestrator.store.database import Store


@dataclass(frozen=True)
class Rescoring:
    store: Store
    panel: Panel
    on_accepted: Callable[[], None]

    async def start(self, caller: Caller, request: pb.RescoreRequest) -> pb.RescoreResponse:
        """Harmless to repeat: it skips what is being rescored or has the present signatures."""
        caller.require_admin()
        stored_set, chosen = await self.store.read(lambda connection: _chosen(connection, request))
        present = await describe_marking(self.panel, await stored_questions(self.store, stored_set.id))

        def accept(connection: sa.Connection) -> list[StoredEvaluation]:
            set_named(connection, stored_set.name, lock=True)
            query = sa.select(evaluations).where(chosen).order_by(evaluations.c.created_at)
            rows = list(map(StoredEvaluation.of, connection.execute(query)))
            under_way = [each for each in rows if each.rescored_from and each.state in UNFINISHED]
            settled = {each.origin for each in under_way}
            settled |= {
                each.origin
                for each in rows
                if each.signature == present.signature and _has_all(connection, each, present.signatures)
            }
            for each in rows:
                if each.state == State.DONE and not each.rescored_from and each.id not in settled:
                    under_way.append(self._rescoring_of(each))
                    connection.execute(evaluations.insert().values(asdict(under_way[-1])))
            return under_way

        accepted = await self.store.write(accept)
        self.on_accepted()
        return pb.RescoreResponse(evaluations=map(View(caller, stored_set).evaluation, accepted))

    def _rescoring_of(self, first: StoredEvaluation) -> StoredEvaluation:
        return StoredEvaluation(
            rescored_from=first.id,
            set_id=first.set_id,
            kind=first.kind,
            owner=first.owner,
            created_at=first.created_at,
            published=first.published,
            models=first.models,
            total=first.total,
            retry_key=None,
            fingerprint="",
            window_aggregation=self.panel.options.window_aggregation,
            math_match=self.panel.options.math_match,
        )


def _has_all(connection: sa.Connection, stored: StoredEvaluation, signatures: Mapping[str, str]) -> bool:
    """Whether every score is there under these signatures, with no answer left unmarked."""
    models = connection.scalars(sa.select(model_scores.c.scores).filter_by(evaluation_id=stored.id))
    return all(
        name in scores and scores[name].signature == signature and not scores[name].not_marked
        for scores in (parsed_scores(each).scores for each in models.all())
        for name, signature in signatures.items()
    )


def _chosen(
    connection: sa.Connection, request: pb.RescoreRequest
) -> tuple[StoredSet, sa.ColumnElement[bool]]:
    if bool(request.id) == bool(request.question_set):
        raise InvalidInputError("name either a question set or one evaluation's id")
    if request.question_set:
        stored_set = set_named(connection, request.question_set)
        return stored_set, evaluations.c.set_id == stored_set.id
    stored, stored_set = evaluation_with_set(connection, request.id)
    if stored.state != State.DONE and not stored.rescored_from:
        raise ConflictError(f"the evaluation is {stored.state}, so it has no result to score again")
    return stored_set, ORIGIN.in_([stored.origin])
