"""What spreadsheets do to cells: running text as formulas, and rewriting what was typed."""

import re
from typing import NamedTuple

from gscore_orchestrator.files.workbooks import LostCell
from gscore_orchestrator.problems import quoted

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
# (3) comes back as -3 and 1,234 as 1234, which no later check could notice.
_ACCOUNTING_NUMBER = re.compile(r"\([\d.,]+\)|\d{1,3}(,\d{3})+(\.\d+)?")
_FORMULA_ERROR = re.compile(r"#(NAME\?|VALUE!|REF!|DIV/0!|NUM!|NULL!|SPILL!)|Err:5\d\d")
# 490Ԫ, 3Сʱ: the GBK bytes of 元, 小时 and some other units are valid UTF-8 too, for rare letters.
_GARBLED_UNIT = re.compile(r"[\0-\x7f]*\d ?[\u0250-\u036f\u0400-\u07ff][\0-\u07ff]*")
_REMEDY = "format the column as Text and enter the value again"
_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"


class _Rewrite(NamedTuple):
    """How Excel, WPS or LibreOffice writes a typed value back into a CSV file."""

    description: str
    shape: re.Pattern[str]
    expected_by: re.Pattern[str] | None = None
    """Words of a question to which such a value is a natural answer."""


_REWRITES = (
    _Rewrite(
        "a value that a spreadsheet turned into a date",
        # 1/2 as 1月2日, 2-Jan, 2027/1/2, 1/2/2027 or 01/02/27; 1/40 as Jan-40 or 1940年1月
        re.compile(
            rf"(\d{{4}}年)?\d\d?月\d\d?日|\d{{4}}年\d\d?月|\d\d?-{_MONTH}(-\d\d)?|{_MONTH}-\d\d"
            r"|((19|20)\d\d[/-]\d\d?[/-]\d\d?|\d\d?/\d\d?/(19|20)?\d\d)( 0?0:00(:00)?)?"
        ),
        re.compile("日期|几月|几日|几号|哪一?[天日年]|何时|什么时[候间]|生日|月.{0,8}[日号]|(?i:date)"),
    ),
    _Rewrite(
        "a ratio that a spreadsheet turned into a time",
        # 3:4 as 3:04, 03:04:00 or 03:04:00 AM. A ratio's terms, as in 10:12:15, have no leading zero.
        re.compile(r"(?=.*\b0\d)\d+:\d\d(:\d\d(\.\d+)?)?( [AP]M)?|\d+:\d\d:\d\d [AP]M"),
        re.compile(r"几点|几时|何时|时[刻间候]|多久|钟|\d[:：]\d\d|\d[点时]|(?i:time|clock)"),
    ),
    # 1.23457E+11, 1.23456789012346E+017
    _Rewrite("a long number that a spreadsheet rounded", re.compile(r"-?\d\.\d{4,14}E\+0?[1-9]\d")),
)


def guarded(cell: str) -> str:
    """Puts a tab before a cell that a spreadsheet would run, or that would be taken for a damaged one."""
    return f"\t{cell}" if _needs_guard(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("\t") and _needs_guard(cell[1:]) else cell


def _needs_guard(cell: str) -> bool:
    if _FORMULA.match(cell):
        return not _NEGATIVE_NUMBER.fullmatch(cell)
    return bool(
        _ACCOUNTING_NUMBER.fullmatch(cell)
        or _FORMULA_ERROR.fullmatch(cell)
        or damage_to_value(cell, "")
        or garbling(cell)
    )


def damage(cell: str, *, from_csv: bool) -> str | None:
    """Says how a spreadsheet destroyed this cell, if it did."""
    lost = isinstance(cell, LostCell)
    if lost and cell.startswith("="):
        return (
            f"is a formula with no stored value ({quoted(cell)}); write it as text, "
            "or recalculate the workbook in a spreadsheet and save it"
        )
    if (lost and cell.startswith("#")) or (from_csv and _FORMULA_ERROR.fullmatch(cell)):
        return f"is a spreadsheet's formula error ({cell}); {_REMEDY}"
    if lost:
        return f"became a date or time ({cell}) in a spreadsheet; {_REMEDY}"
    return None


def damage_to_value(cell: str, question: str) -> str | None:
    """The same for a maths value, judged by its shape alone. A guarded one is as it was written."""
    if cell.startswith("\t"):
        return None
    for description, shape, expected_by in _REWRITES:
        if shape.fullmatch(cell.strip()) and not (expected_by and expected_by.search(question)):
            remedy = f"{_REMEDY}, or end it with 。 if it is right"
            return f"is {quoted(cell)}, which looks like {description}; {remedy}"
    return None


def garbling(cell: str) -> str | None:
    """The same for a maths value whose unit was read in the wrong encoding."""
    if not cell.startswith("\t") and _GARBLED_UNIT.fullmatch(cell):
        return (
            f"is {quoted(cell)}, which looks like GBK read as UTF-8; "
            "save the file as UTF-8 or XLSX, or end the value with 。 if it is right"
        )
    return None
