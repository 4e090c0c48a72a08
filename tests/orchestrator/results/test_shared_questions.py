from dataclasses import replace

import numpy as np
import pytest

import gscore
from gscore_orchestrator.records import Status, questions_hash
from tests.support.processes import gscore as command
from tests.support.results import make_questions, make_result

QUESTIONS = make_questions({"A/a": 12, "B/b": 12})
SCORES = np.linspace(0.3, 0.7, 24)


def result(questions, scores, settings="gscore:1"):
    return make_result(
        questions, {"m": scores}, signature=f"{settings}|questions:{questions_hash(questions)}"
    )


def ids(comparison):
    return {why: [key["id"] for key in keys] for why, keys in comparison.summary["left_out"].items()}


@pytest.mark.parametrize("field", ["text", "reference", "prompt", "final_answer", "category"])
def test_only_questions_that_both_have_unchanged_count(field):
    edited = [*QUESTIONS[1:-1], replace(QUESTIONS[-1], **{field: "改过"}), replace(QUESTIONS[0], id="added")]
    base, new = (
        result(QUESTIONS, SCORES),
        result(edited[::-1], [Status.FAILED, 0, *(SCORES[1:-1] - 0.01)[::-1]]),
    )
    with pytest.raises(gscore.InvalidInputError, match="--shared-questions"):
        gscore.compare(base, new)
    comparison = gscore.compare(base, new, shared_questions=True)
    assert ids(comparison) == {"only_in_base": ["q0"], "only_in_new": ["added"], "changed": ["q23"]}
    alone = gscore.compare(
        result(QUESTIONS[1:-1], SCORES[1:-1]), result(QUESTIONS[1:-1], SCORES[1:-1] - 0.01)
    )
    assert (comparison.worse, comparison.figures) == (True, alone.figures)


def test_other_settings_are_still_refused_and_so_is_sharing_nothing():
    base = result(QUESTIONS, SCORES)
    with pytest.raises(gscore.InvalidInputError, match="gscore: 1 in the base, 2 in"):
        gscore.compare(base, result(QUESTIONS[1:], SCORES[1:], "gscore:2"), shared_questions=True)
    with pytest.raises(gscore.InvalidInputError, match="share no question"):
        gscore.compare(base, result([replace(QUESTIONS[0], text="改过")], [0.5]), shared_questions=True)


def test_a_baseline_without_texts_serves_while_questions_are_only_added(tmp_path):
    result(QUESTIONS[1:], SCORES[1:]).save(tmp_path / "base")
    (tmp_path / "base" / "texts.gscore").unlink()
    result(QUESTIONS, SCORES - 0.1).save(tmp_path / "new")
    options = ("--shared-questions", "--fail-if-worse", "--lang", "en", "--out", tmp_path)
    ended = command("compare", tmp_path / "base", tmp_path / "new", *options)
    assert ended.returncode == 4
    assert "only the new result has them (1): a · q0." in ended.stderr
    for name in ("comparison.md", "report.html"):
        assert "only the new result has them (1)" in (tmp_path / name).read_text(encoding="utf-8")

    edited = result([*QUESTIONS[:-1], replace(QUESTIONS[-1], reference="改过")], SCORES)
    with pytest.raises(gscore.InvalidInputError, match="no telling which"):
        gscore.compare(tmp_path / "base", edited, shared_questions=True)
