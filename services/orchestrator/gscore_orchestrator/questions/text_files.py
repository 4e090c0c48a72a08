"""Reads CSV, TSV and JSON Lines."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TextIO

import charset_normalizer

from gscore.errors import InvalidInputError
from gscore.records import well_formed
from gscore_orchestrator.questions.grids import (
    HEADER_SEARCH_ROWS,
    Cells,
    RowError,
    cells_under,
    column_positions,
    find_header,
)

# In order of preference: text that is valid UTF-8 is UTF-8, however else it could be read.
_ENCODINGS = ["utf_8", "utf_16", "gb18030"]
_DELIMITERS = ",\t;"
_BOM = "\ufeff"

csv.field_size_limit(2**31 - 1)


def read_text_file(path: Path) -> Iterator[tuple[int, Cells]]:
    # Every line end becomes \n, inside cells too, so that it cannot change a length or a signature.
    with path.open(encoding=_encoding(path)) as file:
        start = file.read(1000).lstrip(f"{_BOM} \t\n")
        file.seek(0)
        if re.match(r"\[\s*\{", start):
            raise InvalidInputError("this is one JSON list; write JSON Lines, with one object on each line")
        yield from _json_lines(file) if start.startswith("{") else _delimited(file)


def _encoding(path: Path) -> str:
    # The default noise threshold refuses sound files whose answers are full of symbols.
    matches = charset_normalizer.from_path(
        path, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False
    )
    fitting = {encoding for match in matches for encoding in match.could_be_from_charset}
    for encoding in _ENCODINGS:
        if encoding in fitting:
            return encoding
    raise InvalidInputError("this is not text in UTF-8, UTF-16 or GB18030 (GBK) throughout; save it as UTF-8")


def _lines(file: TextIO) -> Iterator[str]:
    file.seek(0)
    return (line.removeprefix(_BOM) for line in file)


def _json_lines(file: TextIO) -> Iterator[tuple[int, Cells]]:
    for number, line in enumerate(_lines(file), 1):
        if line.strip() not in ("", "{}"):
            try:
                # Numbers stay as they were written, and NaN, which pandas writes for no value, is empty.
                row = json.loads(line, parse_int=str, parse_float=str, parse_constant=_constant, strict=False)
            except json.JSONDecodeError as error:
                raise RowError(
                    number, f"not JSON ({error.msg} at character {error.colno}); {_ONE_A_LINE}"
                ) from None
            except RecursionError:
                raise RowError(number, "the JSON is nested too deeply") from None
            if not isinstance(row, dict):
                raise RowError(number, f"not a JSON object; {_ONE_A_LINE}")
            values = list(row.values())
            positions = column_positions(row, number).items()
            yield (
                number,
                {column: _json_cell(values[position], column, number) for column, position in positions},
            )


_ONE_A_LINE = "write one whole object on each line"


def _constant(name: str) -> str:
    return "" if name == "NaN" else name


def _json_cell(value: object, column: str, number: int) -> str:
    if isinstance(value, list | dict):
        raise RowError(number, f"{column} is a list or an object; make it text")
    if isinstance(value, str):
        return re.sub("\r\n?", "\n", well_formed(value))
    return "" if value is None else json.dumps(value)


def _delimited(file: TextIO) -> Iterator[tuple[int, Cells]]:
    headers = {
        delimiter: find_header(csv.reader(_first_lines(file), delimiter=delimiter, skipinitialspace=True))
        for delimiter in _DELIMITERS
    }
    delimiter, (position, _) = max(headers.items(), key=lambda candidate: len(candidate[1][1]))
    lines = _lines(file)
    above = csv.reader(lines, delimiter=delimiter)
    header = next(islice(above, position, None), [])
    # People who type a space after each comma do so in the header too, and it is not part of the cell.
    spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    header = [cell.strip(' "') for cell in header]
    yield from cells_under(header, position + 1, _rows(lines, delimiter, spaced, len(header), position + 2))


def _first_lines(file: TextIO) -> Iterable[str]:
    return islice(_lines(file), HEADER_SEARCH_ROWS)


def _rows(lines: Iterable[str], delimiter: str, spaced: bool, width: int, number: int) -> Iterator[list[str]]:
    remedy = 'put the cell in double quotes, and double any quotes inside it ("")'
    try:
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True):
            if any(cell.strip() for cell in row[width:]):
                raise RowError(
                    number, f"more cells than the header has; if one holds {delimiter!r}, {remedy}"
                )
            yield row
            number += 1
    except csv.Error:
        raise RowError(number, f"a cell's quotes do not pair up; {remedy}") from None
