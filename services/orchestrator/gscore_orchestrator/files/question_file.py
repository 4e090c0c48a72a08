"""Reads questions from files."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from gscore.errors import InvalidInputError
from gscore_orchestrator.files.columns import Column
from gscore_orchestrator.files.spreadsheet_cells import damage_to_value, garbling
from gscore_orchestrator.files.tables import InputFile, Record, group_name, outline, read_records
from gscore_orchestrator.problems import Problems, quoted
from gscore_orchestrator.records import DEFAULT_GROUP, Key, Question, QuestionType

_REQUIRED = (Column.TYPE, Column.ID, Column.QUESTION)


def read_questions(files: Iterable[InputFile], problems: Problems) -> list[Question]:
    """The questions in their files' order. One may be repeated, unchanged, for each model that answers it."""
    questions: dict[Key, Question] = {}
    blank_subjects: list[str] = []
    for file in files:
        for record in read_records(file, _REQUIRED, problems):
            try:
                question = _question(record)
            except InvalidInputError as error:
                problems.reject(record.where, str(error), record.id)
                continue
            if Column.SUBJECT in record.cells and not record.subject:
                blank_subjects.append(record.where)
            first = questions.setdefault(question.key, question)
            if first is not question and (first != question or Column.ANSWER not in record.cells):
                problems.add(
                    record.where,
                    f"the subject, type and id {quoted(question.id)} are already those of {first.origin}; "
                    "give each question its own id",
                )
    if any(question.subject_as_written for question in questions.values()):
        # Merged cells saved as CSV look like this, and a guess would change the averages.
        for where in blank_subjects:
            problems.add(where, "the subject is empty, but other rows have one; fill it in")
    _check_spellings(((each.subject, each.origin) for each in questions.values()), problems)
    _check_spellings(((each.category, each.origin) for each in questions.values()), problems)
    return _with_categories(list(questions.values()), problems)


def _question(record: Record) -> Question:
    question_type = QuestionType.named(record.text(Column.TYPE))
    for column in (Column.ID, Column.QUESTION):
        if not record.text(column):
            raise InvalidInputError(f"the {column} is empty; fill it in")
    if not question_type.is_text:
        for column in (Column.REFERENCE, Column.FINAL_ANSWER):
            cell = record.cells.get(column, "")
            if fault := damage_to_value(cell, record.text(Column.QUESTION)) or garbling(cell):
                raise InvalidInputError(f"{column} {fault}")
    category = group_name(record.name(Column.CATEGORY))
    return Question(
        category=category,
        subject=record.subject or category or DEFAULT_GROUP,
        subject_as_written=record.raw(Column.SUBJECT) if record.subject else "",
        type=question_type,
        id=record.id,
        text=record.raw(Column.QUESTION),
        length=_length(record.text(Column.LENGTH)),
        prompt=record.raw(Column.PROMPT) if record.text(Column.PROMPT) else "",
        reference=record.text(Column.REFERENCE),
        final_answer=record.text(Column.FINAL_ANSWER),
        origin=record.where,
    )


def _length(cell: str) -> int | None:
    if not cell:
        return None
    if match := re.fullmatch(r"(\d{1,3}(?:[,，]\d{3})+|\d{1,9})(?:[.,]0{1,2})?字?", cell[:20]):
        return int(re.sub(r"\D", "", match[1]))
    raise InvalidInputError(f"the length {quoted(cell)} is not a whole number; correct it or leave it empty")


def _check_spellings(names: Iterable[tuple[str, str]], problems: Problems) -> None:
    """A subject or category spelt two ways would count twice in the averages."""
    first_spelt: dict[str, tuple[str, str]] = {}
    for name, where in names:
        first, first_where = first_spelt.setdefault(outline(name), (name, where))
        if name != first:
            problems.add(where, f"{quoted(name)} is spelt {quoted(first)} in {first_where}; use one spelling")


def _with_categories(questions: Sequence[Question], problems: Problems) -> list[Question]:
    """Gives each question its subject's category, which must be the same wherever it is named."""
    first_named: dict[str, Question] = {}
    for question in questions:
        if question.category:
            first = first_named.setdefault(question.subject, question)
            if first.category != question.category:
                problems.add(
                    question.origin,
                    f"the subject {quoted(question.subject)} is under {quoted(first.category)} "
                    f"in {first.origin}; keep a subject in one category",
                )
    categories = {subject: question.category for subject, question in first_named.items()}
    return [
        question
        if question.category
        else replace(question, category=categories.get(question.subject, DEFAULT_GROUP))
        for question in questions
    ]
