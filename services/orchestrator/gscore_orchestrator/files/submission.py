"""Writes questions in CG-Eval's own format: seven columns, and 回答 for a submission."""

import csv
import hashlib
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import TextIO

from gscore.errors import InvalidInputError
from gscore_orchestrator.atomic import replacing
from gscore_orchestrator.cleaning import answered_text
from gscore_orchestrator.files.columns import Column
from gscore_orchestrator.files.prompts import prompt_for
from gscore_orchestrator.files.spreadsheet_cells import guarded
from gscore_orchestrator.records import Answer, Question, Status
from gscore_orchestrator.sheet import AnswerSheet

_COLUMNS = (
    Column.CATEGORY,
    Column.SUBJECT,
    Column.TYPE,
    Column.ID,
    Column.QUESTION,
    Column.LENGTH,
    Column.PROMPT,
)
# Each is left out where every row has this value.
_OPTIONAL = {Column.ANSWER_STATUS: "ok", Column.SAMPLE: "0"}
_LONGEST_STEM = 56  # At four bytes a character, the name still fits in 255 bytes.
_CELL_UNITS = 32_767  # Excel counts in UTF-16 units.


class TooLongForWorkbookError(InvalidInputError):
    pass


def write_official_csv(file: TextIO, questions: Iterable[Question]) -> None:
    """Never writes a reference. Open the file with `newline=""`."""
    _write_csv(file, _COLUMNS, map(_cells, questions))


def write_official_xlsx(path: Path, questions: Iterable[Question]) -> None:
    """The same as a workbook, with an empty 回答 column. Its Text cells survive any spreadsheet."""
    _write_xlsx(path, (*_COLUMNS, Column.ANSWER), map(_cells, questions))


def _write_csv(file: TextIO, columns: Sequence[Column], rows: Iterable[Sequence[str]]) -> None:
    # Without the byte order mark, Excel reads UTF-8 in the system's code page.
    file.write("\ufeff")
    writer = csv.writer(file)
    writer.writerow(column.chinese for column in columns)
    writer.writerows(map(guarded, row) for row in rows)


def _write_xlsx(path: Path, columns: Sequence[Column], rows: Iterable[Sequence[str]]) -> None:
    from xlsxwriter import Workbook

    header = [column.chinese for column in columns]
    with (
        tempfile.TemporaryDirectory() as scratch,
        Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book,
    ):
        sheet = book.add_worksheet("题目")
        sheet.set_column(0, len(header) - 1, 20, book.add_format({"num_format": "@"}))
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(chain([header], rows)):
            for position, cell in enumerate(row):
                if len(cell.encode("utf-16-le")) > 2 * _CELL_UNITS:
                    raise TooLongForWorkbookError(
                        f"row {number + 1} has a text longer than a workbook's cell holds; use CSV"
                    )
                if cell:
                    sheet.write_string(number, position, cell)


def write_submissions(folder: Path, questions: Sequence[Question], answers: AnswerSheet) -> list[Path]:
    """A CSV file for each model, and the same as a workbook where its cells can hold the texts."""
    paths = []
    for model, name in submission_names(answers.models).items():
        columns, rows = _submission(questions, answers, model)
        with replacing(folder / name) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            _write_csv(file, columns, rows)
        paths.append(folder / name)
        book = (folder / name).with_suffix(".xlsx")
        try:
            with replacing(book) as draft:
                _write_xlsx(draft, columns, rows)
            paths.append(book)
        except TooLongForWorkbookError:
            book.unlink(missing_ok=True)
    return paths


def _submission(
    questions: Sequence[Question], answers: AnswerSheet, model: str
) -> tuple[list[Column], list[list[str]]]:
    """A row for each answer, and for each question that has none."""
    given = [
        (question, _answer_cells(answer, question))
        for question in questions
        for answer in list(answers.all(model, question.key)) or [Answer("", Status.MISSING)]
    ]
    extra = [
        column for column, usual in _OPTIONAL.items() if any(cells[column] != usual for _, cells in given)
    ]
    own = [Column.ANSWER, *extra]
    return [*_COLUMNS, *own], [[*_cells(question), *map(cells.__getitem__, own)] for question, cells in given]


def _answer_cells(answer: Answer, question: Question) -> dict[Column, str]:
    text = answered_text(answer.text, question) if answer.status.is_answered else ""
    status = ("ok" if text else "empty") if answer.status is Status.SCORED else answer.status.value
    return {Column.ANSWER: text, Column.ANSWER_STATUS: status, Column.SAMPLE: str(answer.sample)}


def submission_files(models: Sequence[str]) -> list[str]:
    """Every file that `write_submissions` may write."""
    names = submission_names(models).values()
    return [*names, *(str(Path(name).with_suffix(".xlsx")) for name in names)]


def submission_names(models: Sequence[str]) -> dict[str, str]:
    """File names that are safe everywhere, and distinct even where case is ignored."""
    spellings = Counter(model.casefold() for model in models)
    names = {}
    for model in models:
        stem = re.sub(r"[^\w.-]", "_", model)[:_LONGEST_STEM]
        if stem != model or spellings[model.casefold()] > 1:
            stem += f"-{hashlib.sha256(model.encode()).hexdigest()[:8]}"
        names[model] = f"submission-{stem}.csv"
    return names


def _cells(question: Question) -> list[str]:
    # A maths prompt states no length, and that of its reference would hint at the answer.
    length = question.asked_length if question.type.is_text else question.length
    return [
        question.category,
        question.subject_as_written or question.subject,
        question.type.official_name,
        question.id,
        question.text,
        "" if length is None else str(length),
        prompt_for(question),
    ]
