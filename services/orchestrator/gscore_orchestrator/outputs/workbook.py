"""scores.xlsx: the summary and every row, for people who work in a spreadsheet."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from gscore.errors import GscoreError
from gscore_orchestrator.cleaning import answered_text
from gscore_orchestrator.marksheet import MATHS_PARTS, TEXT_PARTS, Result
from gscore_orchestrator.records import Status
from gscore_orchestrator.stats.averaging import Estimate
from gscore_orchestrator.stats.summary import Summary

Cell = str | float | bool | None

ROWS_PER_SHEET = 1_048_575
# Excel counts in UTF-16 units.
_CELL_UNITS = 32_767
_CUT_MARK = " […cut to fit the cell; report.html has the whole text]"
_KEY = ("category", "subject", "type", "id")
_ESTIMATE = ("gscore", "low", "high", "questions")
_WIDTHS = {"model": 24, "category": 18, "subject": 18, "name": 28, "extracted": 20, "reason": 18}
_WIDTHS |= dict.fromkeys(("answer", "question", "reference", "value"), 70)


def write_workbook(path: Path, result: Result, summary: Summary) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        book = Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        _add_sheets(book, "Summary", _summary_rows(summary))
        _add_sheets(book, "Subjects", _subject_rows(summary))
        _add_sheets(book, "Scores", _score_rows(result, summary))
        _add_sheets(book, "Questions", _question_rows(result))
        _add_sheets(book, "About", _about_rows(summary))
        try:
            book.close()
        except FileCreateError as error:
            raise GscoreError(f"cannot write the workbook: {error}") from error


def _summary_rows(summary: Summary) -> Iterator[Sequence[Cell]]:
    categories = next((list(model.categories) for model in summary.models.values()), [])
    yield "rank", "model", *_ESTIMATE, "tied_with_next", "complete", *Status, *categories, "empty"
    for name, model in summary.models.items():
        counts = (model.counts[status] for status in Status)
        scores = (model.categories[category].gscore for category in categories)
        yield (
            model.rank,
            name,
            *_estimate_cells(model),
            model.tied_with_next,
            model.complete,
            *counts,
            *scores,
            model.empty,
        )


def _subject_rows(summary: Summary) -> Iterator[Sequence[Cell]]:
    yield "model", "category", "subject", *_ESTIMATE
    for name, model in summary.models.items():
        for subject, estimate in model.subjects.items():
            yield name, estimate.category, subject, *_estimate_cells(estimate)


def _score_rows(result: Result, summary: Summary) -> Iterator[Sequence[Cell]]:
    fields = ["gscore"]
    if any(question.type.is_text for question in result.questions):
        fields += TEXT_PARTS
    if not all(question.type.is_text for question in result.questions):
        fields += MATHS_PARTS
    marks = ["human_score"] if summary.human_agreement else []
    yield "model", *_KEY, "status", *fields, *marks, "answer"
    for model, rows in result.rows.items():
        for question, row in zip(result.questions, rows, strict=True):
            answer = result.answers.get(model, question.key)
            yield (
                *(model, question.category, *question.key, row.status),
                *(getattr(row.score, field) for field in fields),
                *(answer.human_score if answer else None for _ in marks),
                answered_text(answer.text, question) if answer and row.status.is_answered else None,
            )


def _question_rows(result: Result) -> Iterator[Sequence[Cell]]:
    yield *_KEY, "question", "reference", "final_answer"
    for question in result.questions:
        yield question.category, *question.key, question.text, question.reference, question.final_answer


def _about_rows(summary: Summary) -> Iterator[Sequence[Cell]]:
    yield "name", "model", "value"
    for name in ("signature", "device", "precision", "format"):
        yield name, None, getattr(summary, name)
    for model, entry in summary.models.items():
        for name, value in entry.run_facts.items():
            yield name, model, value


def _estimate_cells(estimate: Estimate) -> Sequence[Cell]:
    return estimate.gscore, *(estimate.interval or (None, None)), estimate.questions


def _add_sheets(book: Workbook, name: str, rows: Iterator[Sequence[Cell]]) -> None:
    """The first row is the header. Rows that one sheet cannot hold go on to the next."""
    header = next(rows)
    decimals = book.add_format({"num_format": "0.0000"})
    sheet, filled = _new_sheet(book, name, header), 0
    for done, row in enumerate(rows):
        if filled == ROWS_PER_SHEET:
            sheet.autofilter(0, 0, filled, len(header) - 1)
            sheet, filled = _new_sheet(book, f"{name} {done // ROWS_PER_SHEET + 1}", header), 0
        filled += 1
        _write_row(sheet, filled, row, decimals)
    sheet.autofilter(0, 0, filled, len(header) - 1)


def _new_sheet(book: Workbook, name: str, header: Sequence[Cell]) -> Worksheet:
    sheet = book.add_worksheet(name)
    sheet.freeze_panes(1, 0)
    style = book.add_format({"bold": True, "bg_color": "#E8EEFB", "bottom": 1})
    for column, title in enumerate(map(str, header)):
        sheet.set_column(column, column, _WIDTHS.get(title, 15))
        sheet.write_string(0, column, _fitted(title), style)
    return sheet


def _write_row(sheet: Worksheet, row: int, cells: Iterable[Cell], decimals: object) -> None:
    # The generic `write` would turn an answer that looks like a formula or a link into one.
    for column, cell in enumerate(cells):
        if isinstance(cell, str):
            sheet.write_string(row, column, _fitted(cell))
        elif isinstance(cell, bool):
            sheet.write_boolean(row, column, cell)
        elif cell is not None:
            sheet.write_number(row, column, cell, decimals if isinstance(cell, float) else None)


def _fitted(text: str) -> str:
    if len(text) <= _CELL_UNITS // 2 or len(units := text.encode("utf-16-le")) <= 2 * _CELL_UNITS:
        return text
    return units[: 2 * (_CELL_UNITS - len(_CUT_MARK))].decode("utf-16-le", "ignore") + _CUT_MARK
