"""Follows, cancels and publishes evaluations, and hands out their results."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable

import sqlalchemy as sa

from gscore.auth import Caller
from gscore.errors import ConflictError, NotFoundError, PermissionDeniedError, UnavailableError
from gscore.v1 import evaluation_pb2 as pb
from gscore_orchestrator.problems import quoted
from gscore_orchestrator.server.sets.disclosure import View
from gscore_orchestrator.server.sets.quota import DAY
from gscore_orchestrator.server.storage.folders import Download, input_folder, result_folder
from gscore_orchestrator.server.storage.rows import (
    ORIGIN,
    UNFINISHED,
    State,
    StoredEvaluation,
    StoredSet,
    evaluation_with_set,
    finish,
    no_evaluation,
    set_named,
)
from gscore_orchestrator.server.storage.tables import evaluations, model_scores, question_sets
from gscore_orchestrator.store.database import Store
from gscore_orchestrator.store.replies import ReplyStore

PAGE_SIZE = 100
_WATCH_SECONDS = 0.5


class Tracking:
    def __init__(self, store: Store, on_cancelled: Callable[[str], Awaitable[None]]) -> None:
        self._store = store
        self._on_cancelled = on_cancelled
        self._stopping = False

    async def get(self, caller: Caller, evaluation_id: str) -> pb.Evaluation:
        return await self._store.read(
            lambda connection: described_evaluation(connection, caller, evaluation_id)
        )

    async def watch(self, caller: Caller, evaluation_id: str) -> AsyncIterator[pb.Evaluation]:
        """Polls the store, since the work may be done by another process."""
        last = None
        while not self._stopping:
            evaluation = await self.get(caller, evaluation_id)
            if evaluation != last:
                yield evaluation
            if evaluation.state not in UNFINISHED:
                return
            last = evaluation
            await asyncio.sleep(_WATCH_SECONDS)
        raise UnavailableError("the server is stopping; watch again")

    def end_watches(self) -> None:
        self._stopping = True

    async def list(self, caller: Caller, request: pb.ListEvaluationsRequest) -> pb.ListEvaluationsResponse:
        def page(connection: sa.Connection) -> pb.ListEvaluationsResponse:
            query = sa.select(evaluations).order_by(evaluations.c.created_at.desc(), evaluations.c.id)
            query = query.where(evaluations.c.state != State.DELETED)
            if not caller.admin:
                query = query.where(evaluations.c.owner == caller.id)
            if request.question_set:
                query = query.where(evaluations.c.set_id == set_named(connection, request.question_set).id)
            rows = connection.execute(query.limit(PAGE_SIZE).offset(min(request.offset, 2**31 - 1))).all()
            sets = {
                row["id"]: StoredSet(**row) for row in connection.execute(question_sets.select()).mappings()
            }
            scores = defaultdict(list)
            of_page = sa.select(model_scores).where(
                model_scores.c.evaluation_id.in_([row.id for row in rows])
            )
            for each in connection.execute(of_page):
                scores[each.evaluation_id].append(each.scores)
            return pb.ListEvaluationsResponse(
                evaluations=(
                    View(caller, sets[row.set_id]).evaluation(
                        StoredEvaluation.of(row), scores[row.id], brief=True
                    )
                    for row in rows
                    if row.set_id in sets
                )
            )

        return await self._store.read(page)

    async def cancel(self, caller: Caller, evaluation_id: str) -> pb.CancelEvaluationResponse:
        def cancel(connection: sa.Connection) -> pb.Evaluation:
            _require_control(connection, caller, evaluation_id)
            finish(connection, evaluations.c.id == evaluation_id, State.CANCELLED)
            return described_evaluation(connection, caller, evaluation_id)

        evaluation = await self._store.write(cancel)
        if evaluation.state == State.CANCELLED:
            await self._on_cancelled(evaluation_id)
        return pb.CancelEvaluationResponse(evaluation=evaluation)

    async def publish(
        self, caller: Caller, request: pb.PublishEvaluationRequest
    ) -> pb.PublishEvaluationResponse:
        def publish(connection: sa.Connection) -> pb.Evaluation:
            stored = _require_control(connection, caller, request.id)
            update = evaluations.update().where(ORIGIN.in_([stored.origin]))
            connection.execute(update.values(published=request.published))
            return described_evaluation(connection, caller, request.id)

        return pb.PublishEvaluationResponse(evaluation=await self._store.write(publish))

    async def delete(self, caller: Caller, evaluation_id: str) -> pb.DeleteEvaluationResponse:
        def delete(connection: sa.Connection) -> None:
            stored = _require_control(connection, caller, evaluation_id)
            # Under the set's lock, no rescoring can start meanwhile.
            connection.execute(sa.select(question_sets).filter_by(id=stored.set_id).with_for_update())
            which = (evaluations.c.id == stored.id) | (evaluations.c.rescored_from == stored.id)
            doomed = connection.execute(sa.select(evaluations.c.id, evaluations.c.state).where(which)).all()
            if any(each.state in UNFINISHED for each in doomed):
                raise ConflictError("the evaluation, or a rescoring of it, is unfinished; cancel it first")
            for each in doomed:
                input_folder(stored.set_id, each.id).delete(connection)
                result_folder(stored.set_id, each.id).delete(connection)
                connection.execute(model_scores.delete().filter_by(evaluation_id=each.id))
            # The row stays for a day, nameless, or deleting would give back the quota.
            blank = {"models": [""] * len(stored.models), "retry_key": None, "error": "", "signature": ""}
            connection.execute(evaluations.update().where(which).values(state=State.DELETED, **blank))
            expired = evaluations.delete().where(evaluations.c.created_at < time.time() - DAY)
            connection.execute(expired.filter_by(state=State.DELETED))

        await self._store.write(delete)
        await ReplyStore(self._store, evaluation_id).forget()
        return pb.DeleteEvaluationResponse()

    async def download(self, caller: Caller, request: pb.DownloadResultRequest) -> Download:
        def find(connection: sa.Connection) -> Download:
            stored, view = _visible(connection, caller, request.id)
            if not view.sees_files(stored):
                raise PermissionDeniedError("result files are for admins and, on an open set, the submitter")
            if stored.state != State.DONE:
                raise ConflictError(f"the evaluation is {stored.state}, so it has no results")
            folder = result_folder(stored.set_id, stored.id)
            if request.name not in folder.names(connection):
                raise NotFoundError(f"the evaluation has no file {quoted(request.name)}")
            return Download(request.name, folder.read(self._store, request.name))

        return await self._store.read(find)


def described_evaluation(connection: sa.Connection, caller: Caller, evaluation_id: str) -> pb.Evaluation:
    stored, view = _visible(connection, caller, evaluation_id)
    if stored.state != State.DONE:
        return view.evaluation(stored)
    query = sa.select(model_scores.c.model, model_scores.c.scores).where(
        model_scores.c.evaluation_id == stored.id
    )
    scores = {row.model: row.scores for row in connection.execute(query)}
    files = result_folder(stored.set_id, stored.id).names(connection)
    return view.evaluation(stored, [scores[model] for model in stored.models if model in scores], files)


def _visible(connection: sa.Connection, caller: Caller, evaluation_id: str) -> tuple[StoredEvaluation, View]:
    stored, stored_set = evaluation_with_set(connection, evaluation_id)
    view = View(caller, stored_set)
    if not view.sees(stored):
        raise no_evaluation(evaluation_id)
    return stored, view


def _require_control(connection: sa.Connection, caller: Caller, evaluation_id: str) -> StoredEvaluation:
    stored, view = _visible(connection, caller, evaluation_id)
    if not view.controls(stored):
        raise PermissionDeniedError("only its owner or an admin may change an evaluation")
    return stored
