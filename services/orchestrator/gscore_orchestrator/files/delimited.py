"""Reads CSV and TSV."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice

from gscore_orchestrator.files.grids import HEADER_SEARCH_ROWS, GridRows, IsKnown, cells_under, find_header
from gscore_orchestrator.files.text_files import TextFile
from gscore_orchestrator.problems import FaultError

_DELIMITERS = ",\t;"

csv.field_size_limit(2**31 - 1)


def read_delimited(file: TextFile, is_known: IsKnown) -> GridRows:
    """The separator is the one that yields the best header."""
    top = list(islice(file, HEADER_SEARCH_ROWS))

    def best_header(delimiter: str) -> tuple[int, int, int]:
        rows = list(csv.reader(top, delimiter=delimiter, skipinitialspace=True))
        position, known = find_header(rows, is_known)
        return known, 0 if known or not rows else len(rows[0]), position

    headers = {each: best_header(each) for each in _DELIMITERS}
    delimiter = max(headers, key=lambda each: headers[each][:2])
    position = headers[delimiter][2]
    lines = iter(file)
    header = next(islice(csv.reader(lines, delimiter=delimiter), position, None), [])
    # People who type a space after each comma do so in the header too, and it is not part of the cell.
    spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True)
    header = [cell.strip(' "') for cell in header]
    yield from cells_under(header, position + 1, _checked(rows, len(header), position + 2), is_known)


def _checked(rows: Iterable[list[str]], width: int, number: int) -> Iterator[list[str]]:
    try:
        for row in rows:
            if any(map(str.strip, row[width:])):
                raise FaultError("extra_cells", number)
            yield row
            number += 1
    except csv.Error:
        raise FaultError("unpaired_quotes", number) from None
