"""Reads CSV and TSV."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice

from gscore_orchestrator.files.grids import (
    HEADER_SEARCH_ROWS,
    Cells,
    Headings,
    RowError,
    cells_under,
    find_header,
)
from gscore_orchestrator.files.text_files import TextFile

_DELIMITERS = ",\t;"
_REMEDY = 'put the cell in double quotes, and double any quotes inside it ("")'

csv.field_size_limit(2**31 - 1)


def read_delimited(file: TextFile, headings: Headings) -> Iterator[tuple[int, Cells]]:
    """The separator is the one that yields the best header."""
    top = list(islice(file, HEADER_SEARCH_ROWS))
    headers = {
        each: find_header(csv.reader(top, delimiter=each, skipinitialspace=True)) for each in _DELIMITERS
    }
    delimiter, (position, _) = max(headers.items(), key=lambda candidate: len(candidate[1][1]))
    lines = iter(file)
    header = next(islice(csv.reader(lines, delimiter=delimiter), position, None), [])
    # People who type a space after each comma do so in the header too, and it is not part of the cell.
    spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True)
    header = [cell.strip(' "') for cell in header]
    yield from cells_under(header, position + 1, _checked(rows, len(header), position + 2), headings)


def _checked(rows: Iterable[list[str]], width: int, number: int) -> Iterator[list[str]]:
    try:
        for row in rows:
            if any(cell.strip() for cell in row[width:]):
                raise RowError(
                    number, f"more cells than the header has; if one holds the separator, {_REMEDY}"
                )
            yield row
            number += 1
    except csv.Error:
        raise RowError(number, f"a cell's quotes do not pair up; {_REMEDY}") from None
