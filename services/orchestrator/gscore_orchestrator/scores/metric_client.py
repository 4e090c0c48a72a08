"""Calls the three metric services."""

import asyncio
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import grpc
from google.protobuf.message import Message

from gscore import channels, signature
from gscore.batching import batches
from gscore.calls import map_concurrently, retrying, typed_errors
from gscore.errors import GscoreError, OverloadedError, PermissionDeniedError, UnauthenticatedError
from gscore.records import Item, ScorerInfo
from gscore.v1 import embedding_pb2, mathparse_pb2, ngram_pb2
from gscore.v1.embedding_pb2_grpc import EmbeddingServiceStub
from gscore.v1.mathparse_pb2_grpc import MathparseServiceStub
from gscore.v1.ngram_pb2_grpc import NgramServiceStub
from gscore_orchestrator.records import QuestionType
from gscore_orchestrator.scores.local_services import LocalServices
from gscore_orchestrator.scores.scorer import Batch, ScoringOptions
from gscore_orchestrator.settings import MetricService, ScoringSettings, WindowAggregation

Reply = TypeVar(
    "Reply",
    embedding_pb2.EmbeddingServiceSimilarityResponse,
    ngram_pb2.NgramServiceScoreResponse,
    mathparse_pb2.MathparseServiceJudgeResponse,
)

_BATCH_PAIRS = 128
_BATCHES_AT_ONCE = 4
_AGGREGATIONS = {
    WindowAggregation.MEAN: embedding_pb2.WINDOW_AGGREGATION_MEAN,
    WindowAggregation.CONCAT: embedding_pb2.WINDOW_AGGREGATION_CONCAT,
}
_STUBS = {
    MetricService.EMBEDDING: EmbeddingServiceStub,
    MetricService.NGRAM: NgramServiceStub,
    MetricService.MATHPARSE: MathparseServiceStub,
}


class MetricClient:
    """Uses a service's address from the settings if it has one, and starts it on this machine if not."""

    def __init__(self, settings: ScoringSettings) -> None:
        self._settings = settings
        self.local = LocalServices(settings)
        self._channels: dict[str, grpc.aio.Channel] = {}
        self._stubs: dict[MetricService, Any] = {}
        self._metadata = channels.bearer(settings.service_token.get_secret_value())

    async def info(self, service: MetricService) -> ScorerInfo:
        match service:
            case MetricService.EMBEDDING:
                model = await self._call(service, "Info", embedding_pb2.EmbeddingServiceInfoRequest())
                return ScorerInfo(model.signature, model.device, model.precision)
            case MetricService.NGRAM:
                return ScorerInfo((await self.ngram_info()).signature)
            case MetricService.MATHPARSE:
                judge = await self._call(service, "Info", mathparse_pb2.MathparseServiceInfoRequest())
                return ScorerInfo(judge.signature)

    async def ngram_info(self) -> ngram_pb2.NgramServiceInfoResponse:
        request = ngram_pb2.NgramServiceInfoRequest()
        info: ngram_pb2.NgramServiceInfoResponse = await self._call(MetricService.NGRAM, "Info", request)
        return info

    async def similarities(
        self, items: Sequence[Item], options: ScoringOptions
    ) -> embedding_pb2.EmbeddingServiceSimilarityResponse:
        pairs = [embedding_pb2.EmbeddingPair(answer=item.answer, reference=item.reference) for item in items]
        request = partial(
            embedding_pb2.EmbeddingServiceSimilarityRequest,
            aggregation=_AGGREGATIONS[options.window_aggregation],
            cache_scope=options.cache_scope,
        )
        whole = embedding_pb2.EmbeddingServiceSimilarityResponse()
        return await self._in_batches(MetricService.EMBEDDING, "Similarity", request, pairs, options, whole)

    async def text_ngrams(self, batch: Batch) -> ngram_pb2.NgramServiceScoreResponse:
        pairs = [
            ngram_pb2.NgramPair(answer=item.answer, reference=item.reference, question=item.question)
            for item in batch.texts
        ]
        return await self.ngrams(pairs, batch.options)

    async def ngrams(
        self, pairs: Sequence[ngram_pb2.NgramPair], options: ScoringOptions
    ) -> ngram_pb2.NgramServiceScoreResponse:
        request = partial(ngram_pb2.NgramServiceScoreRequest, cache_scope=options.cache_scope)
        whole = ngram_pb2.NgramServiceScoreResponse()
        return await self._in_batches(MetricService.NGRAM, "Score", request, pairs, options, whole)

    async def verdicts(
        self, items: Sequence[Item], options: ScoringOptions
    ) -> mathparse_pb2.MathparseServiceJudgeResponse:
        pairs = [
            mathparse_pb2.SolutionPair(
                bare_number=item.type == QuestionType.ARITHMETIC,
                question=item.question,
                prompt=item.prompt,
                reference=item.reference,
                final_answer=item.final_answer,
                answer=item.answer,
            )
            for item in items
        ]
        request, whole = (
            mathparse_pb2.MathparseServiceJudgeRequest,
            mathparse_pb2.MathparseServiceJudgeResponse(),
        )
        return await self._in_batches(MetricService.MATHPARSE, "Judge", request, pairs, options, whole)

    async def close(self) -> None:
        for channel in self._channels.values():
            await channel.close()
        await self.local.close()

    async def _in_batches(
        self,
        service: MetricService,
        method: str,
        request: Callable[..., Message],
        pairs: Sequence[Message],
        options: ScoringOptions,
        whole: Reply,
    ) -> Reply:
        """Joins the replies in `whole`."""

        async def send(batch: list[Message]) -> Any:
            return await self._call(service, method, request(pairs=batch), options.deadline)

        cut = list(batches(pairs, lambda pair: pair.ByteSize(), _BATCH_PAIRS))
        for reply in await map_concurrently(send, cut, min(len(cut), _BATCHES_AT_ONCE)):
            signature.merge(whole.signature, reply.signature)
            whole.MergeFrom(reply)
        return whole

    async def _stub(self, service: MetricService) -> Any:
        remote = self._settings.address_of(service)
        address = remote or await self.local.start(service)
        if service not in self._stubs:
            tls = channels.credentials(self._settings.tls, self._settings.tls_ca) if remote else None
            self._channels[service] = channels.async_channel(address, tls)
            self._stubs[service] = _STUBS[service](self._channels[service])
        return self._stubs[service]

    async def _call(
        self, service: MetricService, method: str, request: Message, deadline: float | None = None
    ) -> Any:
        call = getattr(await self._stub(service), method)

        async def attempt() -> Any:
            timeout = None if deadline is None else max(0.0, deadline - asyncio.get_running_loop().time())
            with typed_errors(f"the {service} service"):
                return await call(request, metadata=self._metadata, timeout=timeout)

        try:
            # A full queue drains, so only the caller's deadline ends the wait.
            return await retrying(attempt, (OverloadedError,), math.inf)
        except (UnauthenticatedError, PermissionDeniedError):
            # Passed on as it is, this would tell API callers that their own token is wrong.
            raise GscoreError(f"the {service} service did not accept GSCORE_SERVICE_TOKEN") from None
