"""What CSV files and worksheets share: a header among the first rows, and cells under it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from gscore.errors import InvalidInputError
from gscore_orchestrator.files.columns import Column, column_named

Cells = dict[Column, str]
Headings = dict[str, None]
"""Collects a file's headings, in order, as it is read."""

HEADER_SEARCH_ROWS = 30


class RowError(InvalidInputError):
    """Reading cannot go on past this row."""

    def __init__(self, row: int, message: str) -> None:
        super().__init__(message)
        self.row = row


def named_columns(row: Iterable[str]) -> set[Column]:
    return {column for cell in row if (column := column_named(cell))}


def find_header(rows: Iterable[Sequence[str]]) -> tuple[int, set[Column]]:
    """The position of the first row that names the most columns, and those columns."""
    found = [named_columns(row) for row in islice(rows, HEADER_SEARCH_ROWS)]
    return max(enumerate(found), key=lambda candidate: len(candidate[1]), default=(0, set()))


def column_positions(header: Iterable[str], row: int) -> dict[Column, int]:
    positions: dict[Column, int] = {}
    for position, heading in enumerate(header):
        if column := column_named(heading):
            if column in positions:
                raise RowError(row, f"the column {column.label} appears twice; remove or rename one")
            positions[column] = position
    return positions


def cells_under(
    header: Sequence[str], header_row: int, rows: Iterable[Sequence[str]], headings: Headings
) -> Iterator[tuple[int, Cells]]:
    """Each following row's number and cells."""
    positions = column_positions(header, header_row)
    headings.update(dict.fromkeys(header))
    for number, row in enumerate(rows, header_row + 1):
        cells = {
            column: row[position] if position < len(row) else "" for column, position in positions.items()
        }
        # Files that were joined end to end repeat their header.
        if not all(column_named(cell) is column for column, cell in cells.items()):
            yield number, cells
