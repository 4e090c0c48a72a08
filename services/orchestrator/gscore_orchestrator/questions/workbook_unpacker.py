"""A program that prints a workbook's visible sheets as JSON: {name: rows}, with a date or an error as [text].

A workbook of a few kilobytes can ask for terabytes, by one far-off cell or one long string used many
times, and a failed allocation aborts the reader. So it runs in a process of its own, with capped memory.
"""

import json
import resource
import sys
from decimal import Decimal
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

MAX_UNPACKED_BYTES = 256 * 2**20
UNREADABLE = 65
_MAX_MEMORY = 6 * MAX_UNPACKED_BYTES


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
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _unpack(path: Path) -> bytes:
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
        sheets = {
            sheet.name: _rows(workbook.get_sheet_by_name(sheet.name, load_merged_cells=True))
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        }
    return json.dumps(sheets, ensure_ascii=False).encode()


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, _MAX_MEMORY))
    try:
        unpacked = _unpack(Path(sys.argv[1]))
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise MemoryError from error
        sys.exit(UNREADABLE)
    if len(unpacked) > MAX_UNPACKED_BYTES:
        raise MemoryError
    sys.stdout.buffer.write(unpacked)
