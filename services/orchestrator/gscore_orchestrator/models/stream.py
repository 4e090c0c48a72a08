"""Gathers the events of a streamed reply, in either dialect, into the body of an unstreamed one."""

from typing import Any

from gscore.limits import MAX_TEXT_CHARS
from gscore_orchestrator.models.dialects import parsed, text_and_reasoning
from gscore_orchestrator.models.errors import is_error
from gscore_orchestrator.models.loops import is_looping
from gscore_orchestrator.models.presets import Dialect

_CHARS_BETWEEN_CHECKS = 2000
_ERROR_FIELDS = frozenset(("error", "error_code", "code", "base_resp"))


class Stream:
    """`take` runs for every token of every call, so it works on plain dictionaries and leaves the checking
    of their values to whoever reads `body`."""

    def __init__(self, dialect: Dialect) -> None:
        self._gather = self._gather_anthropic if dialect is Dialect.ANTHROPIC else self._gather_openai
        self._text: list[str] = []
        self._reasoning: list[str] = []
        self._refusal = False
        self._flag = 0
        self._usage: dict[str, Any] = {}
        self._finish_reason = ""
        self._length = 0
        self._next_check = _CHARS_BETWEEN_CHECKS
        self.is_over = False
        """No further event can matter."""
        self.is_stopped = False
        """We ended it, because the model would not."""
        self.is_garbled = False
        self.error: dict[str, Any] | None = None

    @property
    def has_ending(self) -> bool:
        """What follows a finish reason is only the usage, so losing it must not cost the answer."""
        return self.is_over or bool(self._finish_reason)

    def take(self, data: str) -> None:
        if self.is_over:
            return
        event = parsed(data)
        if type(event) is not dict:
            if data.strip():
                self.is_over = True
                self.is_garbled = data.strip() != "[DONE]"
        elif not _ERROR_FIELDS.isdisjoint(event) and is_error(event):
            self.error = event
            self.is_over = True
        else:
            try:
                self._gather(event)
            except (AttributeError, LookupError, TypeError):
                self.is_over = self.is_garbled = True
            if self._length >= self._next_check:
                self._stop_if_endless()

    def body(self) -> dict[str, Any]:
        """In OpenAI's dialect, whichever the events had."""
        message = {
            "content": "".join(self._text) or None,
            "reasoning": "".join(self._reasoning),
            "refusal": self._refusal,
        }
        choice = {"message": message, "finish_reason": self._finish_reason, "flag": self._flag}
        return {"choices": [choice], "usage": self._usage}

    def _gather_openai(self, event: dict[str, Any]) -> None:
        usage = event.get("usage")
        if choices := event.get("choices"):
            choice = choices[0]
            if delta := choice.get("delta", choice.get("message")):
                self._add(delta.get("content"), delta.get("reasoning_content") or delta.get("reasoning"))
                if delta.get("refusal"):
                    self._refusal = True
            # DashScope spells the lack of a reason as text.
            if (reason := choice.get("finish_reason")) and reason != "null":
                self._finish_reason = reason
            if flag := choice.get("flag"):
                self._flag = max(self._flag, flag)
            usage = usage or choice.get("usage")
        if usage:
            self._count(usage)

    def _gather_anthropic(self, event: dict[str, Any]) -> None:
        match event.get("type"):
            case "content_block_delta":
                self._add(event["delta"].get("text"), event["delta"].get("thinking"))
            case "content_block_start":
                self._add([event["content_block"]], None)
            case "message_start":
                self._count(event["message"].get("usage"))
            case "message_delta":
                self._finish_reason = event["delta"].get("stop_reason") or self._finish_reason
                self._count(event.get("usage"))
            case "message_stop":
                self.is_over = True

    def _add(self, content: Any, reasoning: Any) -> None:
        if content:
            if type(content) is not str:
                content, thinking = text_and_reasoning(content)
                reasoning = reasoning or thinking
            self._length += len(content)
            self._text.append(content)
        if reasoning and type(reasoning) is str:
            self._length += len(reasoning)
            self._reasoning.append(reasoning)

    def _count(self, usage: object) -> None:
        """Some servers send running totals, so a count replaces the one before."""
        if isinstance(usage, dict):
            self._usage.update((name, count) for name, count in usage.items() if count is not None)

    def _stop_if_endless(self) -> None:
        self._next_check = self._length + _CHARS_BETWEEN_CHECKS
        if self.has_ending:
            self.is_over = self.is_over or self._length > MAX_TEXT_CHARS
            return
        for pieces in (self._text, self._reasoning):
            pieces[:] = ["".join(pieces)]
        if self._length > MAX_TEXT_CHARS:
            self._finish_reason = "length"
        elif is_looping(self._text[0]) or is_looping(self._reasoning[0]):
            self._finish_reason = "repetition"
        self.is_over = self.is_stopped = bool(self._finish_reason)
