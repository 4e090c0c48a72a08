"""Keeps files in the store, so that orchestrators and Jobs need no shared disk."""

import asyncio
import itertools
import zlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from gscore.errors import NotFoundError
from gscore_orchestrator.marksheet import Marksheet
from gscore_orchestrator.outputs import lines
from gscore_orchestrator.outputs.stored import read_result
from gscore_orchestrator.problems import quoted
from gscore_orchestrator.server.storage.rows import equals
from gscore_orchestrator.server.storage.tables import file_pieces
from gscore_orchestrator.server.uploads import scratch_folder
from gscore_orchestrator.store.database import Store

_PIECE_BYTES = 2**20


@dataclass(frozen=True)
class Download:
    name: str
    pieces: AsyncIterator[bytes]


@dataclass(frozen=True)
class StoredFolder:
    """Files of a question set or of one of its evaluations. They are deleted with the set."""

    set_id: str
    name: str = ""

    def put(self, connection: sa.Connection, path: Path, name: str = "") -> None:
        """Stores the file under `name`, or else its own."""
        place = {"set_id": self.set_id, "folder": self.name, "name": name or path.name}
        with path.open("rb") as file:
            # An empty last piece marks the end, so a file deleted while it is read is never merely short.
            for number, data in enumerate(
                itertools.chain(iter(partial(file.read, _PIECE_BYTES), b""), [b""])
            ):
                connection.execute(
                    file_pieces.insert().values(**place, number=number, data=zlib.compress(data, 1))
                )

    def delete(self, connection: sa.Connection) -> None:
        connection.execute(file_pieces.delete().where(self._own))

    def names(self, connection: sa.Connection) -> list[str]:
        return sorted(
            connection.scalars(sa.select(file_pieces.c.name).where(self._own, file_pieces.c.number == 0))
        )

    async def read(self, store: Store, name: str) -> AsyncIterator[bytes]:
        for number in itertools.count():
            data = await store.read(partial(self._piece, name, number))
            if not data:
                return
            yield data

    async def copy(self, store: Store, name: str, into: Path) -> Path:
        with (into / name).open("wb") as file:
            async for data in self.read(store, name):
                file.write(data)
        return into / name

    @property
    def _own(self) -> sa.ColumnElement[bool]:
        return (file_pieces.c.set_id == self.set_id) & (file_pieces.c.folder == self.name)

    def _piece(self, name: str, number: int, connection: sa.Connection) -> bytes:
        which = (self._own, equals(file_pieces.c.name, name), file_pieces.c.number == number)
        data = connection.scalar(sa.select(file_pieces.c.data).where(*which))
        if data is None:
            raise NotFoundError(f"there is no file {quoted(name)}")
        return zlib.decompress(data)


def input_folder(set_id: str, evaluation_id: str) -> StoredFolder:
    return StoredFolder(set_id, f"{evaluation_id}/input")


def result_folder(set_id: str, evaluation_id: str) -> StoredFolder:
    return StoredFolder(set_id, f"{evaluation_id}/result")


async def stored_result(
    store: Store, set_id: str, evaluation_id: str, *, with_texts: bool = False
) -> Marksheet:
    with scratch_folder() as scratch:
        for name in [lines.SUMMARY, lines.SCORES] + [lines.TEXTS] * with_texts:
            await result_folder(set_id, evaluation_id).copy(store, name, Path(scratch))
        sheet, _ = await asyncio.to_thread(read_result, Path(scratch))
        return sheet
