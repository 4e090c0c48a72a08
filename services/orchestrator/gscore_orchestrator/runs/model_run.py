"""One model's part of a run: its stored answers, then its new ones."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from gscore_orchestrator.models.asker import Asker
from gscore_orchestrator.models.client import open_client
from gscore_orchestrator.models.outcomes import Cause, Failure, Reply
from gscore_orchestrator.models.progress import ModelProgress, Tracker
from gscore_orchestrator.records import Answer, Status
from gscore_orchestrator.runs.plan import AskedQuestion, ModelPlan, without_temperature
from gscore_orchestrator.runs.usage import usage_of
from gscore_orchestrator.store.replies import ReplyInfo, ReplyStore

_ADVICE = {
    Cause.WRONG_URL: "A base URL usually ends in /v1.",
    Cause.BAD_TEMPERATURE: 'In models.toml, temperature = "default" sends none.',
    Cause.ONLY_REASONING: "If all replies are like this, the server's reasoning parser may be the wrong one.",
}
_NO_KEY_ADVICE = (
    "No key was sent: name its environment variable with --api-key-env, or api_key_env in models.toml."
)


class ModelRun:
    def __init__(
        self,
        plan: ModelPlan,
        questions: Sequence[AskedQuestion],
        stored: Mapping[int, ReplyInfo],
        store: ReplyStore,
        on_progress: Callable[[ModelProgress], None],
    ) -> None:
        self.model = plan.model
        self.infos = {position: stored[reply_id] for position, reply_id in plan.reused.items()}
        self._questions = questions
        self._store = store
        self._plan = plan
        self._first_reply = plan.first_reply
        start = ModelProgress(
            model=self.model.name,
            total=len(questions),
            done=len(self.infos),
            stored=len(self.infos),
            refused=sum(info.status == Status.REFUSED for info in self.infos.values()),
            concurrency=self.model.concurrency,
            notice=plan.notice,
        )
        self.progress = Tracker(start, on_progress)

    async def ask(self, deliver: Callable[[AskedQuestion, Answer], None]) -> None:
        """Delivers an answer for each question that had none, if only a failed one."""
        if not self._unanswered():
            return
        asker = await self._ask_once(deliver)
        relaxed = without_temperature(self.model)
        rejects_greedy = asker.fatal and asker.fatal.cause is Cause.BAD_TEMPERATURE
        if rejects_greedy and relaxed and not self._first_reply:
            self.model = relaxed
            await self._store.set_models({relaxed.name: replace(self._plan, model=relaxed).asked_model})
            self.progress.update(
                notice="it takes no temperature of ours, so it is asked at its own", done=0, failed=0
            )
            asker = await self._ask_once(deliver)
        if unanswered := self._unanswered():
            for position in unanswered:
                deliver(self._questions[position], Answer("", Status.FAILED))
            is_cut_short = len(unanswered) > len(asker.failures)
            problem = f"stopped: {self._explained(asker)}" if is_cut_short else self._describe_failures(asker)
            self.progress.update(done=len(self._questions), failed=len(unanswered), problem=problem)

    def usage(self) -> dict[str, Any]:
        asked = len(self.infos) - len(self._plan.reused)
        return usage_of(self.model, list(self.infos.values()), self._first_reply, asked)

    def _unanswered(self) -> dict[int, str]:
        return {
            position: asked.prompt
            for position, asked in enumerate(self._questions)
            if position not in self.infos
        }

    async def _ask_once(self, deliver: Callable[[AskedQuestion, Answer], None]) -> Asker:
        async def keep(position: int, reply: Reply) -> None:
            asked = self._questions[position]
            info = self._info(asked, reply)
            self._first_reply = self._first_reply or info
            await self._store.add(info, reply.text)
            self.infos[position] = info
            self.progress.count(done=1, refused=reply.status is Status.REFUSED)
            deliver(asked, Answer(reply.text, reply.status))

        async with open_client(self.model) as client:
            asker = Asker(self.model, client, self._unanswered(), keep, self.progress)
            await asker.run()
        return asker

    def _info(self, asked: AskedQuestion, reply: Reply) -> ReplyInfo:
        return ReplyInfo(
            model=self.model.name,
            round=self._plan.round,
            base_url=self.model.url,
            question=asked.label,
            prompt_hash=asked.prompt_hash,
            reference_length=asked.reference_length,
            token_limit=self.model.token_limit,
            status=reply.status.value,
            finish_reason=reply.finish_reason,
            prompt_tokens=reply.prompt_tokens,
            completion_tokens=reply.completion_tokens,
            latency_seconds=reply.latency_seconds,
            received_at=datetime.now(UTC),
        )

    def _explained(self, asker: Asker) -> str:
        return asker.stopped + self._advice(asker.fatal or asker.last_failure)

    def _advice(self, failure: Failure | None) -> str:
        if failure is None:
            return ""
        lacks_key = failure.cause is Cause.BAD_KEY and self.model.key_variable is None
        advice = _NO_KEY_ADVICE if lacks_key else _ADVICE.get(failure.cause)
        return f". {advice}" if advice else ""

    def _describe_failures(self, asker: Asker) -> str:
        position, failure = min(asker.failures.items())
        question = self._questions[position].question
        where = question.origin or f"question {question.id}"
        return (
            f"no answer to {len(asker.failures):,} of the questions. The first, {where}: {failure}"
            + self._advice(failure)
        )
