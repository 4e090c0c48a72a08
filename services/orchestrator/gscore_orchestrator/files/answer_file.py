"""Reads answers from a file, and finds the question of each."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath

from gscore.errors import InvalidInputError
from gscore_orchestrator.files.columns import Column, column_named, usually_holds_output
from gscore_orchestrator.files.spreadsheet_cells import damage_to_value, garbling
from gscore_orchestrator.files.tables import InputFile, Record, outline, read_records
from gscore_orchestrator.problems import Problems, quoted
from gscore_orchestrator.records import Answer, Key, Question, QuestionType, Status
from gscore_orchestrator.sheet import AnswerSheet

# Each model has a row for every question, answered or not, so a column of unique names would be ruinous.
MAX_MODELS = 200

_REQUIRED = (Column.ID, Column.ANSWER)
_STATUSES = {
    **dict.fromkeys(("", "ok", "scored", "no_reference", "empty", "正常", "空"), Status.SCORED),
    **dict.fromkeys(("truncated", "截断"), Status.TRUNCATED),
    **dict.fromkeys(("refused", "拒答"), Status.REFUSED),
    **dict.fromkeys(("failed", "失败"), Status.FAILED),
    **dict.fromkeys(("missing", "缺失"), Status.MISSING),
}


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
    seen: dict[str, set[Key]] = defaultdict(set)
    blanks: dict[str, list[tuple[Key, Answer]]] = defaultdict(list)
    for model, record in _records_by_model(file, problems, into.models):
        try:
            matches = index.matching(record)
            if matches or not problems.may_explain_absence(record.id):
                question = _only(matches, record)
                if question.key in seen[model] or into.status(model, question.key) is not Status.MISSING:
                    raise _second_answer(model, record)
                seen[model].add(question.key)
                answer = _answer(record, question)
                if not (record.from_json or answer.text.strip() or record.text(Column.ANSWER_STATUS)):
                    blanks[model].append((question.key, answer))
                elif answer.status is not Status.MISSING:
                    into.put(model, question.key, answer)
                else:
                    into.add_model(model)
        except InvalidInputError as error:
            problems.add(record.where, str(error))
    for model, blank in blanks.items():
        # A few blank cells are empty answers. A sheet that is mostly blank is unfinished.
        for key, answer in blank if 2 * len(blank) <= len(seen[model]) else ():
            into.put(model, key, answer)


def count_answers(file: InputFile, problems: Problems) -> dict[str, int]:
    """Each model's number of answers, after the checks that need no questions."""
    keys: dict[str, set[tuple[str, str, str]]] = defaultdict(set)
    for model, record in _records_by_model(file, problems):
        try:
            if _given_key(record) in keys[model]:
                raise _second_answer(model, record)
            keys[model].add(_given_key(record))
            _human_score(record.text(Column.HUMAN_SCORE))
            _status(record)
        except InvalidInputError as error:
            problems.add(record.where, str(error))
    return {model: len(answered) for model, answered in keys.items()}


def _records_by_model(
    file: InputFile, problems: Problems, known: Iterable[str] = ()
) -> Iterator[tuple[str, Record]]:
    named: set[str] = set()
    unnamed: list[str] = []
    spellings = {_model_outline(model): model for model in known}
    filled: Counter[str] = Counter()
    before = len(problems)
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
        model = model or PurePath(file.name).stem
        if model not in filled and (first := spellings.setdefault(_model_outline(model), model)) != model:
            problems.add(
                record.where,
                f"the model {quoted(model)} is also spelt {quoted(first)}; "
                "use one spelling, or names that differ by more than case and separators",
            )
        filled[model] += bool(record.text(Column.ANSWER))
        yield model, record
    if filled and (rival := next(filter(usually_holds_output, file.headings), None)):
        problems.add(
            file.name,
            f"ambiguous: both answer and {quoted(rival)} could hold the model's answers; name that column "
            "answer, and a column of right answers reference",
        )
    for model in (model for model, count in filled.items() if not count and len(problems) == before):
        others = ", ".join(quoted(each) for each in file.headings if each.strip() and not column_named(each))
        problems.add(
            file.name,
            f"no answer of {quoted(model)} is filled in; if its calls did not all fail, the answers "
            f"may be in the wrong column{others and f' ({others})'}: they belong under {Column.ANSWER.label}",
        )
    for where in unnamed if named else ():
        problems.add(where, "the model is empty, but other rows have one; fill it in")


def _model_outline(name: str) -> str:
    """The same for GPT-4 and gpt4, but not for v1-1 and v11."""
    return re.sub(r"(?<!\d)[-_]|[-_](?!\d)", "", outline(name)).replace("_", "-")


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
    if not question.type.is_text:
        cell = record.cells[Column.ANSWER]
        if fault := garbling(cell) or (record.from_csv and damage_to_value(cell, question.text)):
            raise InvalidInputError(f"answer {fault}")
    return Answer(text, _status(record), _human_score(record.text(Column.HUMAN_SCORE)))


def _status(record: Record) -> Status:
    cell = record.text(Column.ANSWER_STATUS)
    if (status := _STATUSES.get(cell.lower())) is None:
        raise InvalidInputError(
            f"unknown answer_status {quoted(cell)}; use ok, empty, truncated, refused, failed or missing"
        )
    return status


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
