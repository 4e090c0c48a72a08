"""The embedding service on the CPU, against `SentenceTransformer.encode` and bare matrix products."""

import asyncio
import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from prometheus_client import REGISTRY
from sentence_transformers import SentenceTransformer

from benchmarks.calls import channel_to, similarities
from benchmarks.figures import at_least, at_most, figure, heading, options, timed
from benchmarks.same_windows import encoded_cosines, window_texts
from benchmarks.text_pairs import read_pairs
from gscore.cpus import available_cpus
from gscore_embedding.lanes import limit_this_thread
from gscore_embedding.servicer import open_service
from gscore_embedding.settings import EmbeddingSettings
from tests.support.data import CHINESE_BERT

_WINDOWS = 320
_TURN_WINDOWS = 64  # two of encode's batches
_MATRIX_SIZE = 2048


def run(data: Path, trial: bool) -> None:
    model = SentenceTransformer(CHINESE_BERT, device="cpu")
    texts = sorted({text for pair in read_pairs(data / "law") for text in pair})
    windows = sorted({window for text in texts for window in window_texts(model, text)})
    sample = random.Random(0).sample(windows, 8 if trial else _WINDOWS)
    # encode sorts by length too, so turns cut from this order are the batches of one call on everything.
    sample.sort(key=len, reverse=True)
    heading(f"Embedding with {CHINESE_BERT}, cache off: {len(sample)} windows of law")
    asyncio.run(_compare(model, sample))


async def _compare(model: SentenceTransformer, windows: list[str]) -> None:
    settings = EmbeddingSettings(embedding_model=CHINESE_BERT, embedding_device="cpu", cache_megabytes=0)
    theirs = ours = possible_operations = error = 0.0
    async with channel_to(open_service(settings)) as channel:
        limit_this_thread(available_cpus())
        model.encode(windows[-2:])
        await similarities(channel, [(windows[-2], windows[-1])])
        for start in range(0, len(windows), _TURN_WINDOWS):
            turn = windows[start : start + _TURN_WINDOWS]
            pairs = list(zip(turn[::2], turn[1::2], strict=True))
            rate_before = _matrix_rate()
            started = time.perf_counter()
            cosines = await similarities(channel, pairs)
            seconds = time.perf_counter() - started
            possible_operations += seconds * (rate_before + _matrix_rate()) / 2
            ours += seconds
            seconds, expected = timed(lambda pairs=pairs: encoded_cosines(model, pairs))
            theirs += seconds
            error = max(error, np.abs(expected - cosines).max())

    lengths = [len(ids) for ids in model.tokenizer(windows)["input_ids"]]
    padding, tokens = (
        REGISTRY.get_sample_value(f"gscore_embedding_{kind}_tokens_total") or 0
        for kind in ("padding", "encoded")
    )
    padded = sum(max(lengths[at : at + 32]) * len(lengths[at : at + 32]) for at in range(0, len(lengths), 32))
    figure("encode, tokens a second", f"{sum(lengths) / theirs:,.0f}")
    figure("service, tokens a second", f"{sum(lengths) / ours:,.0f}")
    figure("encode's padding", f"{padded / sum(lengths) - 1:.1%}")
    figure("service's padding", f"{padding / tokens:.1%}")
    at_least("service, times encode", theirs / ours, 1.2)
    at_most("largest difference in a cosine", error, 1e-5)
    figure("matrix-multiply rate, GFLOP a second", f"{possible_operations / ours / 1e9:,.0f}")
    figure(
        "service's share of that rate", f"{_operations(model[0].config, lengths) / possible_operations:.0%}"
    )


def _operations(config: Any, lengths: list[int]) -> int:
    """The multiplications and additions of a BERT's matrix products, without padding."""
    width = config.hidden_size
    per_token = 4 * width * width + 2 * width * config.intermediate_size
    return int(2 * config.num_hidden_layers * sum(n * per_token + 2 * n * n * width for n in lengths))


def _matrix_rate() -> float:
    """Operations a second on large float32 matrices: the better of all cores together and each by itself."""
    cpus = available_cpus()
    with ThreadPoolExecutor(cpus, initializer=limit_this_thread, initargs=(1,)) as threads:
        apart = sum(threads.map(_multiply, [4] * cpus))
    return max(apart, _multiply(4 * cpus))


def _multiply(times: int) -> float:
    matrix = torch.rand(_MATRIX_SIZE, _MATRIX_SIZE)
    product = matrix @ matrix
    seconds, _ = timed(lambda: [torch.mm(matrix, matrix, out=product) for _ in range(times)])
    return 2 * _MATRIX_SIZE**3 * times / seconds


if __name__ == "__main__":
    run(**vars(options(__doc__).parse_args()))
