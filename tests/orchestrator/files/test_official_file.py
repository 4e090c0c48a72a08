import csv
from dataclasses import replace

import pytest

from gscore_orchestrator.files.prompts import prompt_for
from gscore_orchestrator.files.submission import write_submissions
from gscore_orchestrator.records import Answer, questions_hash
from gscore_orchestrator.sheet import AnswerSheet
from tests.orchestrator.files.files import csv_text, load, save, workbook
from tests.support.data import public_data


@pytest.fixture(scope="module")
def official():
    return public_data("cg-eval/all_questions_without_answers.csv")


@pytest.fixture(scope="module")
def rows(official):
    with official.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture(scope="module")
def questions(official):
    return load(official)[0]


def test_counts(questions):
    assert len(questions) == 11_000
    assert len({question.subject for question in questions}) == 55
    assert len({question.category for question in questions}) == 6


def test_templates_reproduce_every_prompt(questions, rows):
    assert [prompt_for(replace(question, prompt="")) for question in questions] == [
        row[6] for row in rows[1:]
    ]


@pytest.mark.parametrize(
    "writer", [lambda rows: csv_text(rows).encode("gb18030"), workbook], ids=["gb18030", "xlsx"]
)
def test_saved_another_way(tmp_path, questions, rows, writer):
    assert load(save(tmp_path / "official", writer(rows)))[0] == questions


def test_submission_reads_back_as_the_same_questions_and_answers(tmp_path, official, questions):
    with AnswerSheet() as sheet:
        for number, question in enumerate(questions):
            sheet.put("m", question.key, Answer(f"={number}"))
        submission, _ = write_submissions(tmp_path, questions, sheet)
    assert questions_hash(load(submission)[0]) == questions_hash(questions)
    answers = load(official, submission)[1]
    assert [answer.text for answer in answers.values()] == [f"={number}" for number in range(11_000)]
