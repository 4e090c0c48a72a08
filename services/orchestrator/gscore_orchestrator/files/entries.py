"""One row of a file, as the text of our own fields."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from gscore.limits import MAX_REFERENCES, MAX_TEXT_CHARS
from gscore_orchestrator.files.columns import Column
from gscore_orchestrator.files.paths import ASSISTANT, is_conversation, plain, text_of
from gscore_orchestrator.files.spreadsheet_cells import ERROR_STARTS, check_cell, unguarded
from gscore_orchestrator.files.tables import MAX_NAME_CHARS, group_name
from gscore_orchestrator.problems import FaultError, Field

_LONGEST = dict.fromkeys(
    (Column.CATEGORY, Column.SUBJECT, Column.ID, Column.MODEL, Column.TAGS), MAX_NAME_CHARS
)
_MOST_ITEMS = {Column.REFERENCE: MAX_REFERENCES, Column.KEY_POINTS: 100, Column.TAGS: 100}
_SEPARATORS = {Column.TAGS: re.compile("[,，;；、|\n]"), Column.KEY_POINTS: re.compile("\n")}
_INVISIBLE = re.compile("[\u200b\u200e\u200f\ufeff]")
# ['甲', '乙'], as a data frame writes a list into a cell
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_PRINTED_LIST = re.compile(rf"\[\s*(?:(?:{_QUOTED})[,\s]*)*+\]")


@dataclass(slots=True)
class Entry:
    where: str
    cells: dict[Column, str]
    """A null has no cell."""
    lists: dict[Column, list[str]] = field(default_factory=dict)

    def raw(self, column: Column) -> str:
        return unguarded(self.cells.get(column, ""))

    def text(self, column: Column) -> str:
        return self.cells.get(column, "").strip()

    def name(self, column: Column) -> str:
        return plain_name(self.cells.get(column, ""))

    @property
    def id(self) -> str:
        """Without the `.0` that spreadsheets and data frames add to whole numbers."""
        name = self.name(Column.ID)
        return re.sub(r"^(\d+)\.0+$", r"\1", name) if "." in name else name

    @property
    def subject(self) -> str:
        return _group(self.cells.get(Column.SUBJECT, ""))

    @property
    def known_by(self) -> tuple[str, str]:
        return self.id, self.text(Column.QUESTION)

    def check(self, from_csv: bool) -> None:
        for column, cell in self.cells.items():
            # Most cells are plainly sound, and a call for each would slow the reading.
            if type(cell) is not str or len(cell) > MAX_NAME_CHARS or cell.startswith(ERROR_STARTS):
                _check(column, cell, from_csv)
        for column, items in self.lists.items():
            if len(items) > _MOST_ITEMS[column]:
                raise FaultError(
                    "too_many", column=Field(column), count=len(items), limit=_MOST_ITEMS[column]
                )
            for item in items:
                _check(column, item, from_csv)


def _check(column: Column, cell: str, from_csv: bool) -> None:
    if len(cell) > (limit := _LONGEST.get(column, MAX_TEXT_CHARS)):
        raise FaultError("too_long", column=Field(column), length=len(cell), limit=limit)
    if type(cell) is not str or from_csv:
        check_cell(column, cell)


@lru_cache(maxsize=16_384)
def plain_name(cell: str) -> str:
    """Without the invisible differences that copying and pasting bring."""
    return (cell if cell.isascii() else unicodedata.normalize("NFC", _INVISIBLE.sub("", cell))).strip()


@lru_cache(maxsize=1024)
def _group(cell: str) -> str:
    return group_name(plain_name(cell))


def items_of(column: Column, values: Sequence[Any], is_grid: bool) -> list[str]:
    """The distinct items of a field that may have several."""
    items = (each for value in values for each in _items(column, plain(value), is_grid))
    return list(dict.fromkeys(each for each in items if each.strip()))


def _items(column: Column, value: Any, is_grid: bool) -> Iterator[str]:
    if (separator := _SEPARATORS.get(column)) and type(value := as_list(value)) is str:
        value = separator.split(value)
    for each in value if isinstance(value, list) and not is_conversation(value) else [value]:
        if each != []:
            yield each if is_grid and isinstance(each, str) else text_of(each, ASSISTANT) or ""


def as_list(value: Any) -> Any:
    """The list that was printed into a cell, by JSON, Python or NumPy; any other value as it is."""
    if type(value) is not str or not _PRINTED_LIST.fullmatch(value.strip()):
        return value
    with suppress(ValueError):
        return json.loads(value)
    texts = (each[1:-1] for each in re.findall(_QUOTED, value))
    return [
        re.sub(r"\\([nt'\"\\])", lambda match: {"n": "\n", "t": "\t"}.get(match[1], match[1]), each)
        for each in texts
    ]
