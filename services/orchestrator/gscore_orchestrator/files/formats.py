"""Tells a file's format by its content, and reads it as numbered rows."""

import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from gscore_orchestrator.files import unpacker
from gscore_orchestrator.files.delimited import read_delimited
from gscore_orchestrator.files.grids import GridRows, IsKnown, cells_under, find_header
from gscore_orchestrator.files.json_rows import DECODER, MAX_ROWS, is_json, rows_in_text
from gscore_orchestrator.files.paths import LostCell
from gscore_orchestrator.files.text_files import TextFile
from gscore_orchestrator.problems import FaultError, quoted

_MAX_WORKBOOK_BYTES = 256 * 2**20
_MAX_SECONDS = 120
# JSON this short cannot fill the memory, so it is not worth a process.
_SMALL_BYTES = 2**20


@dataclass(frozen=True)
class Table:
    rows: Callable[[Callable[[Iterable[str]], bool]], Iterable[tuple[int, Any]]]
    """From the start. Its argument says whether a sheet with some headings is the one sought."""
    is_grid: bool = False
    """Every cell is text, and a blank one may be unfilled."""
    is_csv: bool = False
    """Only a cell's shape shows that a spreadsheet has rewritten it."""
    may_be_garbled: bool = False
    """It has so little Chinese, if any, that GBK would pass for UTF-8."""


