"""`gscore score`, from files to results, through real services."""

import json
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.data import EXAMPLES, SMALL_MODEL
from tests.support.processes import GSCORE, environment, gscore, serving

EXAMPLE_FILES = (EXAMPLES / "answers.jsonl", "--questions", EXAMPLES / "questions.csv")
SUMS = "type,id,question,final_answer,answer\narithmetic,1,1+1=,2,2\narithmetic,2,1÷2=,0.5,1/2\n"


def write(path, content):
    lines = content if isinstance(content, str) else "".join(json.dumps(row) + "\n" for row in content)
    path.write_text(lines, encoding="utf-8")
    return path


def rows(out):
    return [json.loads(line) for line in (out / "scores.jsonl").read_text(encoding="utf-8").splitlines()]


def summary(out):
    return json.loads((out / "summary.json").read_text(encoding="utf-8"))


def test_worked_examples_of_the_definition(tmp_path):
    reference = "电阻是导体对电流的阻碍作用，单位是欧姆。"
    answers = [
        "导体对电流的阻碍作用叫做电阻。",
        "导体对电流的阻碍作用叫做电阻。" * 20,
        "光合作用把光能转化为化学能。",
    ]
    items = [
        {"type": "term", "id": number, "question": "电阻", "reference": reference, "answer": answer}
        for number, answer in enumerate(answers)
    ]
    options = ("--embedding-model", SMALL_MODEL, "--cache-dir", tmp_path / "cache", "--out", tmp_path)
    result = gscore("score", write(tmp_path / "m.jsonl", items), *options, timeout=900)
    assert result.returncode == 0, result.stderr
    assert [
        [round(row[part], 4) for part in ("bleu4", "rouge2", "chrf", "similarity", "gscore")]
        for row in rows(tmp_path)
    ] == [
        [0.4047, 0.5, 0.4843, 0.9161, 0.6018],
        [0.0262, 0.0524, 0.1105, 0.6824, 0.2507],
        [0.0279, 0.0, 0.036, 0.2679, 0.0949],
    ]


def test_embedded_and_separate_services_agree(tmp_path, tiny_model, metric_services):
    options = ("--embedding-model", tiny_model, "--cache-dir", tmp_path / "cache")
    embedded = gscore("score", *EXAMPLE_FILES, *options, "--out", tmp_path / "embedded")
    with serving("orchestrator", env=metric_services) as server:
        remote = gscore("score", *EXAMPLE_FILES, "--server", server.address, "--out", tmp_path / "remote")
    assert (embedded.returncode, remote.returncode) == (0, 0), embedded.stderr + remote.stderr
    assert summary(tmp_path / "embedded")["signature"] == summary(tmp_path / "remote")["signature"]
    assert rows(tmp_path / "remote") == [pytest.approx(row, abs=1e-6) for row in rows(tmp_path / "embedded")]
    ranked = ["demo-careful", "demo-hasty", "demo-muddled"]
    assert sorted(ranked, key=embedded.stdout.index) == ranked


def test_maths_alone_loads_no_embedding_model(tmp_path):
    options = ("--embedding-model", tmp_path / "absent", "--math-match", "exact", "--out", tmp_path)
    result = gscore("score", write(tmp_path / "my-model.csv", SUMS), *options)
    assert result.returncode == 0, result.stderr
    assert summary(tmp_path)["models"]["my-model"]["gscore"] == 0.5


def test_a_model_that_cannot_be_loaded_gives_one_message(tmp_path):
    result = gscore("score", *EXAMPLE_FILES, "--embedding-model", tmp_path / "absent", "--out", tmp_path)
    assert result.returncode in (1, 2)
    assert result.stderr.count("--embedding-model") == 1
    assert "HF_ENDPOINT" in result.stderr
    assert "Traceback" not in result.stderr
    assert not (tmp_path / "summary.json").exists()


def test_another_embedding_model_than_the_servers_is_refused(tmp_path, metric_services):
    result = gscore(
        "score", *EXAMPLE_FILES, "--embedding-model", "org/other", "--out", tmp_path, env=metric_services
    )
    assert result.returncode == 2
    assert "embedding model is tiny, not org/other" in result.stderr


def test_a_missing_answer_counts_as_zero_and_exits_3(tmp_path, metric_services):
    questions = write(tmp_path / "q.csv", SUMS)
    whole = write(tmp_path / "whole.csv", "id,answer\n1,2\n2,0.5\n")
    half = write(tmp_path / "half.csv", "id,answer\n1,2\n")
    result = gscore("score", whole, half, "--questions", questions, "--out", tmp_path, env=metric_services)
    assert result.returncode == 3
    models = summary(tmp_path)["models"]
    assert {name: (model["gscore"], model["complete"]) for name, model in models.items()} == {
        "whole": (1, True),
        "half": (0.5, False),
    }


def test_a_wrong_setting_is_named(tmp_path):
    result = gscore("score", *EXAMPLE_FILES, "--out", tmp_path, env={"GSCORE_MATH_MATCH": "loose"})
    assert result.returncode == 2
    assert "GSCORE_MATH_MATCH" in result.stderr


def processes_with(marker):
    def has_marker(process):
        try:
            return marker.encode() in (process / "environ").read_bytes()
        except OSError:
            return False

    return [process for process in Path("/proc").glob("[0-9]*") if has_marker(process)]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.skipif(not Path("/proc/self/environ").exists(), reason="finds processes through /proc")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_service_outlives_the_command(tmp_path, tiny_model, ending):
    marker = str(tmp_path / "cache")
    command = subprocess.Popen(
        [GSCORE, "score", *EXAMPLE_FILES, "--out", tmp_path],
        env=environment(GSCORE_EMBEDDING_MODEL=tiny_model, GSCORE_CACHE_DIR=marker),
        stderr=subprocess.PIPE,
        text=True,
    )
    wait_until(lambda: len(processes_with(marker)) >= 5)
    command.send_signal(ending)
    assert "Traceback" not in command.communicate(timeout=120)[1]
    wait_until(lambda: not processes_with(marker))
