"""A request's path: admission, cache, tokeniser, batcher, cosines."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import chain

import numpy as np

from gscore.cpus import available_cpus
from gscore_embedding.admission import TextQueue
from gscore_embedding.batcher import Batcher, open_batcher
from gscore_embedding.cache import VectorCache
from gscore_embedding.encoder import Encoder
from gscore_embedding.lanes import keep_freed_memory, lanes_for
from gscore_embedding.settings import EmbeddingSettings
from gscore_embedding.windows import Aggregation, Embedding, Vectors, Window, similarity, token_count

Pair = tuple[str, str]
"""An answer and its reference."""


@dataclass(frozen=True)
class Engine:
    """All but the bookkeeping runs in threads, so tokenising and the cache overlap with the model."""

    encoder: Encoder
    admission: TextQueue
    cache: VectorCache
    batcher: Batcher

    async def similarities(self, pairs: Sequence[Pair], aggregation: Aggregation, scope: str) -> list[float]:
        texts = list(dict.fromkeys(text for pair in pairs if _evident(pair) is None for text in pair))
        with self.admission.hold(sum(map(len, texts))):
            embeddings = await self._embed(texts, scope)
            return await asyncio.to_thread(_compare, pairs, embeddings, aggregation)

    async def _embed(self, texts: list[str], scope: str) -> dict[str, Embedding]:
        cached, uncached = await asyncio.to_thread(self._look_up, texts, scope)
        if not uncached:
            return cached
        vectors = await self.batcher.embed(chain.from_iterable(uncached.values()), scope)
        return cached | await asyncio.to_thread(self._store, uncached, vectors, scope)

    def _look_up(self, texts: list[str], scope: str) -> tuple[dict[str, Embedding], dict[str, list[Window]]]:
        cached = self.cache.get(texts, scope)
        missing = [text for text in texts if text not in cached]
        return cached, dict(zip(missing, self.encoder.tokeniser.windows(missing), strict=True))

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
async def open_engine(encoder: Encoder, settings: EmbeddingSettings) -> AsyncIterator[Engine]:
    # With the precision in the key, a float32 run never reports half-precision vectors.
    namespace = f"{encoder.signature}|{encoder.precision}"
    cache = VectorCache(settings.cache_dir.expanduser(), settings.cache_megabytes * 2**20, namespace)
    keep_freed_memory()
    lanes = lanes_for(encoder.device, available_cpus(), settings.embedding_batch_tokens)
    async with open_batcher(encoder.encode, lanes, encoder.tokeniser.special_tokens) as batcher:
        yield Engine(encoder, TextQueue(settings.embedding_queue_chars), cache, batcher)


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
