"""Registers, lists, hands out and deletes question sets."""

import asyncio
import hashlib
import re
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import sqlalchemy as sa

from gscore.auth import Caller
from gscore.errors import ConflictError, InvalidInputError, PermissionDeniedError
from gscore.v1 import evaluation_pb2 as pb
from gscore_orchestrator.files.question_file import read_questions
from gscore_orchestrator.files.submission import write_official_csv, write_official_xlsx
from gscore_orchestrator.files.tables import InputFile
from gscore_orchestrator.problems import FaultError, Problems
from gscore_orchestrator.records import Question, questions_hash
from gscore_orchestrator.scores.marking import check_references
from gscore_orchestrator.scores.panel import Panel
from gscore_orchestrator.server.sets.disclosure import (
    View,
    described_set,
    with_rough_length,
)
from gscore_orchestrator.server.sets.quota import Quota
from gscore_orchestrator.server.sets.withholding import FEWEST_QUESTIONS
from gscore_orchestrator.server.storage import checked_files
from gscore_orchestrator.server.storage.folders import Download, StoredFolder
from gscore_orchestrator.server.storage.rows import UNFINISHED, Kind, StoredSet, set_named
from gscore_orchestrator.server.storage.tables import evaluations, question_sets
from gscore_orchestrator.server.uploads import Uploads, as_described, scratch_folder
from gscore_orchestrator.store.database import Store
from gscore_orchestrator.store.judgements import judgements
from gscore_orchestrator.store.replies import ReplyStore

_FOR_CALLERS = "questions.csv"
_WORKBOOK = "questions.xlsx"
_AS_REGISTERED = "registered"


