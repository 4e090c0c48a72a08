import json

import pytest
import typer

from gscore.errors import InvalidInputError
from gscore_orchestrator.cli.display import show_result
from gscore_orchestrator.cli.terminal import output
from gscore_orchestrator.outputs import lines
from gscore_orchestrator.outputs.folder import prepare_output
from gscore_orchestrator.records import Answer, Status
from gscore_orchestrator.settings import Language
from tests.support.data import EXAMPLES
from tests.support.processes import gscore
from tests.support.results import make_questions, make_result


def published(folder, scores, sizes=None):
    result = make_result(make_questions(sizes or {"甲类/a": 1, "乙类/b": 1}), scores)
    result.save(folder)
    show_result(result, folder)


def test_the_table_has_scores_by_category_and_counts(tmp_path, capsys):
    published(tmp_path, {"low": [0.1, Status.REFUSED], "high": [0.9, 0.7]})
    header, _, first, second, *_ = capsys.readouterr().out.strip().splitlines()
    assert header.split()[-3:] == ["甲类", "乙类", "Answers"]
    assert first.split()[-7:] == ["high", "80.00", "0.0–100.0", "90.00", "70.00", "2", "scored"]
    assert second.endswith("1 scored, 1 refused")


def test_empty_answers_are_counted_beside_the_headline(tmp_path, capsys):
    texts = [" ", "<think>没想完", "有"]
    result = make_result(make_questions({"A/a": 3}), {"m": [0, 0, 1]}, lambda _, at: Answer(texts[at]))
    result.save(tmp_path)
    show_result(result, tmp_path)
    assert "3 scored (2 empty)" in capsys.readouterr().out
    assert json.loads((tmp_path / "summary.json").read_bytes())["models"]["m"]["empty"] == 2
    assert "2 empty" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_no_name_or_figure_is_lost_in_a_narrow_log(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(output, "width", 50)
    sizes = {f"很长的大类名称{at}/s{at}": 1 for at in range(6)}
    published(
        tmp_path, {"an-organisation/a-very-long-model-name": [0.11, 0.22, 0.33, 0.44, 0.55, 0.66]}, sizes
    )
    words = capsys.readouterr().out.split()
    assert {"an-organisation/a-very-long-model-name", "38.50", "很长的大类名称5", "66.00"} <= set(words)


def test_an_incomplete_result_is_written_and_exits_with_3(tmp_path, capsys):
    with pytest.raises(typer.Exit) as raised:
        published(tmp_path, {"m": [0.5, Status.FAILED]})
    assert raised.value.exit_code == 3
    assert "m is incomplete (answers: 1 failed)" in capsys.readouterr().err
    assert (tmp_path / "report.html").exists()


def test_without_references_there_is_no_score_and_the_user_is_told_why(tmp_path, capsys):
    published(tmp_path, {"m": [None, None]})
    model = json.loads((tmp_path / "summary.json").read_bytes())["models"]["m"]
    assert (model["gscore"], model["interval"], model["rank"], model["complete"]) == (None, None, None, True)
    assert "no question has a reference" in capsys.readouterr().err
    assert "no question has a reference" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_names_cannot_restyle_the_terminal(tmp_path, capsys):
    with pytest.raises(typer.Exit):
        published(tmp_path, {"\x1b[31m[bold]m\u202e": [0.5, Status.MISSING]}, {"\x1b]0;x\x07/a": 2})
    printed = "".join(capsys.readouterr())
    assert not {"\x1b", "\x07", "\u202e"} & set(printed)
    assert "[bold]m" in printed


@pytest.mark.parametrize("name", lines.FILES)
def test_an_input_is_never_written_over(tmp_path, name):
    (tmp_path / name).write_text("mine")
    (tmp_path / "link.csv").symlink_to(tmp_path / name)
    for given in (name, "link.csv"):
        with pytest.raises(InvalidInputError, match="would replace"):
            prepare_output(tmp_path, [tmp_path / given])


@pytest.mark.parametrize(
    ("variables", "expected"),
    [({}, "en"), ({"LANG": "zh_CN.UTF-8"}, "zh"), ({"LANG": "zh_CN.UTF-8", "LC_ALL": "en_GB"}, "en")],
)
def test_the_language_follows_the_locale(monkeypatch, variables, expected):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    assert Language.chosen() == expected


def test_the_same_answers_scored_twice_compare_as_equal(tmp_path, metric_services):
    inputs = (EXAMPLES / "answers.jsonl", "--questions", EXAMPLES / "questions.csv")
    for name in ("base", "new"):
        scored = gscore("score", *inputs, "--out", tmp_path / name, "--lang", "zh", env=metric_services)
        assert scored.returncode == 0, scored.stderr
    assert "排行榜" in (tmp_path / "new" / "report.html").read_text(encoding="utf-8")
    assert gscore("compare", "base", "new", "--fail-if-worse", cwd=tmp_path).returncode == 0
    comparison = json.loads((tmp_path / "comparison" / "comparison.json").read_bytes())
    assert [each["p_worse"] for each in comparison["models"]] == [1, 1, 1]
