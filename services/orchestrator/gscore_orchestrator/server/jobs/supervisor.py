"""Sees to it that the oldest unfinished evaluations are launched. Every orchestrator does the same."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import sqlalchemy as sa

from gscore_orchestrator.server.jobs.launcher import Launcher
from gscore_orchestrator.server.jobs.metrics import StoreMetrics
from gscore_orchestrator.server.storage.rows import UNFINISHED, Kind, State, finish
from gscore_orchestrator.server.storage.tables import evaluations
from gscore_orchestrator.store.database import Store

logger = logging.getLogger(__name__)

_ROUND_SECONDS = 2


class Supervisor:
    def __init__(self, store: Store, launcher: Launcher, at_once: int) -> None:
        self._store = store
        self._launcher = launcher
        self._at_once = at_once
        self._metrics = StoreMetrics()
        self._woken = asyncio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def cancel(self, evaluation_id: str) -> None:
        """Should the launcher fail to, the worker stops by itself when it next renews its lease."""
        with _logging_failure(f"cannot remove the launch of {evaluation_id}"):
            await self._launcher.cancel(evaluation_id)
        self.wake()

    async def run(self) -> None:
        while True:
            self._woken.clear()
            with _logging_failure("cannot look for evaluations to launch"):
                await self._store.read(self._metrics.refresh)
                for evaluation_id, kind in await self._store.read(self._due):
                    with _logging_failure(f"cannot launch {evaluation_id}"):
                        await self._attend_to(evaluation_id, kind)
            with suppress(TimeoutError):
                async with asyncio.timeout(_ROUND_SECONDS):
                    await self._woken.wait()

    def _due(self, connection: sa.Connection) -> list[tuple[str, Kind]]:
        """Each kind has its own places, so that hours of a run hold up no submission. So has rescoring."""
        unfinished = sa.select(evaluations.c.id).where(evaluations.c.state.in_(UNFINISHED))
        oldest = unfinished.order_by(evaluations.c.created_at, evaluations.c.id).limit(self._at_once)
        is_first = evaluations.c.rescored_from.is_(None)
        # A rescoring asks no model, so it is launched as a submission is: without the models' keys.
        queues = [
            *((is_first & (evaluations.c.kind == kind), kind) for kind in Kind),
            (~is_first, Kind.SUBMISSION),
        ]
        return [(each, kind) for queue, kind in queues for each in connection.scalars(oldest.where(queue))]

    async def _attend_to(self, evaluation_id: str, kind: Kind) -> None:
        launch = await self._launcher.find(evaluation_id)
        if launch is None:
            await self._launcher.launch(evaluation_id, kind)
        elif (failure := launch.failure) is not None:
            which = evaluations.c.id == evaluation_id
            await self._store.write(lambda connection: finish(connection, which, State.FAILED, failure))


@contextmanager
def _logging_failure(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        logger.error("%s: %s", what, error)
