"""gscore.v1.EvaluationService."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TypeVar

from gscore.auth import current_caller
from gscore.errors import InvalidInputError
from gscore.interceptor import Context
from gscore.serving import Service
from gscore.v1 import evaluation_pb2 as pb
from gscore.v1 import evaluation_pb2_grpc
from gscore_orchestrator.files.tables import InputFile
from gscore_orchestrator.server.service import EvaluationApi

Upload = TypeVar("Upload", pb.RegisterQuestionSetRequest, pb.SubmitRequest)


class EvaluationServicer(evaluation_pb2_grpc.EvaluationServiceServicer):
    def __init__(self, api: EvaluationApi) -> None:
        self._api = api

    async def RegisterQuestionSet(
        self, request_iterator: AsyncIterator[pb.RegisterQuestionSetRequest], context: Context
    ) -> pb.RegisterQuestionSetResponse:
        current_caller.get().require_admin()
        async with self._received(request_iterator) as (request, file):
            return await self._api.sets.register(current_caller.get(), request, file)

    async def ListQuestionSets(
        self, request: pb.ListQuestionSetsRequest, context: Context
    ) -> pb.ListQuestionSetsResponse:
        return await self._api.sets.list(current_caller.get())

    async def DeleteQuestionSet(
        self, request: pb.DeleteQuestionSetRequest, context: Context
    ) -> pb.DeleteQuestionSetResponse:
        return await self._api.sets.delete(current_caller.get(), request.name)

    async def DownloadQuestions(
        self, request: pb.DownloadQuestionsRequest, context: Context
    ) -> AsyncIterator[pb.DownloadQuestionsResponse]:
        async for data in (await self._api.sets.download(current_caller.get(), request)).pieces:
            yield pb.DownloadQuestionsResponse(data=data)

    async def Submit(
        self, request_iterator: AsyncIterator[pb.SubmitRequest], context: Context
    ) -> pb.SubmitResponse:
        async with self._received(request_iterator) as (request, file):
            return await self._api.intake.submit(current_caller.get(), request, file)

    async def StartRun(self, request: pb.StartRunRequest, context: Context) -> pb.StartRunResponse:
        return await self._api.intake.start_run(current_caller.get(), request)

    async def Rescore(self, request: pb.RescoreRequest, context: Context) -> pb.RescoreResponse:
        return await self._api.rescoring.start(current_caller.get(), request)

    async def GetEvaluation(
        self, request: pb.GetEvaluationRequest, context: Context
    ) -> pb.GetEvaluationResponse:
        return pb.GetEvaluationResponse(
            evaluation=await self._api.tracking.get(current_caller.get(), request.id)
        )

    async def WatchEvaluation(
        self, request: pb.WatchEvaluationRequest, context: Context
    ) -> AsyncIterator[pb.WatchEvaluationResponse]:
        async for evaluation in self._api.tracking.watch(current_caller.get(), request.id):
            yield pb.WatchEvaluationResponse(evaluation=evaluation)

    async def ListEvaluations(
        self, request: pb.ListEvaluationsRequest, context: Context
    ) -> pb.ListEvaluationsResponse:
        return await self._api.tracking.list(current_caller.get(), request)

    async def CancelEvaluation(
        self, request: pb.CancelEvaluationRequest, context: Context
    ) -> pb.CancelEvaluationResponse:
        return await self._api.tracking.cancel(current_caller.get(), request.id)

    async def PublishEvaluation(
        self, request: pb.PublishEvaluationRequest, context: Context
    ) -> pb.PublishEvaluationResponse:
        return await self._api.tracking.publish(current_caller.get(), request)

    async def DeleteEvaluation(
        self, request: pb.DeleteEvaluationRequest, context: Context
    ) -> pb.DeleteEvaluationResponse:
        return await self._api.tracking.delete(current_caller.get(), request.id)

    async def DownloadResult(
        self, request: pb.DownloadResultRequest, context: Context
    ) -> AsyncIterator[pb.DownloadResultResponse]:
        async for data in (await self._api.tracking.download(current_caller.get(), request)).pieces:
            yield pb.DownloadResultResponse(data=data)

    async def GetLeaderboard(
        self, request: pb.GetLeaderboardRequest, context: Context
    ) -> pb.GetLeaderboardResponse:
        return await self._api.leaderboard.ranking(current_caller.get(), request)

    async def GetHistory(self, request: pb.GetHistoryRequest, context: Context) -> pb.GetHistoryResponse:
        return await self._api.history.of(current_caller.get(), request)

    @asynccontextmanager
    async def _received(self, requests: AsyncIterator[Upload]) -> AsyncIterator[tuple[Upload, InputFile]]:
        uploads = self._api.uploads
        async with uploads.workspace(current_caller.get()) as workspace:
            async with uploads.arriving():
                first = await anext(requests, None)
                if first is None:
                    raise InvalidInputError("the call has no request")
                uploads.check_size(first.file.size)
                file = await uploads.save(workspace, first.file.name, _data(first.file.data, requests))
            if (size := file.path.stat().st_size) != first.file.size:
                raise InvalidInputError(f"{size:,} bytes arrived, but file.size is {first.file.size:,}")
            yield first, file


async def _data(first: bytes, rest: AsyncIterator[Upload]) -> AsyncIterator[bytes]:
    yield first
    async for request in rest:
        yield request.file.data


def evaluation_service(api: EvaluationApi) -> Service:
    servicer = EvaluationServicer(api)
    return Service(
        "gscore.v1.EvaluationService",
        lambda server: evaluation_pb2_grpc.add_EvaluationServiceServicer_to_server(servicer, server),
    )
