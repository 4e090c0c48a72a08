"""Question sets, evaluations and the leaderboard under /v1."""

from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from google.protobuf.message import Message
from starlette.responses import StreamingResponse

from gscore.auth import current_caller
from gscore.v1 import evaluation_pb2 as pb
from gscore_orchestrator.server.api.http.bodies import P, as_message, read_json, read_upload
from gscore_orchestrator.server.api.http.messages import documented, reply
from gscore_orchestrator.server.service import EvaluationApi
from gscore_orchestrator.server.storage.folders import Download
from gscore_orchestrator.server.threads import in_view_thread

_SET = ["question_set"]
_SMALL_REPLY_BYTES = 20_000


def question_set_routes(api: EvaluationApi) -> APIRouter:
    router = APIRouter(prefix="/v1/sets", tags=["question sets"])

    @router.get("", openapi_extra=documented(pb.ListQuestionSetsResponse))
    async def list_question_sets() -> Response:
        """Lists every set, newest first."""
        return await _reply(await api.sets.list(current_caller.get()))

    @router.post(
        "", openapi_extra=documented(pb.RegisterQuestionSetResponse, body=pb.RegisterQuestionSetRequest)
    )
    async def register_question_set(request: Request) -> Response:
        """Admins only. The set is hidden unless `open` is true."""
        current_caller.get().require_admin()
        async with read_upload(request, api.uploads) as (fields, file):
            asked = _asked(pb.RegisterQuestionSetRequest, request, fields)
            return await _reply(await api.sets.register(current_caller.get(), asked, file))

    @router.delete("/{name}", openapi_extra=documented(pb.DeleteQuestionSetResponse, in_path=["name"]))
    async def delete_question_set(request: Request) -> Response:
        """Admins only. Deletes the set with all its evaluations."""
        return await _reply(await api.sets.delete(current_caller.get(), request.path_params["name"]))

    @router.get(
        "/{name}/questions",
        openapi_extra=documented(None, query=pb.DownloadQuestionsRequest, in_path=["name"]),
    )
    async def download_questions(request: Request) -> Response:
        """The questions as CSV or XLSX, or with `references` the registered file."""
        return _attachment(
            await api.sets.download(current_caller.get(), _asked(pb.DownloadQuestionsRequest, request))
        )

    @router.post(
        "/{question_set}/submissions",
        openapi_extra=documented(pb.SubmitResponse, body=pb.SubmitRequest, in_path=_SET),
    )
    async def submit(request: Request) -> Response:
        """Checks a file of answers and stores it to be scored."""
        async with read_upload(request, api.uploads) as (fields, file):
            asked = _asked(pb.SubmitRequest, request, _with_retry_key(request, fields))
            return await _reply(await api.intake.submit(current_caller.get(), asked, file))

    @router.post(
        "/{question_set}/runs",
        openapi_extra=documented(pb.StartRunResponse, body=pb.StartRunRequest, in_path=_SET),
    )
    async def start_run(request: Request) -> Response:
        """Admins only. Has models from the server's configuration asked and scored."""
        current_caller.get().require_admin()
        asked = _asked(pb.StartRunRequest, request, _with_retry_key(request, await read_json(request)))
        return await _reply(await api.intake.start_run(current_caller.get(), asked))

    @router.post("/{question_set}/rescore", openapi_extra=documented(pb.RescoreResponse, in_path=_SET))
    async def rescore_question_set(request: Request) -> Response:
        """Admins only. Scores the set's stored answers again as the server scores now."""
        return await _reply(
            await api.rescoring.start(current_caller.get(), _asked(pb.RescoreRequest, request))
        )

    @router.get(
        "/{question_set}/leaderboard",
        openapi_extra=documented(pb.GetLeaderboardResponse, query=pb.GetLeaderboardRequest, in_path=_SET),
    )
    async def get_leaderboard(request: Request) -> Response:
        """Ranks the latest published result of each model and submitter."""
        return await _reply(
            await api.leaderboard.ranking(current_caller.get(), _asked(pb.GetLeaderboardRequest, request))
        )

    @router.get(
        "/{question_set}/history",
        openapi_extra=documented(pb.GetHistoryResponse, query=pb.GetHistoryRequest, in_path=_SET),
    )
    async def get_history(request: Request) -> Response:
        """One model's results over time, each with its change and the gate's verdict."""
        return await _reply(await api.history.of(current_caller.get(), _asked(pb.GetHistoryRequest, request)))

    return router


