"""What a view of the leaderboard costs the server at 300 models against 30, and whether views stall it."""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2

from benchmarks.figures import at_most, figure, heading, timed

_SUBJECTS, _QUESTIONS_A_SUBJECT = 55, 4
_MODELS_A_FILE = 30
_VIEWS = 10


def main() -> None:
    heading(f"A leaderboard of {_SUBJECTS} subjects")
    with _server() as (http, pid):
        costs = {}
        for models in (30, 300):
            _fill(http, f"set-{models}", models)
            first, size = _cost(http, pid, f"/sets/set-{models}", 1)
            costs[models] = first, _cost(http, pid, f"/sets/set-{models}", _VIEWS)[0]
            figure(
                f"{models} models: CPU of the first view, and later",
                "{:.2f} s, {:.2f} s".format(*costs[models]),
            )
            figure(f"{models} models: size of the page", f"{size / 1000:,.0f} kB")
        at_most("CPU of the first view at 300 models, times 30", costs[300][0] / costs[30][0], 2)
        at_most("CPU of a later view at 300 models, times 30", costs[300][1] / costs[30][1], 2)
        for path in ("/sets/set-300", "/v1/sets/set-300/leaderboard"):
            figure(f"Slowest /healthz during {_VIEWS} of {path}", f"{_slowest_probe(http, path):.2f} s")


@contextmanager
def _server() -> Iterator[tuple[httpx2.Client, int]]:
    """The questions are arithmetic, so the embedding service's address is never called."""
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder) / "log").open("w") as output:
        env = {name: value for name, value in os.environ.items() if not name.startswith("GSCORE_")}
        env |= {"GSCORE_DATA_DIR": folder, "GSCORE_EMBEDDING_ADDRESS": "127.0.0.1:0"}
        command = [Path(sys.executable).with_name("gscore"), "serve", "--port", "0", "--http-port", "0"]
        with subprocess.Popen(command, env=env, stdout=output, stderr=output) as process:
            try:
                while not (url := re.search(r"HTTP on (\S+)", log.read_text())):
                    if process.poll() is not None:
                        sys.exit(log.read_text())
                    time.sleep(0.1)
                with httpx2.Client(base_url=url[1], timeout=600, trust_env=False) as http:
                    yield http, process.pid
            finally:
                process.terminate()


def _fill(http: httpx2.Client, name: str, models: int) -> None:
    def upload(path: str, rows: list[dict[str, Any]], **fields: str) -> Any:
        file = ("rows.json", json.dumps(rows).encode())
        return http.post(path, files={"file": file}, data=fields).raise_for_status().json()

    ids = range(_SUBJECTS * _QUESTIONS_A_SUBJECT)
    questions = [
        {
            "category": f"c{n % _SUBJECTS % 6}",
            "subject": f"s{n % _SUBJECTS}",
            "id": n,
            "question": f"{n}+0=",
            "reference": n,
        }
        for n in ids
    ]
    upload("/v1/sets", questions, name=name, type="arithmetic")
    draw = random.Random(0)
    for start in range(0, models, _MODELS_A_FILE):
        skills = {f"model {n}": draw.uniform(0.3, 0.9) for n in range(start, start + _MODELS_A_FILE)}
        rows = [
            {"model": model, "id": n, "answer": n + (draw.random() > skill)}
            for model, skill in skills.items()
            for n in ids
        ]
        accepted = upload(f"/v1/sets/{name}/submissions", rows, publish="true")
        path = f"/v1/evaluations/{accepted['evaluation']['id']}"
        while "finished_at" not in http.get(path).json()["evaluation"]:
            time.sleep(0.2)


def _cost(http: httpx2.Client, pid: int, path: str, views: int) -> tuple[float, int]:
    """The server's CPU seconds a view, and the page's bytes."""

    def cpu() -> float:
        user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    before = cpu()
    sizes = [len(http.get(path).raise_for_status().content) for _ in range(views)]
    return (cpu() - before) / views, sizes[0]


def _slowest_probe(http: httpx2.Client, path: str) -> float:
    with ThreadPoolExecutor(_VIEWS) as readers:
        views = [readers.submit(lambda: http.get(path).raise_for_status()) for _ in range(_VIEWS)]
        waits = [0.0]
        while not all(each.done() for each in views):
            waits.append(timed(lambda: http.get("/healthz"))[0])
            time.sleep(0.02)
        for each in views:
            each.result()
    return max(waits)


if __name__ == "__main__":
    main()
