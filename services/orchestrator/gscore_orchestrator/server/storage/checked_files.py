"""Questions and answers after checking, as JSON Lines, so that no later reader can take them differently."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter

from gscore_orchestrator.records import Answer, Question, Status
from gscore_orchestrator.sheet import AnswerSheet

# The names carry the format's version.
QUESTIONS = "questions.v1.jsonl"
ANSWERS = "answers.v1.jsonl"


def save_questions(path: Path, questions: Sequence[Question]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for question in questions:
            print(json.dumps(asdict(question), ensure_ascii=False), file=file)


def load_questions(path: Path) -> list[Question]:
    with path.open(encoding="utf-8") as file:
        return list(map(TypeAdapter(Question).validate_json, file))


def save_answers(
    path: Path, questions: Sequence[Question], answers: AnswerSheet, names: Mapping[str, str]
) -> int:
    """Saves the answers of the models in `names` under their new names, and counts them."""
    count = 0
    with path.open("w", encoding="utf-8") as file:
        for model, name in names.items():
            for position, question in enumerate(questions):
                if answer := answers.get(model, question.key):
                    row = [name, position, answer.text, answer.human_score]
                    row += [] if answer.status is Status.SCORED else [answer.status]
                    print(json.dumps(row, ensure_ascii=False), file=file)
                    count += 1
    return count


def load_answers(path: Path, questions: Sequence[Question], into: AnswerSheet) -> None:
    with path.open(encoding="utf-8") as file:
        for model, position, text, human_score, *rest in map(json.loads, file):
            status = Status(rest[0]) if rest else Status.SCORED
            into.put(model, questions[position].key, Answer(text, status, human_score))
