"""A program that prints a packed file as JSON Lines: a row a line, or for a workbook, a sheet a line.

A file of a few kilobytes can ask for terabytes, by one far-off cell or one long string used many times,
and a failed allocation aborts the reader. So it runs in a process of its own, with capped memory.
"""

import json
import resource
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from gscore_orchestrator.files.json_rows import DECODER, MAX_ROWS, inspect_rows, rows_in_text

UNREADABLE = 65
NOT_JSON = 66
TOO_DEEP = 67
_MAX_MEMORY = 1536 * 2**20


def _workbook(path: Path) -> Iterator[Any]:
    from gscore_orchestrator.files.workbook_cells import visible_sheets

    return iter(visible_sheets(path).items())


def _parquet(path: Path) -> Iterator[Any]:
    from pyarrow.parquet import ParquetFile

    for batch in ParquetFile(path, pre_buffer=False).iter_batches(1024, use_threads=False):
        for position, field in enumerate(batch.schema):
            # As a double, the 32-bit 0.3 would be 0.30000001192092896.
            if field.type == "float32":
                batch = batch.set_column(position, field.name, batch[position].cast("string").cast("float64"))
        yield from batch.to_pylist()


def _inspect_log(path: Path) -> Iterator[Any]:
    # Its members are packed with Zstandard.
    if sys.version_info >= (3, 14):
        from zipfile import ZipFile
    else:
        from backports.zstd.zipfile import ZipFile

    with ZipFile(path) as archive:
        names = dict.fromkeys(archive.namelist())

        def member(name: str) -> Any:
            return DECODER.decode(archive.read(name).decode())

        header = member("header.json" if "header.json" in names else "_journal/start.json")
        yield from inspect_rows(header, (member(name) for name in names if name.startswith("samples/")))


def _not_json(value: object) -> object:
    return {"bytes": len(value)} if isinstance(value, bytes) else str(value)


def main(kind: str, name: str, limit: str, encoding: str) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(limit), int(limit)))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, _MAX_MEMORY))
    readers = {"workbook": _workbook, "Parquet": _parquet, "Inspect": _inspect_log}
    path = Path(name)
    write = json.JSONEncoder(ensure_ascii=False, default=_not_json).encode
    try:
        rows = rows_in_text(path.read_text(encoding)) if kind == "JSON" else readers[kind](path)
        for row in islice(rows, MAX_ROWS + 1):
            sys.stdout.buffer.write(f"{write(row)}\n".encode(errors="backslashreplace"))
        sys.stdout.buffer.flush()
    except json.JSONDecodeError as error:
        print(json.dumps([error.lineno, error.colno, error.msg]), file=sys.stderr)
        sys.exit(NOT_JSON if kind == "JSON" else UNREADABLE)
    except RecursionError:
        sys.exit(TOO_DEEP)
    except Exception as error:
        # Each library has errors of its own for a damaged file.
        if isinstance(error, MemoryError) or any(
            each in str(error) for each in ("limit exceeded", "too large")
        ):
            raise
        sys.exit(UNREADABLE)


if __name__ == "__main__":
    main(*sys.argv[1:])
