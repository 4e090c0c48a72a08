"""Reads a file in any of the four formats as records of text cells."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Self

from gscore.errors import InvalidInputError
from gscore.limits import MAX_TEXT_CHARS
from gscore.records import well_formed
from gscore_orchestrator.files.columns import Column
from gscore_orchestrator.files.delimited import read_delimited
from gscore_orchestrator.files.grids import Cells, Headings, RowError
from gscore_orchestrator.files.json_lines import is_json, read_json_lines
from gscore_orchestrator.files.spreadsheet_cells import damage, unguarded
from gscore_orchestrator.files.text_files import TextFile
from gscore_orchestrator.files.workbooks import read_workbook
from gscore_orchestrator.problems import Problems

MAX_FILE_BYTES = 512 * 2**20
MAX_ROWS = 1_000_000
MAX_NAME_CHARS = 200

_NAMES = (Column.CATEGORY, Column.SUBJECT, Column.ID, Column.MODEL)
_ZIP_MAGIC = b"PK\x03\x04"
_OLE_MAGIC = b"\xd0\xcf\x11\xe0"


class _Format(Enum):
    WORKBOOK = auto()
    JSON_LINES = auto()
    DELIMITED = auto()


@dataclass(frozen=True)
class InputFile:
    path: Path
    name: str
    """What messages call it. Its stem names the model of an answer file with no model column."""
    headings: Headings = field(default_factory=dict, compare=False)

    @classmethod
    def at(cls, path: Path) -> Self:
        return cls(path, well_formed(str(path)))


@dataclass(frozen=True, slots=True)
class Record:
    where: str
    cells: Cells
    from_csv: bool
    """In CSV, only a cell's shape shows that a spreadsheet has rewritten it."""
    from_json: bool

    def raw(self, column: Column) -> str:
        return unguarded(self.cells.get(column, ""))

    def text(self, column: Column) -> str:
        return self.cells.get(column, "").strip()

    def name(self, column: Column) -> str:
        """Without the invisible differences that copying and pasting bring."""
        return unicodedata.normalize(
            "NFC", re.sub("[\u200b\u200e\u200f\ufeff]", "", self.text(column))
        ).strip()

    @property
    def id(self) -> str:
        """Without the `.0` that spreadsheets and data frames add to whole numbers."""
        return re.sub(r"^(\d+)\.0+$", r"\1", self.name(Column.ID))

    @property
    def subject(self) -> str:
        return group_name(self.name(Column.SUBJECT))


def group_name(name: str) -> str:
    """One spelling for names that differ in bracket width: half-width in ASCII names, else full-width."""
    narrow = name.translate(str.maketrans("（）［］", "()[]"))
    return narrow if narrow.isascii() else narrow.translate(str.maketrans("()[]", "（）［］"))


def outline(name: str) -> str:
    """What stays the same when a name is spelt with another case, width or spacing."""
    return re.sub(r"\s", "", unicodedata.normalize("NFKC", name)).casefold().rstrip(".。")


def read_records(file: InputFile, required: Collection[Column], problems: Problems) -> Iterator[Record]:
    """The rows that are not empty and have sound cells. All else is noted in `problems`."""
    seen_any = False
    try:
        kind, rows = _open(file, required)
        for number, cells in rows:
            if number > MAX_ROWS:
                raise InvalidInputError(f"more than {MAX_ROWS:,} rows; split the file")
            if cells and not any(cell.strip() for cell in cells.values()):
                continue
            record = Record(
                f"{file.name}, row {number}", cells, kind is _Format.DELIMITED, kind is _Format.JSON_LINES
            )
            missing = [column.label for column in required if column not in cells]
            if missing and kind is not _Format.JSON_LINES:
                raise InvalidInputError(f"no column named {', '.join(missing)}; add it, or rename yours")
            seen_any = True
            faults = [f"no field named {label}; add it" for label in missing] + list(_cell_faults(record))
            for fault in faults:
                problems.reject(record.where, fault, record.id)
            if not faults:
                yield record
        if not seen_any:
            expected = ", ".join(column.label for column in required)
            raise InvalidInputError(f"no rows under a header with the columns {expected}")
    except RowError as error:
        problems.abandon(f"{file.name}, row {error.row}", str(error))
    except InvalidInputError as error:
        problems.abandon(file.name, str(error))
    except OSError as error:
        problems.abandon(file.name, f"cannot be read: {error.strerror}")


def columns_of(file: InputFile) -> set[Column]:
    """The columns of the first row; none if the file cannot be read."""
    try:
        return next((set(cells) for _, cells in _open(file, list(Column))[1] if cells), set())
    except (InvalidInputError, OSError):
        return set()


def _open(file: InputFile, required: Collection[Column]) -> tuple[_Format, Iterator[tuple[int, Cells]]]:
    path = file.path
    size = path.stat().st_size
    if not path.is_file():
        raise InvalidInputError("this is a folder or a stream; name a file")
    if size > MAX_FILE_BYTES:
        raise InvalidInputError(
            f"the file has {size >> 20:,} MiB; the limit is {MAX_FILE_BYTES >> 20} MiB, so split it"
        )
    with path.open("rb") as content:
        magic = content.read(4)
    if magic == _OLE_MAGIC:
        raise InvalidInputError(
            "this is an XLS, ET or password-protected workbook; save it as plain XLSX or CSV"
        )
    if magic == _ZIP_MAGIC:
        return _Format.WORKBOOK, read_workbook(path, required, file.headings)
    text = TextFile(path)
    if file.name.lower().endswith(".jsonl") or is_json(text):
        return _Format.JSON_LINES, read_json_lines(text, file.headings)
    return _Format.DELIMITED, read_delimited(text, file.headings)


def _cell_faults(record: Record) -> Iterator[str]:
    for column, cell in record.cells.items():
        limit = MAX_NAME_CHARS if column in _NAMES else MAX_TEXT_CHARS
        if len(cell) > limit:
            yield f"{column} has {len(cell):,} characters; shorten it to {limit:,}"
        elif fault := damage(cell, from_csv=record.from_csv):
            yield f"{column} {fault}"
