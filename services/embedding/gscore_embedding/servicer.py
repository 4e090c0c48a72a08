"""EmbeddingService over gRPC."""

import asyncio
import gc
import importlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from typing import TYPE_CHECKING

from gscore.errors import InvalidInputError
from gscore.interceptor import Context
from gscore.limits import check_batch, check_texts
from gscore.serving import Service
from gscore.v1 import embedding_pb2, embedding_pb2_grpc
from gscore_embedding.settings import EmbeddingSettings
from gscore_embedding.windows import Aggregation

if TYPE_CHECKING:
    from gscore_embedding.engine import Engine

_AGGREGATIONS = {
    embedding_pb2.WINDOW_AGGREGATION_UNSPECIFIED: Aggregation.MEAN,
    embedding_pb2.WINDOW_AGGREGATION_MEAN: Aggregation.MEAN,
    embedding_pb2.WINDOW_AGGREGATION_CONCAT: Aggregation.CONCAT,
}


class EmbeddingServicer(embedding_pb2_grpc.EmbeddingServiceServicer):
    def __init__(self, engine: "Engine") -> None:
        self._engine = engine

    async def Info(
        self, request: embedding_pb2.EmbeddingServiceInfoRequest, context: Context
    ) -> embedding_pb2.EmbeddingServiceInfoResponse:
        encoder = self._engine.encoder
        return embedding_pb2.EmbeddingServiceInfoResponse(
            signature=encoder.signature, device=encoder.device.type, precision=encoder.precision
        )

    async def Similarity(
        self, request: embedding_pb2.EmbeddingServiceSimilarityRequest, context: Context
    ) -> embedding_pb2.EmbeddingServiceSimilarityResponse:
        check_batch(request.pairs)
        pairs = [(pair.answer, pair.reference) for pair in request.pairs]
        check_texts(text for pair in pairs for text in pair)
        if request.aggregation not in _AGGREGATIONS:
            raise InvalidInputError(f"unknown window aggregation {request.aggregation}")
        return embedding_pb2.EmbeddingServiceSimilarityResponse(
            similarities=await self._engine.similarities(
                pairs, _AGGREGATIONS[request.aggregation], request.cache_scope
            ),
            signature=self._engine.encoder.signature,
        )


@asynccontextmanager
async def open_service(settings: EmbeddingSettings) -> AsyncIterator[Service]:
    """The service, with its model loaded."""
    await asyncio.to_thread(_import_libraries)
    from gscore_embedding.engine import open_engine
    from gscore_embedding.loading import load_encoder

    encoder = await asyncio.to_thread(load_encoder, settings)
    async with open_engine(encoder, settings) as engine:
        yield Service(
            embedding_pb2.DESCRIPTOR.services_by_name["EmbeddingService"].full_name,
            partial(embedding_pb2_grpc.add_EmbeddingServiceServicer_to_server, EmbeddingServicer(engine)),
        )


@cache
def _import_libraries() -> None:
    """Their many objects last for good. Sparing them the collector cuts start-up and later pauses."""
    gc.disable()
    try:
        importlib.import_module("gscore_embedding.loading")
        gc.freeze()
    finally:
        gc.enable()
