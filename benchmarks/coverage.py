"""Coverage's agreement with marked answers, and what it adds to the n-gram service's time."""

import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from scipy.stats import spearmanr, ttest_rel

from benchmarks.figures import at_least, at_most, figure, heading, options
from benchmarks.text_pairs import read_rows
from gscore_ngram.coverage.marking import Marker
from gscore_ngram.pairs import TextPair
from gscore_ngram.pool import chunks
from gscore_ngram.scorer import PairScorer
from gscore_ngram.worker import load

Row = dict[str, Any]

SPEARMAN_TARGETS = {"llmeval": 0.48, "llmeval-short": 0.42, "text-probes": 0.70, "gaokao-text": None}
RIGHT_KINDS = ("markdown", "reworded")
WRONG_KINDS = ("negated", "wrong_number", "echo", "refusal")


def read_answers(folder: Path) -> list[Row]:
    """Each with its question's fields, and its `mark` or None."""
    if (folder / "cases.jsonl").exists():
        return read_rows(folder / "cases.jsonl")
    questions = {row["id"]: row for row in read_rows(folder / "questions.jsonl")}
    return [
        questions[row["id"]] | row | {"mark": row.get("human_score")}
        for row in read_rows(folder / "answers.jsonl")
    ]


def pairs_of(rows: list[Row]) -> list[TextPair]:
    return [TextPair(row["answer"].strip(), row["reference"], question=row["question"]) for row in rows]


def covered(marker: Marker, rows: list[Row]) -> list[Row]:
    """The marked rows, each with its `coverage`."""
    rows = [row for row in rows if row["mark"] is not None]
    return [
        row | {"coverage": value} for row, value in zip(rows, marker.coverage(pairs_of(rows)), strict=True)
    ]


def spearman(rows: list[Row]) -> float:
    return spearmanr([row["coverage"] for row in rows], [row["mark"] for row in rows]).statistic


def by_kind(rows: list[Row]) -> dict[str, list[float]]:
    """The coverage of each kind of probe, in one order of questions."""
    kinds: dict[str, list[float]] = {row["model"]: [] for row in rows}
    for row in sorted(rows, key=lambda row: row["id"]):
        kinds[row["model"]].append(row["coverage"])
    return kinds


def run(data: Path, trial: bool) -> None:
    load()  # as in a worker: the kernels are compiled, and jieba's search is the linear one
    marker = PairScorer().marker
    for name, target in SPEARMAN_TARGETS.items():
        if (data / name).exists() and (rows := covered(marker, read_answers(data / name))):
            heading(f"Coverage on {name}: {len(rows):,} marked answers")
            _agreement(rows, target)
            if name == "text-probes":
                _kinds(by_kind(rows))
    heading("CPU time that coverage adds to a fresh worker's other scores")
    for name in ("llmeval", "llmeval-short", "law", "gaokao-text"):
        if (data / name).exists():
            pairs = pairs_of(read_answers(data / name)[: 100 if trial else None])
            at_most(f"{name}, as a ratio", _added_time(pairs), 0.25)


def _agreement(rows: list[Row], target: float | None) -> None:
    if target is None:
        figure("Spearman with the marks", f"{spearman(rows):.2f}")
        return
    at_least("Spearman with the marks", spearman(rows), target)
    ids = list(dict.fromkeys(row["id"] for row in rows))
    for name, half in (("that the rules were tuned on", set(ids[::2])), ("held out", set(ids[1::2]))):
        figure(f"on the half {name}", f"{spearman([row for row in rows if row['id'] in half]):.2f}")


def _kinds(kinds: dict[str, list[float]]) -> None:
    means = {kind: fmean(values) for kind, values in kinds.items()}
    for kind, mean in means.items():
        figure(f"mean of {kind} answers", f"{mean:.2f}")
    margin = min(map(means.__getitem__, RIGHT_KINDS)) - max(map(means.__getitem__, WRONG_KINDS))
    at_least("the lower right kind, less the highest wrong one", margin, 0)
    for kind in ("negated", "echo"):
        test = ttest_rel(kinds["markdown"], kinds[kind], alternative="greater")
        at_most(f"paired p, markdown above {kind}", test.pvalue, 0.05)


class _TimedMarker:
    def __init__(self, marker: Marker) -> None:
        self._marker = marker
        self.seconds = 0.0

    def coverage(self, pairs: Sequence[TextPair], scope: str) -> list[float]:
        started = time.process_time()
        values = self._marker.coverage(pairs, scope)
        self.seconds += time.process_time() - started
        return values


def _added_time(pairs: list[TextPair]) -> float:
    """In the chunks that a worker is handed. gRPC's time, which would lower the ratio, is left out."""
    scorer = PairScorer()
    scorer.marker = marker = _TimedMarker(scorer.marker)
    started = time.process_time()
    for chunk in chunks(sorted(pairs, key=lambda pair: pair.reference)):
        scorer.score(chunk)
    return marker.seconds / (time.process_time() - started - marker.seconds)


if __name__ == "__main__":
    run(**vars(options(__doc__).parse_args()))
