"""gscore.v1.ScoringService."""

import asyncio
from collections.abc import AsyncIterator

from gscore import signature
from gscore.interceptor import Context
from gscore.limits import check_batch
from gscore.records import Item, Scores
from gscore.serving import Service
from gscore.v1 import scoring_pb2 as pb
from gscore.v1 import scoring_pb2_grpc
from gscore_orchestrator.api.scoring import ScoringApi

# Batches of one stream that are read before the oldest has been answered.
_READ_AHEAD = 4


class ScoringServicer(scoring_pb2_grpc.ScoringServiceServicer):
    def __init__(self, api: ScoringApi) -> None:
        self._api = api

    async def Info(
        self, request: pb.ScoringServiceInfoRequest, context: Context
    ) -> pb.ScoringServiceInfoResponse:
        info = await self._api.info(request.types, request)
        return pb.ScoringServiceInfoResponse(
            signature=info.signature, device=info.device, precision=info.precision
        )

    async def Score(
        self, request: pb.ScoringServiceScoreRequest, context: Context
    ) -> pb.ScoringServiceScoreResponse:
        scores = await self._score(request, context, wait=False)
        return pb.ScoringServiceScoreResponse(
            signature=scores.signature, scores=[score.to_proto() for score in scores]
        )

    async def ScoreStream(
        self, request_iterator: AsyncIterator[pb.ScoringServiceScoreStreamRequest], context: Context
    ) -> AsyncIterator[pb.ScoringServiceScoreStreamResponse]:
        started: asyncio.Queue[asyncio.Task[Scores] | None] = asyncio.Queue()
        room = asyncio.Semaphore(_READ_AHEAD)

        async def read() -> None:
            try:
                async for request in request_iterator:
                    started.put_nowait(asyncio.create_task(self._score(request, context, wait=True)))
                    await room.acquire()
            finally:
                started.put_nowait(None)

        reading = asyncio.create_task(read())
        seen = ""
        try:
            while batch := await started.get():
                scores = await batch
                seen = signature.merge(seen, scores.signature)
                yield pb.ScoringServiceScoreStreamResponse(
                    signature=scores.signature, scores=[score.to_proto() for score in scores]
                )
                room.release()
            await reading
        finally:
            unfinished = [reading, *filter(None, (started.get_nowait() for _ in range(started.qsize())))]
            for task in unfinished:
                task.cancel()
            await asyncio.gather(*unfinished, return_exceptions=True)

    async def _score(
        self,
        request: pb.ScoringServiceScoreRequest | pb.ScoringServiceScoreStreamRequest,
        context: Context,
        *,
        wait: bool,
    ) -> Scores:
        check_batch(request.items)
        items = [Item.from_proto(item) for item in request.items]
        return await self._api.score(items, request, timeout=context.time_remaining(), wait=wait)


def scoring_service(api: ScoringApi) -> Service:
    servicer = ScoringServicer(api)
    return Service(
        "gscore.v1.ScoringService",
        lambda server: scoring_pb2_grpc.add_ScoringServiceServicer_to_server(servicer, server),
    )