class QuestionSets:
    def __init__(self, store: Store, panel: Panel, uploads: Uploads, daily_submissions: int) -> None:
        self._daily_submissions = daily_submissions
        self._store = store
        self._panel = panel
        self._uploads = uploads

    async def register(
        self, caller: Caller, request: pb.RegisterQuestionSetRequest, file: InputFile
    ) -> pb.RegisterQuestionSetResponse:
        caller.require_admin()
        with as_described(file, request) as described:
            new = await self._checked(request, described)

        def insert(connection: sa.Connection) -> None:
            connection.execute(question_sets.insert().values(asdict(new)))
            folder = StoredFolder(new.id)
            folder.put(connection, file.path, _AS_REGISTERED)
            folder.put(connection, file.path.with_name(_FOR_CALLERS))
            folder.put(connection, file.path.with_name(checked_files.QUESTIONS))

        try:
            await self._store.write(insert)
        except sa.exc.IntegrityError:
            old = await self._store.read(lambda connection: set_named(connection, new.name))
            if (old.fingerprint, old.hidden) != (new.fingerprint, new.hidden):
                raise ConflictError(
                    f"another question set is called {new.name}; choose a new name, or delete that set"
                ) from None
            new = old
        return pb.RegisterQuestionSetResponse(question_set=described_set(new))

    async def _checked(self, request: pb.RegisterQuestionSetRequest, file: InputFile) -> StoredSet:
        if not re.fullmatch(r"\w[\w.-]{0,63}", request.name):
            raise FaultError("bad_set_name")
        problems = Problems()
        questions = await self._uploads.read(lambda: read_questions([file], problems))
        panel = self._panel.with_options(cache_scope="registering")
        questions = await check_references(
            panel, questions, problems, skip_unusable=request.skip_unusable_references
        )
        problems.raise_if_any()
        return await self._uploads.read(lambda: _prepare(request, file, questions))

    async def list(self, caller: Caller) -> pb.ListQuestionSetsResponse:
        def read(connection: sa.Connection) -> pb.ListQuestionSetsResponse:
            listed = pb.ListQuestionSetsResponse()
            query = sa.select(question_sets).order_by(question_sets.c.created_at.desc())
            for row in connection.execute(query).mappings().all():
                listed.question_sets.append(described_set(StoredSet(**row)))
                if not caller.admin:
                    quota = Quota.of(connection, row["id"], caller.id, self._daily_submissions)
                    listed.question_sets[-1].quota.CopyFrom(quota.described())
            return listed

        return await self._store.read(read)

    async def download(self, caller: Caller, request: pb.DownloadQuestionsRequest) -> Download:
        stored = await self._store.read(lambda connection: set_named(connection, request.name))
        if request.format not in ("", "csv", "xlsx") or (request.format and request.references):
            raise InvalidInputError("format must be csv or xlsx; the registered file comes only as it is")
        if request.format == "xlsx":
            await self._keep_workbook(stored)
            return Download(f"{stored.name}.xlsx", StoredFolder(stored.id).read(self._store, _WORKBOOK))
        if not request.references:
            return Download(f"{stored.name}.csv", StoredFolder(stored.id).read(self._store, _FOR_CALLERS))
        if not View(caller, stored).sees_references:
            raise PermissionDeniedError("the references of a hidden set need an admin's token")
        return Download(stored.file_name, StoredFolder(stored.id).read(self._store, _AS_REGISTERED))

    async def _keep_workbook(self, stored: StoredSet) -> None:
        """It is written when first asked for."""
        folder = StoredFolder(stored.id)
        if _WORKBOOK in await self._store.read(folder.names):
            return
        questions = await stored_questions(self._store, stored.id)
        # Two first requests may meet, and either's file will do.
        with scratch_folder() as scratch, suppress(sa.exc.IntegrityError):
            path = Path(scratch) / _WORKBOOK
            await self._uploads.read(lambda: write_official_xlsx(path, questions))
            await self._store.write(lambda connection: folder.put(connection, path))

    async def delete(self, caller: Caller, name: str) -> pb.DeleteQuestionSetResponse:
        caller.require_admin()

        def delete(connection: sa.Connection) -> tuple[str, ...]:
            stored = set_named(connection, name, lock=True)
            own = sa.select(evaluations.c.id).where(evaluations.c.set_id == stored.id)
            if connection.scalar(own.where(evaluations.c.state.in_(UNFINISHED))):
                raise ConflictError(f"{name} has unfinished evaluations; cancel them first")
            runs = tuple(connection.scalars(own.where(evaluations.c.kind == Kind.RUN)))
            connection.execute(judgements.delete().filter_by(scope=stored.cache_scope))
            connection.execute(question_sets.delete().where(question_sets.c.id == stored.id))
            return runs

        for run_id in await self._store.write(delete):
            await ReplyStore(self._store, run_id).forget()
        return pb.DeleteQuestionSetResponse()


async def stored_questions(store: Store, set_id: str) -> list[Question]:
    with scratch_folder() as scratch:
        file = await StoredFolder(set_id).copy(store, checked_files.QUESTIONS, Path(scratch))
        return await asyncio.to_thread(checked_files.load_questions, file)


def _prepare(request: pb.RegisterQuestionSetRequest, file: InputFile, questions: list[Question]) -> StoredSet:
    """Writes the set's files beside the upload."""
    referenced = sum(question.has_reference for question in questions)
    if not request.open:
        if 0 < referenced < FEWEST_QUESTIONS:
            raise FaultError("too_few_to_hide", least=FEWEST_QUESTIONS)
        questions = [with_rough_length(question) for question in questions]
    checked_files.save_questions(file.path.with_name(checked_files.QUESTIONS), questions)
    with file.path.with_name(_FOR_CALLERS).open("w", encoding="utf-8", newline="") as csv:
        write_official_csv(csv, questions)
    return StoredSet(
        name=request.name,
        hidden=not request.open,
        fingerprint=questions_hash(questions) + file_digest(file.path.with_name(_FOR_CALLERS)),
        file_name=file.name,
        questions=len(questions),
        subjects=len({question.subject for question in questions}),
        referenced=referenced,
        numbered=file.found.is_numbered,
    )


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
