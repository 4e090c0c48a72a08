"""Calls a metric service over real gRPC, as the orchestrator does."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import TypeVar

import grpc

from benchmarks.text_pairs import TextPair
from gscore.channels import async_channel
from gscore.serving import Endpoint, Service, listening
from gscore.v1 import embedding_pb2, embedding_pb2_grpc, ngram_pb2, ngram_pb2_grpc

T = TypeVar("T")

REQUEST_PAIRS = 128
_IN_FLIGHT = 4


@asynccontextmanager
async def channel_to(opened: AbstractAsyncContextManager[Service]) -> AsyncIterator[grpc.aio.Channel]:
    async with (
        opened as service,
        listening([service], Endpoint()) as address,
        async_channel(address) as channel,
    ):
        yield channel


async def ngram_scores(channel: grpc.aio.Channel, pairs: Sequence[TextPair]) -> list[tuple[float, ...]]:
    """BLEU-4, ROUGE-2 and chrF."""

    async def call(batch: Sequence[TextPair]) -> list[tuple[float, ...]]:
        request = ngram_pb2.NgramServiceScoreRequest()
        for answer, reference in batch:
            request.pairs.add(answer=answer, reference=reference)
        response = await ngram_pb2_grpc.NgramServiceStub(channel).Score(request)
        return [(scores.bleu4, scores.rouge2, scores.chrf) for scores in response.scores]

    return await _in_requests(call, pairs)


async def similarities(
    channel: grpc.aio.Channel,
    pairs: Sequence[TextPair],
    aggregation: embedding_pb2.WindowAggregation.ValueType = embedding_pb2.WINDOW_AGGREGATION_UNSPECIFIED,
) -> list[float]:
    async def call(batch: Sequence[TextPair]) -> list[float]:
        request = embedding_pb2.EmbeddingServiceSimilarityRequest(aggregation=aggregation)
        for answer, reference in batch:
            request.pairs.add(answer=answer, reference=reference)
        response = await embedding_pb2_grpc.EmbeddingServiceStub(channel).Similarity(request)
        return list(response.similarities)

    return await _in_requests(call, pairs)


async def _in_requests(
    call: Callable[[Sequence[TextPair]], Awaitable[list[T]]], pairs: Sequence[TextPair]
) -> list[T]:
    in_flight = asyncio.Semaphore(_IN_FLIGHT)

    async def send(start: int) -> list[T]:
        async with in_flight:
            return await call(pairs[start : start + REQUEST_PAIRS])

    replies = await asyncio.gather(*map(send, range(0, len(pairs), REQUEST_PAIRS)))
    return [result for reply in replies for result in reply]
