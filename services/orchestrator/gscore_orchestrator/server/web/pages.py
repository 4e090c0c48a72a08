"""The leaderboard, a model's history, the upload form and an evaluation's own page."""

import secrets
from collections.abc import Mapping

from fastapi import APIRouter, Request, Response

from gscore.auth import current_caller
from gscore.errors import InvalidInputError, OverloadedError
from gscore.status import status_of
from gscore.v1 import evaluation_pb2 as pb
from gscore_orchestrator.server.api.http.bodies import as_message, read_fields, read_upload
from gscore_orchestrator.server.evaluations.tracking import PAGE_SIZE
from gscore_orchestrator.server.leaderboard.summaries import (
    evaluation_standings,
    label,
    leaderboard_standings,
    to_summary,
)
from gscore_orchestrator.server.service import EvaluationApi
from gscore_orchestrator.server.storage.rows import UNFINISHED
from gscore_orchestrator.server.web.rendering import go_to, link, moment, render


def page_routes(api: EvaluationApi) -> APIRouter:
    router = APIRouter()
    for routes in (_leaderboard_routes, _upload_routes, _evaluation_routes):
        routes(router, api)
    return router


def _leaderboard_routes(router: APIRouter, api: EvaluationApi) -> None:
    @router.get("/")
    async def question_sets(request: Request) -> Response:
        return render(request, "sets.html", sets=(await api.sets.list(current_caller.get())).question_sets)

    @router.get("/sets/{name}")
    async def leaderboard(request: Request, name: str, signature: str = "") -> Response:
        asked = pb.GetLeaderboardRequest(question_set=name, signature=signature)
        board = await api.leaderboard.ranking(current_caller.get(), asked)
        histories = {
            label(each.submitter, each.scores.model): link(
                f"/sets/{name}/history",
                model=each.scores.model,
                submitter=each.submitter,
                signature=board.signature,
            )
            for each in board.standings
        }
        return render(
            request,
            "leaderboard.html",
            board=board,
            standings=leaderboard_standings(board),
            histories=histories,
        )

    @router.get("/sets/{name}/history")
    async def history(
        request: Request, name: str, model: str = "", submitter: str = "", signature: str = ""
    ) -> Response:
        asked = pb.GetHistoryRequest(question_set=name, model=model, submitter=submitter, signature=signature)
        found = await api.leaderboard.history(current_caller.get(), asked)
        entries = [(each, to_summary(each.scores)) for each in found.standings]
        return render(
            request,
            "history.html",
            set_name=name,
            model=label(submitter, model),
            signature=found.signature,
            entries=entries,
            # The zeros of an incomplete result say nothing about the model.
            points=[
                (moment(each.created_at), summary.scores["gscore"])
                for each, summary in entries
                if summary.complete
            ],
        )


def _upload_routes(router: APIRouter, api: EvaluationApi) -> None:
    async def form_page(
        request: Request, given: Mapping[str, str], error: str = "", status: int = 200
    ) -> Response:
        return render(
            request,
            "upload.html",
            status,
            sets=[
                each for each in (await api.sets.list(current_caller.get())).question_sets if each.references
            ],
            given=given,
            problems=error.split("\n  ") if error else [],
            form_id=secrets.token_hex(8),
            megabytes=api.uploads.max_bytes >> 20,
        )

    @router.get("/upload")
    async def upload_form(request: Request) -> Response:
        return await form_page(request, request.query_params)

    @router.post("/upload")
    async def upload(request: Request) -> Response:
        form: dict[str, str] = {}
        try:
            async with read_upload(request, api.uploads) as (form, file):
                asked = as_message(pb.SubmitRequest, form)
                if asked.retry_key:
                    # A double click is one submission; going back and sending something else is another.
                    asked.retry_key += f"{file.name} {file.path.stat().st_size} {asked.model} {asked.publish}"
                accepted = await api.intake.submit(current_caller.get(), asked, file)
        except (InvalidInputError, OverloadedError) as error:
            return await form_page(request, form, str(error), status_of(error).http)
        return go_to(link(f"/evaluations/{accepted.evaluation.id}"))


def _evaluation_routes(router: APIRouter, api: EvaluationApi) -> None:
    @router.get("/evaluations")
    async def evaluations(request: Request) -> Response:
        asked = as_message(pb.ListEvaluationsRequest, {"offset": request.query_params.get("offset")})
        listed = (await api.tracking.list(current_caller.get(), asked)).evaluations
        older = (
            link("/evaluations", offset=str(asked.offset + PAGE_SIZE)) if len(listed) == PAGE_SIZE else None
        )
        return render(request, "evaluations.html", evaluations=listed, older=older)

    @router.get("/evaluations/{evaluation_id}")
    async def evaluation(request: Request, evaluation_id: str) -> Response:
        found = await api.tracking.get(current_caller.get(), evaluation_id)
        return render(
            request,
            "evaluation.html",
            evaluation=found,
            unfinished=found.state in UNFINISHED,
            standings=evaluation_standings(found),
        )

    @router.post("/evaluations/{evaluation_id}/cancel")
    async def cancel(evaluation_id: str) -> Response:
        await api.tracking.cancel(current_caller.get(), evaluation_id)
        return go_to(link(f"/evaluations/{evaluation_id}"))

    @router.post("/evaluations/{evaluation_id}/publish")
    async def publish(request: Request, evaluation_id: str) -> Response:
        asked = as_message(pb.PublishEvaluationRequest, await read_fields(request), id=evaluation_id)
        await api.tracking.publish(current_caller.get(), asked)
        return go_to(link(f"/evaluations/{evaluation_id}"))

    @router.post("/evaluations/{evaluation_id}/delete")
    async def delete(evaluation_id: str) -> Response:
        await api.tracking.delete(current_caller.get(), evaluation_id)
        return go_to("/evaluations")
