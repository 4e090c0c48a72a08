"""Reads JSON Lines."""

import json
import re
from collections.abc import Iterator

from gscore.records import well_formed
from gscore_orchestrator.files.grids import Cells, Headings, RowError, column_positions
from gscore_orchestrator.files.text_files import TextFile

_REMEDY = "write JSON Lines, with one whole object on each line"


def is_json(file: TextFile) -> bool:
    first = next((line for line in file if line.strip()), "")
    return bool(re.match(r"\s*(\{|\[\s*(\{|$))", first))


def read_json_lines(file: TextFile, headings: Headings) -> Iterator[tuple[int, Cells]]:
    for number, line in enumerate(file, 1):
        if line.strip() and (row := _object(line, number)):
            headings.update(dict.fromkeys(row))
            values = list(row.values())
            columns = column_positions(row, number).items()
            yield number, {column: _cell(values[position], column, number) for column, position in columns}


def _object(line: str, number: int) -> dict[str, object]:
    if line.lstrip().startswith("["):
        raise RowError(number, f"this is a JSON list; {_REMEDY}")
    try:
        # Numbers stay as they were written.
        row = json.loads(line, parse_int=str, parse_float=str, parse_constant=_constant, strict=False)
    except json.JSONDecodeError as error:
        raise RowError(number, f"not JSON ({error.msg} at character {error.colno}); {_REMEDY}") from None
    except RecursionError:
        raise RowError(number, "the JSON is nested too deeply") from None
    if not isinstance(row, dict):
        raise RowError(number, f"not a JSON object; {_REMEDY}")
    return row


def _constant(name: str) -> str:
    """Data frames write NaN for an empty cell."""
    return "" if name == "NaN" else name


def _cell(value: object, column: str, number: int) -> str:
    if isinstance(value, list | dict):
        raise RowError(number, f"{column} is a list or an object; make it text")
    if isinstance(value, str):
        return re.sub("\r\n?", "\n", well_formed(value))
    return "" if value is None else json.dumps(value)