class Opener:
    """What it unpacks stays on disk for as long as it is kept."""

    def __init__(self, max_bytes: int, is_known: IsKnown) -> None:
        self._max_bytes = max_bytes
        self._is_known = is_known

    def open(self, path: Path, name: str) -> Table:
        size = path.stat().st_size
        if not path.is_file():
            raise FaultError("not_a_file")
        if size > self._max_bytes:
            raise FaultError("too_large", size=size >> 20, limit=self._max_bytes >> 20)
        if _magic(path).startswith(b"\x1f\x8b"):
            path = self._gunzipped(path)
        match _magic(path):
            case b"PAR1":
                return self._unpacked_rows("Parquet", path)
            case b"PK\x03\x04" if self._is_inspect_log(path):
                return self._unpacked_rows("Inspect", path)
            case b"PK\x03\x04" | b"\xd0\xcf\x11\xe0":
                sheets = self._unpack("workbook", path)
                return Table(lambda fits: self._sheet_rows(sheets, fits), is_grid=True)
        text = TextFile(path)
        return replace(self._text_rows(text, name), may_be_garbled=text.may_be_garbled)

    def _text_rows(self, text: TextFile, name: str) -> Table:
        path = text.path
        first, second, *_ = (
            *islice(filter(str.strip, islice(text.lines(split_long=True), MAX_ROWS)), 2),
            "",
            "",
        )
        # By its name, a JSON file with a bad first line is refused as JSON, and not as CSV.
        if not (is_json(first) or name.lower().removesuffix(".gz").endswith((".jsonl", ".json"))):
            return Table(lambda _: read_delimited(text, self._is_known), is_grid=True, is_csv=True)
        if second and first.lstrip().startswith("{") and first.rstrip(" \t").endswith("}\n"):
            return Table(lambda _: _json_lines(text, DECODER.decode))
        if path.stat().st_size > _SMALL_BYTES:
            return self._unpacked_rows("JSON", path, text.encoding)
        rows = _parsed(lambda whole: list(rows_in_text(whole)), "".join(text), None)
        return Table(lambda _: enumerate(rows, 1))

    def _scratch_file(self) -> Path:
        folder = tempfile.mkdtemp(prefix="gscore-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder, "unpacked")

    def _gunzipped(self, path: Path) -> Path:
        unpacked = self._scratch_file()
        try:
            with gzip.open(path) as source, unpacked.open("wb") as target:
                while data := source.read(2**20):
                    if target.tell() + len(data) > self._max_bytes:
                        raise FaultError("unpacks_too_large", limit=self._max_bytes >> 20)
                    target.write(data)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise FaultError("damaged_file", format="gzip") from None
        return unpacked

    def _is_inspect_log(self, path: Path) -> bool:
        try:
            with zipfile.ZipFile(path) as archive:
                members = archive.infolist()
        except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError):
            raise FaultError("damaged_workbook") from None
        is_log = any(member.filename in ("header.json", "_journal/start.json") for member in members)
        limit = self._max_bytes if is_log else _MAX_WORKBOOK_BYTES
        if sum(member.file_size for member in members) > limit:
            raise FaultError("unpacks_too_large", limit=limit >> 20)
        return is_log

    def _unpack(self, kind: str, path: Path, encoding: str = "") -> Path:
        unpacked = self._scratch_file()
        limit = _MAX_WORKBOOK_BYTES if kind == "workbook" else self._max_bytes
        command = [sys.executable, "-P", "-m", unpacker.__name__, kind, str(path), str(limit), encoding]
        # Thread pools and Arrow's own allocator would reserve much of the capped memory.
        frugal = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
        too_large = FaultError("unpacks_too_large", limit=limit >> 20)
        try:
            with unpacked.open("wb") as file:
                done = subprocess.run(
                    command,
                    stdout=file,
                    stderr=subprocess.PIPE,
                    env=os.environ | frugal,
                    timeout=_MAX_SECONDS,
                )
        except subprocess.TimeoutExpired:
            raise too_large from None
        match done.returncode:
            case 0:
                return unpacked
            case unpacker.NOT_JSON:
                line, position, reason = json.loads(done.stderr.splitlines()[-1])
                raise FaultError("not_json", line, reason=reason, position=position)
            case unpacker.TOO_DEEP:
                raise FaultError("nested_too_deeply")
            case unpacker.UNREADABLE:
                raise FaultError("damaged_workbook" if kind == "workbook" else "damaged_file", format=kind)
        raise too_large

    def _unpacked_rows(self, kind: str, path: Path, encoding: str = "") -> Table:
        unpacked = self._unpack(kind, path, encoding)
        return Table(lambda _: _json_lines(self._lines(unpacked), json.loads))

    def _lines(self, unpacked: Path) -> Iterator[str]:
        with unpacked.open(encoding="utf-8", newline="\n") as file:
            yield from file

    def _sheet_rows(self, unpacked: Path, fits: Callable[[Iterable[str]], bool]) -> GridRows:
        """Reads the one sheet that fits, or else the sheet that comes closest."""
        sheets = {
            name: [[cell if isinstance(cell, str) else LostCell(cell[0]) for cell in row] for row in rows]
            for name, rows in map(json.loads, self._lines(unpacked))
            if rows
        }
        headers = {name: find_header(rows, self._is_known) for name, rows in sheets.items()}
        fitting = [name for name, (position, _) in headers.items() if fits(sheets[name][position])]
        if len(fitting) > 1:
            raise FaultError("several_sheets", names=", ".join(map(quoted, fitting[:5])))
        for name in fitting or sorted(headers, key=lambda name: -headers[name][1])[:1]:
            position, rows = headers[name][0], sheets[name]
            yield from cells_under(rows[position], position + 1, rows[position + 1 :], self._is_known)


def _magic(path: Path) -> bytes:
    with path.open("rb") as content:
        return content.read(4)


def _json_lines(lines: Iterable[str], decode: Callable[[str], Any]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines, 1):
        yield number, {} if line.isspace() or not line else _parsed(decode, line, number)


def _parsed(decode: Callable[[str], Any], text: str, line: int | None) -> Any:
    try:
        return decode(text)
    except json.JSONDecodeError as error:
        raise FaultError("not_json", line or error.lineno, reason=error.msg, position=error.colno) from None
    except RecursionError:
        raise FaultError("nested_too_deeply", line or 1) from None
