"""The embedding service on a GPU, with a randomly initialised model of the default's shape."""

import asyncio
import csv
import random
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from benchmarks.calls import channel_to, similarities
from benchmarks.figures import at_least, at_most, figure, heading, options, timed
from benchmarks.same_windows import cosines, window_texts
from benchmarks.text_pairs import TextPair, characters, random_text
from gscore.v1 import embedding_pb2, embedding_pb2_grpc
from gscore_embedding.servicer import open_service
from gscore_embedding.settings import EmbeddingSettings
from tests.support.tiny_model import build_tiny_model

_DEFAULT_SHAPE = {
    "vocab_size": 21_128,
    "hidden_size": 1024,
    "num_hidden_layers": 24,
    "num_attention_heads": 16,
    "intermediate_size": 4096,
    "max_position_embeddings": 512,
}
_WARM_UP_PAIRS = 256


def run(data: Path, trial: bool) -> None:
    """A trial takes a tiny model and a few pairs through the same path, in float16, on any device."""
    if not (trial or torch.cuda.is_available()):
        heading("GPU: unmeasured, since this machine has none")
        return
    lengths = _answer_lengths(data)[:: 50 if trial else 1]
    chance = random.Random(0)
    pairs, warm_up = (
        [(random_text(chance, length), random_text(chance, length)) for length in some]
        for some in (lengths, chance.sample(lengths, min(_WARM_UP_PAIRS, len(lengths))))
    )
    device = torch.cuda.get_device_name() if torch.cuda.is_available() else "no GPU"
    heading(f"GPU ({device}): {len(pairs):,} pairs of CG-Eval's lengths, {characters(pairs):,} characters")
    with tempfile.TemporaryDirectory() as folder:
        build_tiny_model(folder, **({} if trial else _DEFAULT_SHAPE))
        settings = EmbeddingSettings(
            embedding_model=folder, embedding_precision="float16" if trial else "auto", cache_megabytes=0
        )
        ours, scores = asyncio.run(_service(settings, warm_up, pairs))
        peer = SentenceTransformer(folder)
        _, expected = _encode(peer, warm_up, pairs)
        theirs, _ = _encode(peer.half(), warm_up, pairs)
    figure("encode in float16, seconds", f"{theirs:.1f}")
    at_most("service, seconds (the target is an H100's)", ours, 5)
    at_least("service, times encode", theirs / ours, 2)
    at_most("largest difference from a float32 cosine", np.abs(np.subtract(scores, expected)).max(), 1e-3)


def _answer_lengths(data: Path) -> list[int]:
    path = data / "cg-eval" / "all_questions_without_answers.csv"
    with path.open(encoding="utf-8-sig", newline="") as lines:
        rows = [row for row in csv.DictReader(lines) if row["题目类型"] in ("名词解释", "简答题")]
    return [max(int(row["题目答案的汉字长度"]), 1) for row in rows]


async def _service(
    settings: EmbeddingSettings, warm_up: list[TextPair], pairs: list[TextPair]
) -> tuple[float, list[float]]:
    async with channel_to(open_service(settings)) as channel:
        stub = embedding_pb2_grpc.EmbeddingServiceStub(channel)
        info = await stub.Info(embedding_pb2.EmbeddingServiceInfoRequest())
        figure("service's device and precision", f"{info.device} {info.precision}")
        await similarities(channel, warm_up)
        started = time.perf_counter()
        scores = await similarities(channel, pairs)
        return time.perf_counter() - started, scores


def _encode(
    model: SentenceTransformer, warm_up: list[TextPair], pairs: list[TextPair]
) -> tuple[float, list[float]]:
    """Only the one call of `encode` is timed, not cutting the windows or joining their vectors."""
    model.encode([answer for answer, _ in warm_up])
    texts = [window_texts(model, text) for pair in pairs for text in pair]
    windows = [window for text in texts for window in text]
    seconds, vectors = timed(lambda: np.asarray(model.encode(windows)))
    weights = np.array([[len(window)] for window in windows], dtype=np.float64)  # a token a character
    sums = np.add.reduceat(vectors * weights, np.cumsum([0, *map(len, texts[:-1])]))
    return seconds, cosines(sums[::2], sums[1::2]).tolist()


if __name__ == "__main__":
    run(**vars(options(__doc__).parse_args()))
