"""Runs the real `gscore` command."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

GSCORE = str(Path(sys.executable).with_name("gscore"))


def environment(**settings):
    """The environment without the developer's own GSCORE_ settings, and with these."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GSCORE_")}
    return (
        inherited
        | {"COLUMNS": "200", "GSCORE_EMBEDDING_PRECISION": "float32"}
        | {name: str(value) for name, value in settings.items()}
    )


def gscore(*arguments, env=None, cwd=None, timeout=300):
    return subprocess.run(
        [GSCORE, *map(str, arguments)],
        env=environment(**env or {}),
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=timeout,
        check=False,
    )


@dataclass
class Server:
    process: subprocess.Popen
    log_file: Path

    @property
    def log(self):
        return self.log_file.read_text()

    def wait_for(self, pattern, timeout=180):
        deadline = time.monotonic() + timeout
        while not (match := re.search(pattern, self.log)):
            assert self.process.poll() is None, self.log
            assert time.monotonic() < deadline, self.log
            time.sleep(0.05)
        return match

    @property
    def address(self):
        """The gRPC address, once the server is ready."""
        if self.wait_for(r"(\w+): gRPC on")[1] == "orchestrator":
            self.wait_for("orchestrator: ready")
        return self.wait_for(r"gRPC on (\S+)")[1]

    @property
    def url(self):
        self.wait_for("orchestrator: ready")
        return self.wait_for(r"HTTP on (\S+)")[1]


@contextmanager
def serving(*arguments, env=None):
    """`gscore serve` on free ports, unless the arguments name others. Its data goes in a scratch folder."""
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "log").open("w") as log:
        defaults = {"GSCORE_PORT": 0, "GSCORE_HTTP_PORT": 0, "GSCORE_DATA_DIR": Path(folder) / "data"}
        process = subprocess.Popen(
            [GSCORE, "serve", *map(str, arguments)],
            env=environment(**defaults | (env or {})),
            stdout=log,
            stderr=subprocess.STDOUT,
        )
        try:
            yield Server(process, Path(log.name))
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()
