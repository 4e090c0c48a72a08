"""Sends one model its prompts, as fast as its limits and its provider allow."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping

import prometheus_client

from gscore_orchestrator.models.backlog import Backlog
from gscore_orchestrator.models.client import ModelClient
from gscore_orchestrator.models.config import ModelConfig
from gscore_orchestrator.models.outcomes import Cause, Failure, Prompt, Reply
from gscore_orchestrator.models.presets import PRESETS
from gscore_orchestrator.models.progress import Tracker
from gscore_orchestrator.models.rate_limits import RequestLimit, TokenLimit
from gscore_orchestrator.models.throttle import Throttle
from gscore_orchestrator.records import Status

CALLS = prometheus_client.Counter("gscore_model_calls", "Calls to model APIs.", ["provider", "outcome"])
_OUTCOMES = {
    Status.SCORED: "answered",
    Status.TRUNCATED: "truncated",
    Status.REFUSED: "refused",
    Cause.THROTTLED: "throttled",
    Cause.FAULT: "fault",
    Cause.ONLY_REASONING: "fault",
    Cause.UNKNOWN_ENDING: "fault",
    Cause.TIMED_OUT: "fault",
    Cause.REJECTED: "rejected",
    Cause.NO_STREAMING: "rejected",
} | {cause: "fatal" for cause in Cause if cause.is_fatal}
# A series that appears with its first count has no increase for an alert to see.
for _provider in PRESETS:
    for _outcome in _OUTCOMES.values():
        CALLS.labels(_provider, _outcome)

# Calls that take long or write a whole reply are paid for, and tend to fail again in the same way.
_MOST_RETRIES = {Cause.REJECTED: 0, Cause.ONLY_REASONING: 1, Cause.UNKNOWN_ENDING: 1, Cause.TIMED_OUT: 2}
# A fault after so long is as good as a timeout, whoever's it was.
_LONG_CALL_SECONDS = 60.0


class Asker:
    """`prompts` is by position. A call keeps its place among those in flight until `keep` has returned,
    so a crash can lose no more replies than the concurrency."""

    def __init__(
        self,
        model: ModelConfig,
        client: ModelClient,
        prompts: Mapping[int, Prompt],
        keep: Callable[[int, Reply], Awaitable[None]],
        progress: Tracker,
        give_up: Callable[[int, Failure], None],
    ) -> None:
        self._model = model
        self._provider = model.provider_name
        self._client = client
        self._prompts = prompts
        self._keep = keep
        self._progress = progress
        self._backlog = Backlog(prompts)
        self._throttle = Throttle(model)
        self._requests = RequestLimit(model.requests_per_minute)
        self._tokens = TokenLimit(model)
        self._calls: set[asyncio.Task[None]] = set()
        self._failure_count: Counter[tuple[int, Cause]] = Counter()
        self._announced: set[Cause] = set()
        self.replies = 0
        self.fatal: Failure | None = None
        self.last_failure: Failure | None = None
        self._give_up = give_up
        self._added = asyncio.Event()

    @property
    def stopped(self) -> str:
        return str(self.fatal or self._throttle.give_up_reason)

    def add(self, position: int) -> None:
        """Takes on a prompt that has since been put in `prompts`."""
        self._backlog.add(position)
        self._added.set()

    async def run(self, *, until_stopped: bool = False) -> None:
        """After a stop it still waits for the calls in flight, which are being paid for."""
        added = asyncio.create_task(self._added.wait())
        try:
            while self._calls or ((self._backlog or until_stopped) and not self.stopped):
                wait = self._start_calls()
                ended, _ = await asyncio.wait(
                    {added, *self._calls},
                    timeout=None if wait == math.inf else wait,
                    return_when=asyncio.FIRST_COMPLETED,
                )
                self._calls.difference_update(ended)
                await asyncio.gather(*ended)
                if added.done():
                    self._added.clear()
                    added = asyncio.create_task(self._added.wait())
        finally:
            for task in (added, *self._calls):
                task.cancel()
            await asyncio.gather(added, *self._calls, return_exceptions=True)

    def _start_calls(self) -> float:
        """Returns the seconds until another may start; infinite if one must end first."""
        while self._backlog and not self.stopped and len(self._calls) < self._throttle.concurrency:
            now = time.monotonic()
            opens_at = max(self._backlog.opens_at, self._throttle.opens_at, self._requests.opens_at)
            if opens_at > now:
                return opens_at - now
            position = self._backlog.peek(now, prefer_fresh=self._throttle.is_failing)
            tokens = self._tokens.needed_for(self._prompts[position].text)
            if (opens_at := self._tokens.opens_at(tokens, now)) > now:
                return opens_at - now
            self._backlog.take(position)
            if self._throttle.is_failing:
                self._backlog.jump()
            self._throttle.start(now)
            self._requests.start(now)
            self._tokens.start(tokens)
            self._calls.add(asyncio.create_task(self._call(position, tokens, now)))
        return math.inf

    async def _call(self, position: int, tokens: int, started: float) -> None:
        prompt = self._prompts[position]
        outcome = await self._client.ask(prompt)
        now = time.monotonic()
        if isinstance(outcome, Reply):
            CALLS.labels(self._provider, _OUTCOMES[outcome.status]).inc()
            used = self._tokens.used_by(
                prompt.text,
                outcome.text + outcome.reasoning,
                outcome.prompt_tokens,
                outcome.completion_tokens,
            )
            self._tokens.end(tokens, used, now)
            self._throttle.replied()
            self.replies += 1
            await self._keep(position, outcome)
        else:
            CALLS.labels(self._provider, _OUTCOMES[outcome.cause]).inc()
            # A call that broke off may have been counted in full.
            was_run = outcome.cause in (Cause.FAULT, Cause.TIMED_OUT) or outcome.cause.is_useless_reply
            self._tokens.end(tokens, tokens if was_run else 0, now)
            self._handle(position, outcome, started, now)
        if self._throttle.concurrency != self._progress.now.concurrency:
            self._progress.update(concurrency=self._throttle.concurrency)

    def _handle(self, position: int, failure: Failure, started: float, now: float) -> None:
        if failure.cause.is_fatal:
            self.fatal = self.fatal or failure
            return
        if failure.cause is Cause.NO_STREAMING:
            self._backlog.retry(position, now)
            if not self._client.streaming:
                self._announce(failure.cause, f"it is asked without streaming: {failure}")
            return
        self.last_failure = failure
        # A model that has replied works, so a rejection is the prompt's fault. It costs nothing to go on.
        if not (self.replies and failure.cause is Cause.REJECTED):
            self._throttle.failed(failure, started, now)
        if self._throttle.is_failing:
            self._announce(failure.cause, f"still trying after several failures in a row: {failure}")
        took_long = failure.cause is Cause.FAULT and now - started >= _LONG_CALL_SECONDS
        cause = Cause.TIMED_OUT if took_long else failure.cause
        self._failure_count[position, cause] += 1
        failures = self._failure_count[position, cause]
        retries = min(self._model.retries, _MOST_RETRIES.get(cause, math.inf))
        # A rate limit is not the prompt's fault, so it uses up none of the prompt's retries.
        if cause is Cause.THROTTLED or failures <= retries:
            self._backlog.retry(position, now + self._throttle.pause_after(failures))
            self._progress.count(retries=1)
        else:
            self._give_up(position, failure)
            self._progress.count(done=1, failed=1)

    def _announce(self, cause: Cause, notice: str) -> None:
        if cause not in self._announced:
            self._announced.add(cause)
            self._progress.update(notice=notice)
