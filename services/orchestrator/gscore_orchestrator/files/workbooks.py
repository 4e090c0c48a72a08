"""Reads XLSX workbooks."""

import json
import subprocess
import sys
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path

from gscore.errors import InvalidInputError
from gscore_orchestrator.files import workbook_unpacker
from gscore_orchestrator.files.columns import Column
from gscore_orchestrator.files.grids import Cells, Headings, cells_under, find_header
from gscore_orchestrator.files.workbook_unpacker import MAX_UNPACKED_BYTES
from gscore_orchestrator.problems import quoted

_MAX_SECONDS = 120
_UNREADABLE = "this is not a readable XLSX workbook; save it again as XLSX or CSV"
_TOO_LARGE = (
    f"the workbook unpacks to more than {MAX_UNPACKED_BYTES >> 20} MiB; "
    "delete any far-off cells and unused sheets, or save the table as CSV"
)


class LostCell(str):
    """A cell that holds a date, a time, or a formula with an error or no value. Its text is lost."""


def read_workbook(
    path: Path, required: Collection[Column], headings: Headings
) -> Iterator[tuple[int, Cells]]:
    """Reads the one sheet that has the required columns, or else the sheet that comes closest."""
    sheets = _unpack(path)
    headers = {name: find_header(rows) for name, rows in sheets.items()}
    fitting = [name for name, (_, columns) in headers.items() if columns.issuperset(required)]
    if len(fitting) > 1:
        names = ", ".join(map(quoted, fitting[:5]))
        raise InvalidInputError(f"several sheets hold such a table ({names}); join them, or hide all but one")
    for name in fitting or sorted(headers, key=lambda name: -len(headers[name][1]))[:1]:
        position, rows = headers[name][0], sheets[name]
        if rows:
            yield from cells_under(rows[position], position + 1, rows[position + 1 :], headings)


def _unpack(path: Path) -> dict[str, list[list[str]]]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InvalidInputError(_TOO_LARGE)
        command = [sys.executable, "-P", workbook_unpacker.__file__, str(path)]
        unpacker = subprocess.run(command, capture_output=True, timeout=_MAX_SECONDS, check=False)
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError):
        raise InvalidInputError(_UNREADABLE) from None
    except subprocess.TimeoutExpired:
        raise InvalidInputError(_TOO_LARGE) from None
    if unpacker.returncode:
        raise InvalidInputError(
            _UNREADABLE if unpacker.returncode == workbook_unpacker.UNREADABLE else _TOO_LARGE
        )
    return {
        name: [[cell if isinstance(cell, str) else LostCell(cell[0]) for cell in row] for row in rows]
        for name, rows in json.loads(unpacker.stdout).items()
    }
