"""A request's path: admission, cache, tokeniser, batcher, cosines."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import chain

import numpy as np

from gscore_embedding.admission import TextQueue
from gscore_embedding.cache import VectorCache
from gscore_embedding.description import Description
from gscore_embedding.model import Model, open_model
from gscore_embedding.settings import EmbeddingSettings
from gscore_embedding.windows import Aggregation, Embedding, Vectors, Window, similarity, token_count

Pair = tuple[str, str]
"""An answer and its reference."""


@dataclass(frozen=True)
class Engine:
    """All but the bookkeeping runs in threads, so tokenising and the cache overlap with the model."""

    description: Description
    admission: TextQueue
    cache: VectorCache
    model: Model

    async def similarities(self, pairs: Sequence[Pair], aggregation: Aggregation, scope: str) -> list[float]:
        texts = list(dict.fromkeys(text for pair in pairs if _evident(pair) is None for text in pair))
        with self.admission.hold(sum(map(len, texts))):
            embeddings = await self._embed(texts, scope)
            return await asyncio.to_thread(_compare, pairs, embeddings, aggregation)

    async def _embed(self, texts: list[str], scope: str) -> dict[str, Embedding]:
        cached = await asyncio.to_thread(self.cache.get, texts, scope)
        missing = [text for text in texts if text not in cached]
        if not missing:
            return cached
        model = await self.model.load()
        windows = await asyncio.to_thread(model.tokeniser.windows, missing)
        vectors = await model.batcher.embed(chain.from_iterable(windows), scope)
        uncached = dict(zip(missing, windows, strict=True))
        return cached | await asyncio.to_thread(self._store, uncached, vectors, scope)

    def _store(
        self, texts: dict[str, list[Window]], vectors: dict[Window, Vectors], scope: str
    ) -> dict[str, Embedding]:
        embeddings = {
            text: Embedding(
                np.array([vectors[window] for window in windows])
                if windows
                else np.empty((0, 0), np.float32),
                np.array([token_count(window) for window in windows], dtype=np.int32),
            )
            for text, windows in texts.items()
        }
        self.cache.put(embeddings, scope)
        return embeddings


@asynccontextmanager
async def open_engine(settings: EmbeddingSettings, on_demand: bool) -> AsyncIterator[Engine]:
    async with open_model(settings) as model:
        description = await model.describe(on_demand)
        max_bytes = settings.cache_megabytes * 2**20
        cache = VectorCache(settings.cache_dir.expanduser(), max_bytes, description.cache_namespace)
        yield Engine(description, TextQueue(settings.embedding_queue_chars), cache, model)


def _evident(pair: Pair) -> float | None:
    """The similarity, where it needs no model."""
    answer, reference = pair
    if not (answer.strip() and reference.strip()):
        return 0.0
    return 1.0 if answer == reference else None


def _compare(pairs: Sequence[Pair], embeddings: Mapping[str, Embedding], how: Aggregation) -> list[float]:
    return [
        similarity(embeddings[pair[0]], embeddings[pair[1]], how)
        if (known := _evident(pair)) is None
        else known
        for pair in pairs
    ]
