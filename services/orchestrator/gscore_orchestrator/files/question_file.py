"""Reads questions from files."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial

from gscore_orchestrator.files.columns import Column
from gscore_orchestrator.files.entries import Entry, plain_name
from gscore_orchestrator.files.layout import type_named
from gscore_orchestrator.files.mapping import Purpose
from gscore_orchestrator.files.reading import columns_of, read_entries
from gscore_orchestrator.files.spreadsheet_cells import check_value
from gscore_orchestrator.files.tables import InputFile, group_name, outline
from gscore_orchestrator.problems import FaultError, Field, Place, Problems, quoted
from gscore_orchestrator.records import DEFAULT_GROUP, Key, Question


def read_questions(
    files: Iterable[InputFile], problems: Problems, *, with_answers: bool = False
) -> list[Question]:
    """The questions in their files' order. One may be repeated, unchanged, for each of its answers.

    `with_answers` says that the answers will be read from the same files.
    """
    questions: dict[Key, Question] = {}
    numbers: dict[Key, str] = {}
    blank_subjects: list[str] = []
    for file in files:
        file.found.holds_questions = with_answers
        may_repeat: bool | None = with_answers or None
        for entry in read_entries(file, Purpose(answers=False, holds_both=with_answers), problems):
            has_id = Column.ID in file.found.sources and not (
                file.found.tool and Column.ID not in entry.cells
            )
            file.found.is_numbered = not has_id or bool(file.found.tool and file.found.tool.ids_are_positions)
            try:
                question = _question(entry, file, None if has_id else numbers)
            except FaultError as fault:
                problems.reject(entry.where, fault, *entry.known_by)
                if fault.code == "unknown_type":
                    option = file.layout.option((Column.TYPE, ""), with_type=True)
                    problems.advise(FaultError("other_types", option=option), file.name)
                continue
            if Column.SUBJECT in file.found.sources and not entry.subject:
                blank_subjects.append(entry.where)
            if (first := questions.setdefault(question.key, question)) is not question:
                may_repeat = Column.ANSWER in columns_of(file) if may_repeat is None else may_repeat
                if first != question or not may_repeat:
                    code = "same_key" if has_id else "same_question"
                    problems.add(
                        entry.where, FaultError(code, given=quoted(question.id), first=Place(first.origin))
                    )
    if any(question.subject_as_written for question in questions.values()):
        # Merged cells saved as CSV look like this, and a guess would change the averages.
        for where in blank_subjects:
            problems.add(where, FaultError("empty_among_filled", column=Field(Column.SUBJECT)))
    _check_spellings(((each.subject, each.origin) for each in questions.values()), problems)
    _check_spellings(((each.category, each.origin) for each in questions.values()), problems)
    return _with_categories(list(questions.values()), problems)


def _question(entry: Entry, file: InputFile, numbers: dict[Key, str] | None) -> Question:
    """With `numbers`, the id is the number of the question's text among those seen, from 0."""
    question_type = type_named(name) if (name := entry.text(Column.TYPE)) else file.layout.type
    if question_type is None:
        raise FaultError("empty", column=Field(Column.TYPE))
    for column in (Column.ID, Column.QUESTION) if numbers is None else (Column.QUESTION,):
        if not entry.text(column):
            raise FaultError("empty", column=Field(column))
    text = entry.text(Column.QUESTION)
    references = entry.lists.get(Column.REFERENCE, [])
    if not question_type.is_text:
        # A reference in any format may have come through a spreadsheet, and it would wrong every model.
        check = partial(check_value, may_be_rewritten=True, may_be_garbled=file.table.may_be_garbled)
        check(Column.FINAL_ANSWER, entry.cells.get(Column.FINAL_ANSWER, ""), text)
        for reference in references:
            check(Column.REFERENCE, reference, text)
    reference, *other_references = [each.strip() for each in references] or [""]
    category = group_name(entry.name(Column.CATEGORY))
    subject = entry.subject or category or DEFAULT_GROUP
    return Question(
        category=category,
        subject=subject,
        subject_as_written=entry.raw(Column.SUBJECT) if entry.subject else "",
        type=question_type,
        id=entry.id
        if numbers is None
        else numbers.setdefault(Key(subject, question_type, text), str(len(numbers))),
        text=entry.raw(Column.QUESTION),
        length=_length(entry.text(Column.LENGTH)),
        prompt=entry.raw(Column.PROMPT) if entry.text(Column.PROMPT) else "",
        reference=reference,
        other_references=tuple(other_references),
        final_answer=entry.text(Column.FINAL_ANSWER),
        key_points=tuple(map(str.strip, entry.lists.get(Column.KEY_POINTS, ()))),
        tags=tuple(dict.fromkeys(map(plain_name, entry.lists.get(Column.TAGS, ())))),
        origin=entry.where,
    )


def _length(cell: str) -> int | None:
    if not cell:
        return None
    # 200, 1,200, 200.0 or 200字
    if match := re.fullmatch(r"(\d{1,3}(?:[,，]\d{3})+|\d{1,9})(?:[.,]0{1,2})?字?", cell[:20]):
        return int(re.sub(r"\D", "", match[1]))
    raise FaultError("bad_length", given=quoted(cell))


def _check_spellings(names: Iterable[tuple[str, str]], problems: Problems) -> None:
    """A subject or category spelt two ways would count twice in the averages."""
    first_spelt: dict[str, tuple[str, str]] = {}
    outline_of = cache(outline)
    for name, where in names:
        first, origin = first_spelt.setdefault(outline_of(name), (name, where))
        if name != first:
            problems.add(
                where,
                FaultError("two_spellings", given=quoted(name), other=quoted(first), first=Place(origin)),
            )


def _with_categories(questions: Sequence[Question], problems: Problems) -> list[Question]:
    """Gives each question its subject's category, which must be the same wherever it is named."""
    first_named: dict[str, Question] = {}
    for question in questions:
        if question.category:
            first = first_named.setdefault(question.subject, question)
            if first.category != question.category:
                fault = FaultError(
                    "two_categories",
                    given=quoted(question.subject),
                    other=quoted(first.category),
                    first=Place(first.origin),
                )
                problems.add(question.origin, fault)
    categories = {subject: question.category for subject, question in first_named.items()}
    return [
        question
        if question.category
        else replace(question, category=categories.get(question.subject, DEFAULT_GROUP))
        for question in questions
    ]
