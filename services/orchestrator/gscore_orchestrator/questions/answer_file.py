"""Reads answers from a file, and finds the question of each."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from gscore.errors import InvalidInputError
from gscore_orchestrator.questions.columns import Column
from gscore_orchestrator.questions.problems import Problems, quoted
from gscore_orchestrator.questions.records import Answer, Question, QuestionType, Status
from gscore_orchestrator.questions.sheet import AnswerSheet
from gscore_orchestrator.questions.spreadsheet_cells import damage_to_value
from gscore_orchestrator.questions.tables import InputFile, Record, read_records

# Each model has a row for every question, answered or not, so a column of unique names would be ruinous.
MAX_MODELS = 200

_REQUIRED = (Column.ID, Column.ANSWER)


class _QuestionIndex:
    """Finds questions by id and by as much of the subject and type as a row gives."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self._has_subjects = any(question.subject_as_written for question in questions)
        self._questions: dict[tuple[str, str, str], list[Question]] = defaultdict(list)
        for question in questions:
            for subject in (question.subject, ""):
                for question_type in (question.type, ""):
                    self._questions[subject, question_type, question.id].append(question)

    def matching(self, record: Record) -> list[Question]:
        subject, question_type, question_id = _given_key(record)
        return self._questions.get((subject if self._has_subjects else "", question_type, question_id), [])


def read_answers(
    file: InputFile, questions: Sequence[Question], into: AnswerSheet, problems: Problems
) -> None:
    index = _QuestionIndex(questions)
    for model, record in _records_by_model(file, problems):
        try:
            matches = index.matching(record)
            if matches or not problems.may_explain_absence(record.id):
                question = _only(matches, record)
                if into.status(model, question.key) is not Status.MISSING:
                    raise _second_answer(model, record)
                into.put(model, question.key, _answer(record, question))
        except InvalidInputError as error:
            problems.add(record.where, str(error))


def count_answers(file: InputFile, problems: Problems) -> dict[str, int]:
    """Each model's number of answers, after the checks that need no questions."""
    keys: dict[str, set[tuple[str, str, str]]] = defaultdict(set)
    for model, record in _records_by_model(file, problems):
        try:
            if _given_key(record) in keys[model]:
                raise _second_answer(model, record)
            keys[model].add(_given_key(record))
            _human_score(record.text(Column.HUMAN_SCORE))
        except InvalidInputError as error:
            problems.add(record.where, str(error))
    return {model: len(answered) for model, answered in keys.items()}


def _records_by_model(file: InputFile, problems: Problems) -> Iterator[tuple[str, Record]]:
    named: set[str] = set()
    unnamed: list[str] = []
    for record in read_records(file, _REQUIRED, problems):
        if model := record.name(Column.MODEL):
            named.add(model)
        else:
            unnamed.append(record.where)
        if len(named) > MAX_MODELS:
            problems.add(
                record.where, f"more than {MAX_MODELS} models; check the model column, or split the file"
            )
            return
        yield model or PurePath(file.name).stem, record
    for where in unnamed if named else ():
        problems.add(where, "the model is empty, but other rows have one; fill it in")


def _given_key(record: Record) -> tuple[str, str, str]:
    question_type = record.text(Column.TYPE)
    return record.subject, question_type and QuestionType.named(question_type), record.id


def _second_answer(model: str, record: Record) -> InvalidInputError:
    return InvalidInputError(
        f"a second answer of {quoted(model)} to question {quoted(record.id)}; "
        "remove one, or name their models in a model column"
    )


def _only(matches: list[Question], record: Record) -> Question:
    if len(matches) > 1:
        raise InvalidInputError(
            f"{len(matches)} questions have the id {quoted(record.id)}; add subject and type columns"
        )
    if not matches:
        given = (column for column in (Column.SUBJECT, Column.TYPE, Column.ID) if column in record.cells)
        key = ", ".join(f"{column} {quoted(record.text(column))}" for column in given)
        raise InvalidInputError(f"no question has {key}; correct the row or remove it")
    return matches[0]


def _answer(record: Record, question: Question) -> Answer:
    text = record.raw(Column.ANSWER)
    if record.from_csv and not question.type.is_text and (fault := damage_to_value(text, question.text)):
        raise InvalidInputError(f"answer {fault}")
    return Answer(text, human_score=_human_score(record.text(Column.HUMAN_SCORE)))


def _human_score(cell: str) -> float | None:
    if cell.lower() in ("", "-", "na", "n/a", "#n/a", "nan", "null", "none"):
        return None
    number = unicodedata.normalize("NFKC", cell).replace(",", ".")
    try:
        score = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    except ValueError:
        score = math.nan
    if not math.isfinite(score):
        raise InvalidInputError(
            f"the human_score {quoted(cell)} is not a number; correct it or leave it empty"
        )
    return score
