"""Asks a model prompts as they come up, all within one set of limits."""

import asyncio
import itertools
import time

from gscore_orchestrator.models.asker import Asker
from gscore_orchestrator.models.client import open_client
from gscore_orchestrator.models.config import ModelConfig
from gscore_orchestrator.models.outcomes import Cause, Failure, Prompt, Reply
from gscore_orchestrator.models.progress import ModelProgress, Tracker
from gscore_orchestrator.models.transport import check_access

# A model that was given up is spared calls for this long. A server must not give it up for good.
REST_SECONDS = 60.0


class UnansweredError(Exception):
    """The message says why, and holds no key."""


class ModelQueue:
    def __init__(self, model: ModelConfig) -> None:
        self._model = model
        self._numbers = itertools.count()
        self._prompts: dict[int, Prompt] = {}
        self._waiting: dict[int, asyncio.Future[Reply]] = {}
        self._asker: Asker | None = None
        self._serving: asyncio.Task[None] | None = None
        self._given_up = ""
        self._rests_until = 0.0

    async def ask(self, prompt: Prompt) -> Reply:
        if time.monotonic() < self._rests_until:
            raise UnansweredError(self._given_up)
        if self._serving is None:
            check_access(self._model)
        number = next(self._numbers)
        self._prompts[number] = prompt
        reply = self._waiting[number] = asyncio.Future[Reply]()
        if self._asker:
            self._asker.add(number)
        self._serving = self._serving or asyncio.create_task(self._serve())
        return await reply

    async def close(self) -> None:
        if self._serving:
            self._serving.cancel()
            await asyncio.wait([self._serving])

    async def _serve(self) -> None:
        why = "the work was stopped"
        try:
            asker = await self._until_given_up()
            rejects_greedy = asker.fatal and asker.fatal.cause is Cause.BAD_TEMPERATURE and not asker.replies
            if rejects_greedy and (relaxed := self._model.without_temperature()):
                self._model = relaxed
                asker = await self._until_given_up()
            why = self._given_up = asker.stopped
            self._rests_until = time.monotonic() + REST_SECONDS
        finally:
            self._serving = None
            for number in list(self._waiting):
                self._settle(number, UnansweredError(why))

    async def _until_given_up(self) -> Asker:
        async def keep(number: int, reply: Reply) -> None:
            self._settle(number, reply)

        def give_up(number: int, failure: Failure) -> None:
            self._settle(number, UnansweredError(str(failure)))

        unwatched = Tracker(ModelProgress(model=self._model.name, total=0), lambda progress: None)
        async with open_client(self._model) as client:
            asker = self._asker = Asker(self._model, client, self._prompts, keep, unwatched, give_up)
            try:
                await asker.run(until_stopped=True)
            finally:
                self._asker = None
        return asker

    def _settle(self, number: int, outcome: Reply | UnansweredError) -> None:
        del self._prompts[number]
        if not (waiting := self._waiting.pop(number)).done():
            if isinstance(outcome, Reply):
                waiting.set_result(outcome)
            else:
                waiting.set_exception(outcome)
