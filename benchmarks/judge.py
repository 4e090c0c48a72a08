"""How well `correctness` agrees with people, by replaying a judge's recorded replies.

    python -m benchmarks.judge DATA_DIR RECORDINGS_DIR [tuning|report|probes]...

The product asks a local API, which answers from RECORDINGS_DIR/replies*.jsonl: lines of {"id", "reply"}.
Requests that have no reply yet go to RECORDINGS_DIR/requests.jsonl. Have the judge answer those, and run
this again: first come the key points, then the marks.
"""

import hashlib
import json
import random
import sys
import tempfile
from pathlib import Path

from scipy.stats import spearmanr

import gscore
from tests.support.fake_api import FakeApi, reply
from tests.support.tiny_model import build_tiny_model

_TUNING_QUESTIONS, _TUNING_ANSWERS, _REPORT_ANSWERS = 24, 160, 320


def samples(data: Path) -> dict[str, list[dict]]:
    """The two samples of llmeval share no question."""
    questions = {row["id"]: row for row in _rows(data / "llmeval" / "questions.jsonl")}
    answers = [questions[row["id"]] | row for row in _rows(data / "llmeval" / "answers.jsonl")]
    draw = random.Random(2308)
    tuning = set(draw.sample(sorted(questions), _TUNING_QUESTIONS))
    return {
        "tuning": draw.sample([row for row in answers if row["id"] in tuning], _TUNING_ANSWERS),
        "report": draw.sample([row for row in answers if row["id"] not in tuning], _REPORT_ANSWERS),
        "probes": [row | {"human_score": row["mark"]} for row in _rows(data / "text-probes" / "cases.jsonl")],
    }


def main(data: Path, recordings: Path, names: list[str]) -> None:
    replies = {
        row["id"]: row["reply"] for path in sorted(recordings.glob("replies*.jsonl")) for row in _rows(path)
    }
    unanswered = {}

    def replay(request):
        key = hashlib.sha256(request.prompt.encode()).hexdigest()[:8]
        if key in replies:
            return reply(replies[key])
        unanswered[key] = request.prompt
        return reply("", "content_filter")

    with (
        tempfile.TemporaryDirectory() as scratch,
        FakeApi(replay) as api,
        gscore.Scorer(
            judge_model="recorded",
            judge_base_url=api.url,
            cache_dir=scratch,
            embedding_model=build_tiny_model(Path(scratch) / "tiny"),
        ) as scorer,
    ):
        for name, rows in samples(data).items():
            if name in names:
                _report(name, rows, scorer.score(rows))
    lines = (
        json.dumps({"id": key, "prompt": prompt}, ensure_ascii=False) for key, prompt in unanswered.items()
    )
    (recordings / "requests.jsonl").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    print(f"{len(unanswered)} requests have no reply")


def _report(name: str, rows: list[dict], scores: gscore.Scores) -> None:
    marked = [
        row | score.to_dict()
        for row, score in zip(rows, scores, strict=True)
        if score.correctness is not None
    ]
    print(f"{name}: {len(marked)} of {len(rows)} answers marked")
    for measure in ("correctness", "coverage", "gpt4_score"):
        if pairs := [(row[measure], row["human_score"]) for row in marked if row.get(measure) is not None]:
            print(f"  Spearman of {measure}: {spearmanr(pairs).statistic:.3f}")


def _rows(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or ["report", "probes"])
