"""Running the cluster's programs, and waiting for what they do."""

import subprocess
import time
from contextlib import contextmanager

PATIENCE = 240
"""Seconds. Only a failing test waits this long."""


def run(*command, stdin=None):
    done = subprocess.run(
        [str(part) for part in command],
        input=stdin,
        capture_output=True,
        text=True,
        timeout=2 * PATIENCE,
        check=False,
    )
    if done.returncode:
        raise ProgramError(f"{' '.join(map(str, command))}\n{done.stdout}{done.stderr}")
    return done.stdout


class ProgramError(Exception):
    pass


@contextmanager
def daemon(log_file, *command):
    with (
        log_file.open("w") as log,
        subprocess.Popen(list(map(str, command)), stdout=log, stderr=log) as process,
    ):
        try:
            yield
        finally:
            process.kill()


def eventually(check, what, ignoring=()):
    """The first true result of `check`."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            if result := check():
                return result
        except ignoring as error:
            result = error
        assert time.monotonic() < deadline, f"gave up waiting for {what}: {result!r}"
        time.sleep(0.25)
