"""What CSV files and worksheets share: a header among the first rows, and cells under it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, zip_longest

from gscore_orchestrator.files.columns import column_named, folded
from gscore_orchestrator.problems import FaultError

IsKnown = Callable[[str], bool]
GridRows = Iterator[tuple[int, dict[str, str]]]

HEADER_SEARCH_ROWS = 30
# Enough for any table's header, and quick to search.
_WIDEST_HEADER = 16_384


def find_header(rows: Iterable[Sequence[str]], is_known: IsKnown) -> tuple[int, int]:
    """The position of the first row with the most known headings, and their number."""
    top = [set(row[:_WIDEST_HEADER]) - {""} for row in islice(rows, HEADER_SEARCH_ROWS)]
    counts = [sum(map(is_known, row)) for row in top]
    if any(counts):
        return counts.index(max(counts)), max(counts)
    return max(range(len(top)), key=lambda position: len(top[position]), default=0), 0


def cells_under(
    header: Sequence[str], header_row: int, rows: Iterable[Sequence[str]], is_known: IsKnown
) -> GridRows:
    """Each following row's number, and its cells by heading; none if it is blank."""
    header = header[:_WIDEST_HEADER]
    known = {}
    for heading in filter(is_known, header):
        if heading in known:
            raise FaultError("doubled_column", header_row, column=heading)
        known[heading] = _meaning(heading)
    for number, row in enumerate(rows, header_row + 1):
        cells = (
            dict(zip_longest(header, row[: len(header)], fillvalue="")) if any(map(str.strip, row)) else {}
        )
        # Files that were joined end to end repeat their header.
        if not (cells and known and all(_meaning(cells[heading]) == known[heading] for heading in known)):
            yield number, cells


def _meaning(heading: str) -> str:
    return column_named(heading) or folded(heading)
