"""One model's part of a run: its stored answers, then its new ones."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from gscore_orchestrator.models.ask import Unanswered, ask_model
from gscore_orchestrator.models.config import ModelConfig
from gscore_orchestrator.models.outcomes import Reply
from gscore_orchestrator.models.progress import ModelProgress, Tracker
from gscore_orchestrator.records import Answer, Question, Status
from gscore_orchestrator.runs.plan import ModelPlan, Plan
from gscore_orchestrator.runs.usage import usage_of
from gscore_orchestrator.store.replies import ReplyInfo, ReplyStore


class ModelRun:
    def __init__(
        self,
        plan: Plan,
        own: ModelPlan,
        stored: Mapping[int, ReplyInfo],
        store: ReplyStore,
        on_progress: Callable[[ModelProgress], None],
    ) -> None:
        self._plan = plan
        self._own = own
        self._store = store
        self._replies = {call: stored[reply_id] for call, reply_id in own.reused.items()}
        self._first_reply = own.first_reply
        start = ModelProgress(
            model=own.model.name,
            total=len(plan.calls),
            done=len(self._replies),
            stored=len(self._replies),
            refused=sum(info.status == Status.REFUSED for info in self._replies.values()),
            concurrency=own.model.concurrency,
            notice=own.notice,
        )
        self.progress = Tracker(start, on_progress)

    async def ask(self, deliver: Callable[[Question, Answer], None]) -> None:
        """Delivers an answer for each call that had none, if only a failed one."""

        async def keep(call: int, reply: Reply) -> None:
            info = self._info(call, reply)
            self._first_reply = self._first_reply or info
            await self._store.add(info, reply.text, reply.reasoning)
            self._replies[call] = info
            self.progress.count(done=1, refused=reply.status is Status.REFUSED)
            asked, sample = self._plan.question_and_sample(call)
            deliver(
                asked.question, Answer(reply.text, reply.status, sample=sample, reasoning=reply.reasoning)
            )

        if not (prompts := self._plan.prompts(but=self._replies)):
            return
        on_relaxed = None if self._first_reply else self._go_on_as
        why = await ask_model(self._own.model, prompts, keep, self.progress, on_relaxed)
        if failed := [call for call in prompts if call not in self._replies]:
            for asked, sample in map(self._plan.question_and_sample, failed):
                deliver(asked.question, Answer("", Status.FAILED, sample=sample))
            self.progress.update(done=len(self._plan.calls), failed=len(failed), problem=self._problem(why))

    def usage(self) -> dict[str, Any]:
        new = [info for call, info in self._replies.items() if call not in self._own.reused]
        return usage_of(self._own.model, list(self._replies.values()), self._first_reply, new)

    async def _go_on_as(self, model: ModelConfig) -> None:
        self._own = replace(self._own, model=model)
        await self._store.set_models({model.name: self._own.asked_model})

    def _info(self, call: int, reply: Reply) -> ReplyInfo:
        asked, sample = self._plan.question_and_sample(call)
        return ReplyInfo(
            model=self._own.model.name,
            round=self._own.round,
            base_url=self._own.model.url,
            question=asked.label,
            sample=sample,
            prompt_hash=asked.prompt_hash,
            reference_length=asked.reference_length,
            token_limit=self._own.model.token_limit,
            status=reply.status.value,
            finish_reason=reply.finish_reason,
            prompt_tokens=reply.prompt_tokens,
            completion_tokens=reply.completion_tokens,
            latency_seconds=reply.latency_seconds,
            received_at=datetime.now(UTC),
        )

    def _problem(self, why: Unanswered) -> str:
        if why.stopped:
            return f"stopped: {why.stopped}"
        call, failure = min(why.failures.items())
        question = self._plan.question_and_sample(call)[0].question
        where = question.origin or f"question {question.id}"
        what = "samples" if self._plan.samples > 1 else "questions"
        return f"no answer to {len(why.failures):,} of the {what}. The first, {where}: {failure}"
