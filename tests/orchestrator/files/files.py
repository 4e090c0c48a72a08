"""Writes tables in the four formats, and reads them back as the commands do."""

import csv
import io
import json

import xlsxwriter

from gscore_orchestrator.files.answer_file import read_answers
from gscore_orchestrator.files.question_file import read_questions
from gscore_orchestrator.files.tables import InputFile
from gscore_orchestrator.problems import Problems
from gscore_orchestrator.sheet import AnswerSheet


def csv_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def json_lines(rows, **options):
    header, *body = rows
    options = {"ensure_ascii": False, **options}
    return "".join(json.dumps(dict(zip(header, row, strict=True)), **options) + "\n" for row in body)


def workbook(rows, *, top=0, left=0, finish=lambda book, sheet: None):
    content = io.BytesIO()
    options = {"strings_to_formulas": False, "strings_to_urls": False, "default_date_format": "m/d"}
    with xlsxwriter.Workbook(content, options) as book:
        sheet = book.add_worksheet("表")
        for number, row in enumerate(rows, top):
            sheet.write_row(number, left, row)
        finish(book, sheet)
    return content.getvalue()


def save(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def load(question_file, *answer_files):
    """The questions, and each answer by model and key."""
    problems = Problems()
    questions = read_questions([InputFile(question_file, question_file.name)], problems)
    with AnswerSheet() as sheet:
        for path in answer_files:
            read_answers(InputFile(path, path.name), questions, sheet, problems)
        problems.raise_if_any()
        found = {
            (model, each.key): sheet.get(model, each.key) for model in sheet.models for each in questions
        }
    return questions, {key: answer for key, answer in found.items() if answer}
