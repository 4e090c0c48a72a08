"""What gets installed, and what it imports."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.data import ROOT
from tests.support.processes import environment

EXTRA_MODULES = "torch sentence_transformers jieba numba mpmath numpy scipy fastapi sqlalchemy aiohttp jinja2"


def without_extras(*arguments):
    """Runs the command where importing any extra's library fails."""
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({EXTRA_MODULES.split()}));"
        "import gscore; gscore.Client; from gscore_orchestrator.cli.main import main; main()"
    )
    command = [sys.executable, "-c", program, *arguments]
    return subprocess.run(command, env=environment(), capture_output=True, text=True, check=False)


def test_help_and_client_need_no_extra():
    result = without_extras("--help")
    assert result.returncode == 0, result.stderr
    assert all(command in result.stdout for command in ("run", "score", "compare", "check", "serve"))


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("score a.csv --out out", "orchestrator"),
        ("run q.csv --config models.toml --out out", "orchestrator"),
        ("compare a b", "orchestrator"),
        ("check a.csv", "orchestrator"),
        ("serve", "orchestrator"),
        ("serve embedding", "embedding"),
        ("serve ngram", "ngram"),
        ("serve mathparse", "mathparse"),
    ],
)
def test_a_command_names_the_extra_it_needs(command, extra):
    result = without_extras(*command.split())
    assert result.returncode == 2
    assert f"gscore[{extra}]" in result.stderr


def test_wheel_holds_every_file_of_the_five_packages(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    sources = (
        path for path in ROOT.glob("services/*/*/**/*") if path.is_file() and "__pycache__" not in path.parts
    )
    assert packed == {"/".join(path.relative_to(ROOT).parts[2:]) for path in sources}


def test_stubs_match_the_protos(tmp_path):
    path = f"{Path(sys.executable).parent}:{environment()['PATH']}"
    subprocess.run(
        [ROOT / "scripts/generate-stubs", tmp_path], cwd=ROOT, env=environment(PATH=path), check=True
    )

    def stubs(folder):
        return {path.name: path.read_text() for path in folder.glob("gscore/v1/*_pb2*")}

    assert stubs(ROOT / "services/common") == stubs(tmp_path), "run `make stubs`"
