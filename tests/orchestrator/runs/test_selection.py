from dataclasses import replace

import pytest

from gscore.errors import InvalidInputError
from gscore_orchestrator.runs.selection import select_models, select_questions
from tests.orchestrator.runs.runs import terms
from tests.support.data import EXAMPLES

CONFIG = EXAMPLES / "models.toml"


def test_options_override_the_file_and_leave_the_rest():
    (model,) = select_models(CONFIG, ["deepseek"], {"base_url": None, "concurrency": 2, "max_tokens": None})
    assert (model.model, model.concurrency, model.max_tokens) == ("deepseek-chat", 2, 8192)


@pytest.mark.parametrize(
    ("config", "names", "endpoint", "message"),
    [
        (None, ["a"], {}, "give --model with --base-url"),
        (None, [], {"provider": "vllm"}, "give --model with --base-url"),
        (None, ["a"], {"base_url": "localhost:8000"}, "base_url must look like"),
        (CONFIG, [], {"base_url": "http://localhost/v1"}, "--base-url cannot go with --config"),
        (CONFIG, ["depseek"], {}, "has no model 'depseek'; the nearest: deepseek"),
    ],
)
def test_a_wrong_choice_of_models_is_explained(config, names, endpoint, message):
    with pytest.raises(InvalidInputError, match=message):
        select_models(config, names, endpoint)


def test_a_subject_is_matched_as_in_files_and_the_limit_applies_after_it():
    subjects = ["化学", "物理（上）"] * 3
    questions = [replace(each, subject=subject) for each, subject in zip(terms(6), subjects, strict=True)]
    assert [each.id for each in select_questions(questions, [" 物理(上)"], 2)] == ["1", "3"]
    with pytest.raises(
        InvalidInputError, match="no question has the subject '物理'; the nearest: 物理（上）"
    ):
        select_questions(questions, ["物理"], None)