def evaluation_routes(api: EvaluationApi) -> APIRouter:
    router = APIRouter(prefix="/v1/evaluations", tags=["evaluations"])

    @router.get("", openapi_extra=documented(pb.ListEvaluationsResponse, query=pb.ListEvaluationsRequest))
    async def list_evaluations(request: Request) -> Response:
        """The caller's own evaluations, or everyone's for an admin."""
        return await _reply(
            await api.tracking.list(current_caller.get(), _asked(pb.ListEvaluationsRequest, request))
        )

    @router.get("/{id}", openapi_extra=documented(pb.GetEvaluationResponse, in_path=["id"]))
    async def get_evaluation(request: Request) -> Response:
        """An evaluation's state and, once it is done, its scores."""
        evaluation = await api.tracking.get(current_caller.get(), request.path_params["id"])
        return await _reply(pb.GetEvaluationResponse(evaluation=evaluation))

    @router.delete("/{id}", openapi_extra=documented(pb.DeleteEvaluationResponse, in_path=["id"]))
    async def delete_evaluation(request: Request) -> Response:
        """For its owner or an admin. Deletes it with its answers, files and rescorings."""
        return await _reply(await api.tracking.delete(current_caller.get(), request.path_params["id"]))

    @router.post("/{id}/cancel", openapi_extra=documented(pb.CancelEvaluationResponse, in_path=["id"]))
    async def cancel_evaluation(request: Request) -> Response:
        """For its owner or an admin."""
        return await _reply(await api.tracking.cancel(current_caller.get(), request.path_params["id"]))

    @router.post(
        "/{id}/publish",
        openapi_extra=documented(
            pb.PublishEvaluationResponse, body=pb.PublishEvaluationRequest, in_path=["id"]
        ),
    )
    async def publish_evaluation(request: Request) -> Response:
        """For its owner or an admin. Puts the result on the leaderboard, or takes it off."""
        asked = _asked(pb.PublishEvaluationRequest, request, await read_json(request))
        return await _reply(await api.tracking.publish(current_caller.get(), asked))

    @router.post("/{id}/rescore", openapi_extra=documented(pb.RescoreResponse, in_path=["id"]))
    async def rescore_evaluation(request: Request) -> Response:
        """Admins only. Scores its stored answers again as the server scores now."""
        return await _reply(
            await api.rescoring.start(current_caller.get(), _asked(pb.RescoreRequest, request))
        )

    @router.get("/{id}/files/{name}", openapi_extra=documented(None, in_path=["id", "name"]))
    async def download_result(request: Request) -> Response:
        """One of the files that the evaluation lists."""
        return _attachment(
            await api.tracking.download(current_caller.get(), _asked(pb.DownloadResultRequest, request))
        )

    return router


async def _reply(message: Message) -> Response:
    """A leaderboard's JSON takes long enough to hold up other requests."""
    if message.ByteSize() < _SMALL_REPLY_BYTES:
        return reply(message)
    return await in_view_thread(partial(reply, message))


def _asked(kind: type[P], request: Request, body: Mapping[str, Any] | None = None) -> P:
    return as_message(kind, {**request.query_params, **(body or {})}, **request.path_params)


def _with_retry_key(request: Request, body: Mapping[str, Any]) -> dict[str, Any]:
    return {"retry_key": request.headers.get("idempotency-key", ""), **body}


def _attachment(download: Download) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(download.name, safe='')}"
    return StreamingResponse(
        download.pieces, media_type="application/octet-stream", headers={"content-disposition": disposition}
    )
