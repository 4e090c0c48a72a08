"""The n-gram service against plain jieba and sacrebleu."""

import asyncio
import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from prometheus_client import REGISTRY

from benchmarks.calls import REQUEST_PAIRS, channel_to, ngram_scores
from benchmarks.figures import at_least, at_most, figure, heading, options, timed
from benchmarks.plain_ngrams import PlainNgrams
from benchmarks.text_pairs import TextPair, read_pairs
from gscore.cpus import available_cpus
from gscore_ngram import metrics
from gscore_ngram.counts import count_characters, count_words
from gscore_ngram.servicer import open_service

_TURNS = 3
_COUNTING_BATCH = 32  # about what a worker is handed
# Enough text to start every worker, and none that the data holds.
_WARM_UP = [("甲，" * 4000, f"乙{number}") for number in range(REQUEST_PAIRS)]


def run(data: Path, trial: bool) -> None:
    plain = PlainNgrams()
    for name in ("law", "gaokao-text"):
        pairs = read_pairs(data / name)[: 100 if trial else None]
        pairs.sort(key=lambda pair: pair[1])  # the orchestrator sends a question's answers together
        heading(f"N-grams on {name}: {len(pairs):,} pairs")
        _counting(plain, pairs)
        _whole(plain, pairs, turns=1 if trial else _TURNS)


def _counting(plain: PlainNgrams, pairs: list[TextPair]) -> None:
    """From words and texts to scores, batch by batch in turns."""
    count_words([], [], metrics.WORD_ORDERS)  # compiles the kernels
    theirs = ours = 0.0
    for start in range(0, len(pairs), _COUNTING_BATCH):
        batch = pairs[start : start + _COUNTING_BATCH]
        answers, references = zip(*batch, strict=True)
        words = [plain.words(text) for text in answers], [plain.words(text) for text in references]
        started = time.perf_counter()
        list(map(plain.bleu4, *words))
        list(map(plain.chrf, answers, references))
        between = time.perf_counter()
        counts = count_words(*words, metrics.WORD_ORDERS)
        metrics.bleu4(counts)
        metrics.rouge2(counts)
        metrics.chrf(count_characters(answers, references, metrics.CHARACTER_ORDERS))
        theirs += between - started
        ours += time.perf_counter() - between
    at_least("counting, times sacrebleu", theirs / ours, 15)


def _whole(plain: PlainNgrams, pairs: list[TextPair], turns: int) -> None:
    core_counts = (1, 2)[: available_cpus()]
    plain_seconds = []
    seconds: dict[int, list[float]] = {cores: [] for cores in core_counts}
    error = 0.0
    for _ in range(turns):
        elapsed, expected = timed(lambda: [plain.scores(*pair) for pair in pairs])
        plain_seconds.append(elapsed)
        for cores in core_counts:
            elapsed, scores = _on_cores(cores, pairs)
            seconds[cores].append(elapsed)
            error = max(error, np.abs(np.subtract(scores, expected)).max())
    figure("plain libraries, pairs a second", f"{len(pairs) / min(plain_seconds):,.0f}")
    for cores in core_counts:
        figure(f"service on {cores} core(s), pairs a second", f"{len(pairs) / min(seconds[cores]):,.0f}")
    at_least("one core, times the plain libraries", min(plain_seconds) / min(seconds[1]), 2)
    if 2 in seconds:
        at_least("two cores, times one core", min(seconds[1]) / min(seconds[2]), 1.7)
    at_most("largest difference in a score", error, 1e-9)


def _on_cores(cores: int, pairs: list[TextPair]) -> tuple[float, list[tuple[float, ...]]]:
    """Client, a fresh service and its workers, all confined to these cores."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            return process.submit(_serve_and_score, pairs).result()
    finally:
        os.sched_setaffinity(0, allowed)


def _serve_and_score(pairs: list[TextPair]) -> tuple[float, list[tuple[float, ...]]]:
    async def measure() -> tuple[float, list[tuple[float, ...]]]:
        async with channel_to(open_service()) as channel:
            while REGISTRY.get_sample_value("gscore_ngram_workers") != available_cpus():
                await ngram_scores(channel, _WARM_UP)
            started = time.perf_counter()
            scores = await ngram_scores(channel, pairs)
            return time.perf_counter() - started, scores

    return asyncio.run(measure())


if __name__ == "__main__":
    run(**vars(options(__doc__).parse_args()))
