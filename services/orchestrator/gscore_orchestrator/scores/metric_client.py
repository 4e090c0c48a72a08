"""Calls the three metric services."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import grpc
from google.protobuf.message import Message

from gscore import channels, signature
from gscore.batching import batches
from gscore.calls import map_concurrently, retrying, typed_errors
from gscore.errors import GscoreError, OverloadedError, PermissionDeniedError, UnauthenticatedError
from gscore.records import ScorerInfo
from gscore.v1 import embedding_pb2, mathparse_pb2, ngram_pb2
from gscore.v1.embedding_pb2_grpc import EmbeddingServiceStub
from gscore.v1.mathparse_pb2_grpc import MathparseServiceStub
from gscore.v1.ngram_pb2_grpc import NgramServiceStub
from gscore_orchestrator.settings import MetricService, ScoringSettings, WindowAggregation

R = TypeVar("R")
Pair = TypeVar("Pair", bound=Message)

StartLocally = Callable[[MetricService], Awaitable[str]]
"""Makes sure that a service runs on this machine, and returns its address."""

_BATCH_PAIRS = 128
_BATCHES_AT_ONCE = 4
_AGGREGATIONS = {
    WindowAggregation.MEAN: embedding_pb2.WINDOW_AGGREGATION_MEAN,
    WindowAggregation.CONCAT: embedding_pb2.WINDOW_AGGREGATION_CONCAT,
}


class Signed(NamedTuple, Generic[R]):
    signature: str
    values: list[R]


class MetricClient:
    """Uses a service's address from the settings if it has one, and `start_locally` if not.

    A `deadline` is a time on the event loop's clock.
    """

    def __init__(self, settings: ScoringSettings, start_locally: StartLocally) -> None:
        self._settings = settings
        self.start_locally = start_locally
        self._channels: dict[str, grpc.aio.Channel] = {}
        self._metadata = channels.bearer(settings.service_token.get_secret_value())

    async def info(self, service: MetricService) -> ScorerInfo:
        channel = await self._channel(service)
        match service:
            case MetricService.EMBEDDING:
                request = embedding_pb2.EmbeddingServiceInfoRequest()
                model = await self._call(service, EmbeddingServiceStub(channel).Info, request)
                return ScorerInfo(model.signature, model.device, model.precision)
            case MetricService.NGRAM:
                words = await self._call(
                    service, NgramServiceStub(channel).Info, ngram_pb2.NgramServiceInfoRequest()
                )
                return ScorerInfo(words.signature)
            case MetricService.MATHPARSE:
                method = MathparseServiceStub(channel).Info
                judge = await self._call(service, method, mathparse_pb2.MathparseServiceInfoRequest())
                return ScorerInfo(judge.signature)

    async def similarities(
        self,
        pairs: Sequence[embedding_pb2.EmbeddingPair],
        aggregation: WindowAggregation,
        deadline: float | None,
        cache_scope: str = "",
    ) -> Signed[float]:
        async def send(batch: list[embedding_pb2.EmbeddingPair]) -> Signed[float]:
            stub = EmbeddingServiceStub(await self._channel(MetricService.EMBEDDING))
            request = embedding_pb2.EmbeddingServiceSimilarityRequest(
                pairs=batch, aggregation=_AGGREGATIONS[aggregation], cache_scope=cache_scope
            )
            reply = await self._call(MetricService.EMBEDDING, stub.Similarity, request, deadline)
            return Signed(reply.signature, list(reply.similarities))

        return await _in_batches(send, pairs)

    async def ngrams(
        self, pairs: Sequence[ngram_pb2.NgramPair], deadline: float | None
    ) -> Signed[ngram_pb2.NgramScores]:
        async def send(batch: list[ngram_pb2.NgramPair]) -> Signed[ngram_pb2.NgramScores]:
            stub = NgramServiceStub(await self._channel(MetricService.NGRAM))
            request = ngram_pb2.NgramServiceScoreRequest(pairs=batch)
            reply = await self._call(MetricService.NGRAM, stub.Score, request, deadline)
            return Signed(reply.signature, list(reply.scores))

        return await _in_batches(send, pairs)

    async def verdicts(
        self, pairs: Sequence[mathparse_pb2.SolutionPair], deadline: float | None
    ) -> Signed[mathparse_pb2.Verdict]:
        async def send(batch: list[mathparse_pb2.SolutionPair]) -> Signed[mathparse_pb2.Verdict]:
            stub = MathparseServiceStub(await self._channel(MetricService.MATHPARSE))
            request = mathparse_pb2.MathparseServiceJudgeRequest(pairs=batch)
            reply = await self._call(MetricService.MATHPARSE, stub.Judge, request, deadline)
            return Signed(reply.signature, list(reply.verdicts))

        return await _in_batches(send, pairs)

    async def close(self) -> None:
        for channel in self._channels.values():
            await channel.close()

    async def _channel(self, service: MetricService) -> grpc.aio.Channel:
        remote = self._settings.address_of(service)
        address = remote or await self.start_locally(service)
        if address not in self._channels:
            tls = channels.credentials(self._settings.tls, self._settings.tls_ca) if remote else None
            self._channels[address] = channels.async_channel(address, tls)
        return self._channels[address]

    async def _call(
        self,
        service: MetricService,
        method: "grpc.aio.UnaryUnaryMultiCallable[Any, R]",
        request: Message,
        deadline: float | None = None,
    ) -> R:
        async def attempt() -> R:
            timeout = None if deadline is None else max(0.0, deadline - asyncio.get_running_loop().time())
            with typed_errors(f"the {service} service"):
                return await method(request, metadata=self._metadata, timeout=timeout)

        try:
            # A full queue drains, so only the caller's deadline ends the wait.
            return await retrying(attempt, (OverloadedError,), math.inf)
        except (UnauthenticatedError, PermissionDeniedError):
            # Passed on as it is, this would tell API callers that their own token is wrong.
            raise GscoreError(f"the {service} service did not accept GSCORE_SERVICE_TOKEN") from None


async def _in_batches(send: Callable[[list[Pair]], Awaitable[Signed[R]]], pairs: Sequence[Pair]) -> Signed[R]:
    cut = batches(pairs, lambda pair: pair.ByteSize(), _BATCH_PAIRS)
    replies = await map_concurrently(send, cut, _BATCHES_AT_ONCE)
    return Signed(
        signature.merge(*(reply.signature for reply in replies)),
        [value for reply in replies for value in reply.values],
    )
