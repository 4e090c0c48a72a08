"""The cells of a workbook's visible sheets, as text. A cell whose text is lost is given as [what is left]."""

import re
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum


def _cell(value: object) -> str | list[str]:
    match value:
        case str():
            return value.replace("\r\n", "\n").replace("\r", "\n")
        case bool():
            return str(value).upper()
        case int() | float():
            # Excel keeps 15 digits; beyond them a double holds only noise.
            return format(Decimal(f"{value:.15g}"), "f")
        case CellError():
            return [value.value]
        case _:
            return [str(value)]


def _rows(sheet: CalamineSheet) -> list[list[str | list[str]]]:
    rows = [list(map(_cell, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
    # A cell merged downwards, such as a subject, stands for every row that it spans.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _uncalculated(path: Path) -> Iterator[tuple[str, int, int, str]]:
    """The sheet, row, column and text of each formula that has no stored value; calamine does not say."""
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        # XlsxWriter stores 0 for every formula, and asks the spreadsheet to calculate on opening.
        never_calculated = book.find("{*}calcPr[@fullCalcOnLoad]") is not None
        for sheet in book.iterfind("{*}sheets/{*}sheet"):
            target = next(targets[value] for name, value in sheet.items() if name.endswith("}id"))
            member = target[1:] if target.startswith("/") else f"xl/{target}"
            if not re.search(rb"<(\w+:)?f[ >]", archive.read(member)):
                continue
            row = column = -1
            for event, element in ElementTree.iterparse(archive.open(member), ("start", "end")):
                match event, element.tag.rpartition("}")[2]:
                    case "start", "row":
                        row, column = int(element.get("r", row + 2)) - 1, -1
                    case "end", "row":
                        element.clear()
                    case "end", "c":
                        column = _column_number(element.get("r", "")) or column + 2
                        column -= 1
                        formula, value = element.findtext("{*}f"), element.findtext("{*}v")
                        is_absent = not value and (element.get("t") != "str" or never_calculated)
                        if formula is not None and (is_absent or (value == "0" and never_calculated)):
                            yield sheet.get("name", ""), row, column, f"={formula}"


def _column_number(address: str) -> int:
    """28 for AB7."""
    letters = address.rstrip("0123456789")
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def visible_sheets(path: Path) -> dict[str, list[list[str | list[str]]]]:
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
        sheets = {
            sheet.name: _rows(workbook.get_sheet_by_name(sheet.name, load_merged_cells=True))
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        }
    for name, row, column, formula in _uncalculated(path) if zipfile.is_zipfile(path) else ():
        if (rows := sheets.get(name)) is not None:
            rows.extend([] for _ in range(len(rows), row + 1))
            rows[row].extend([""] * (column + 1 - len(rows[row])))
            rows[row][column] = [formula]
    return sheets
