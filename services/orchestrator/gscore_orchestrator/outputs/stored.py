"""Reads a result folder back, and refuses one whose files do not belong together."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from pydantic import TypeAdapter

from gscore.errors import InvalidInputError
from gscore.records import Score
from gscore_orchestrator.marksheet import Row
from gscore_orchestrator.outputs import lines
from gscore_orchestrator.records import Answer, Key, Question, QuestionType, Status
from gscore_orchestrator.sheet import AnswerSheet
from gscore_orchestrator.stats.summary import FORMAT, Summary

_SCORE = TypeAdapter(Score)


@dataclass(frozen=True)
class StoredResult:
    folder: Path
    summary: Summary
    questions: Sequence[Question]
    """Without their texts."""
    rows: Mapping[str, Mapping[Key, Row]]

    @property
    def has_texts(self) -> bool:
        return (self.folder / lines.TEXTS).exists()


def read_result(folder: Path) -> StoredResult:
    summary = _read_summary(folder)
    questions: dict[Key, Question] = {}
    rows: dict[str, dict[Key, Row]] = {model: {} for model in summary.models}
    with _verified(folder, lines.SCORES, summary) as file:
        for data in file:
            line = json.loads(data)
            key = _key(line)
            if key not in questions:
                questions[key] = Question(category=line["category"], **key._asdict(), text="")
            rows[line["model"]][key] = Row(Status(line["status"]), _SCORE.validate_python(line))
        if any(len(own) != len(questions) for own in rows.values()):
            raise ValueError("a model lacks rows")
    return StoredResult(folder, summary, list(questions.values()), rows)


def read_texts(stored: StoredResult, labels: Mapping[str, str], into: AnswerSheet) -> list[Question]:
    """Puts the answers of the models in `labels` under their labels. Returns the questions with texts."""
    questions = {question.key: question for question in stored.questions}
    with _verified(stored.folder, lines.TEXTS, stored.summary) as file:
        file.readline()  # The format, which is the summary's.
        for line in map(json.loads, file):
            key = _key(line)
            questions[key] = replace(questions[key], **{name: line[name] for name in lines.QUESTION_TEXTS})
            for model, answer in line["answers"].items():
                if model in labels:
                    status = Status(answer["status"])
                    into.put(labels[model], key, Answer(answer["text"], status, answer["human_score"]))
    return list(questions.values())


def _read_summary(folder: Path) -> Summary:
    path = folder / lines.SUMMARY
    with _opened(path) as file:
        content = json.load(file)
        if content["format"] > FORMAT:
            raise InvalidInputError(f"{path} is of format {content['format']}; upgrade gscore to read it")
        return Summary.model_validate(content)


@contextmanager
def _verified(folder: Path, name: str, summary: Summary) -> Iterator[BinaryIO]:
    # One handle serves both passes, so a writer that replaces the file between them cannot be seen.
    with _opened(folder / name) as file:
        if lines.digest(file) != summary.files.get(name):
            raise InvalidInputError(
                f"{folder / name} does not belong to the {lines.SUMMARY} beside it: it was changed, or a run "
                "was stopped while writing. Score the answers again."
            )
        file.seek(0)
        yield file


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InvalidInputError(
            f"cannot read {path}: {error.strerror}. Name a folder that `gscore score` or `gscore run` wrote."
        ) from error
    with file:
        try:
            yield file
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise InvalidInputError(f"{path} is damaged, or was not written by gscore") from error


def _key(line: lines.Line) -> Key:
    return Key(line["subject"], QuestionType(line["type"]), line["id"])
