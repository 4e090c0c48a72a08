"""What spreadsheets do to cells: running text as formulas, and rewriting what was typed."""

import re

from gscore_orchestrator.questions.problems import quoted
from gscore_orchestrator.questions.workbooks import LostCell

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")

_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
# How Excel and WPS write a typed 1/2, 3-4 or 1/40 back into a CSV file.
_WRITTEN_DATE = re.compile(
    rf"(\d{{4}}年)?\d\d?月\d\d?日|\d{{4}}年\d\d?月|\d\d?-{_MONTH}(-\d\d)?|{_MONTH}-\d\d"
    r"|((19|20)\d\d[/-]\d\d?[/-]\d\d?|\d\d?/\d\d?/(19|20)\d\d)( 0?0:00(:00)?)?"
)
_ASKS_FOR_DATE = re.compile("日期|几月|几日|几号|哪一?[天日年]|何时|什么时[候间]|生日|月.{0,8}[日号]")
_FORMULA_ERROR = re.compile(r"#(NAME\?|VALUE!|REF!|DIV/0!|NUM!|NULL!|SPILL!)")
_ROUNDED_NUMBER = re.compile(r"\d\.\d{5}E\+[1-9]\d")
_REMEDY = "format the column as Text and enter the value again"


def guarded(cell: str) -> str:
    """Puts a tab before a cell that a spreadsheet would run as a formula."""
    return f"\t{cell}" if _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("\t") and _FORMULA.match(cell) else cell


def damage(cell: str, *, from_csv: bool) -> str | None:
    """Says how a spreadsheet destroyed this cell, if it did."""
    lost = isinstance(cell, LostCell)
    if (lost and cell.startswith("#")) or (from_csv and _FORMULA_ERROR.fullmatch(cell)):
        return f"is a spreadsheet's formula error ({cell}); {_REMEDY}"
    if lost:
        return f"became a date or time ({cell}) in a spreadsheet; {_REMEDY}"
    return None


def damage_to_value(cell: str, question: str) -> str | None:
    """The same for a maths value, judged by its shape alone."""
    if _WRITTEN_DATE.fullmatch(cell.strip()) and not _ASKS_FOR_DATE.search(question):
        look = "a value that a spreadsheet turned into a date"
    elif _ROUNDED_NUMBER.fullmatch(cell):
        look = "a long number that a spreadsheet rounded"
    else:
        return None
    return f"is {quoted(cell)}, which looks like {look}; {_REMEDY}, or end it with 。 if it is right"
