"""Keeps a model's calls under the requests and tokens a minute that the user has set."""

import math
from collections import deque

from gscore_orchestrator.models.config import ModelConfig

# Calls reach the provider after uneven delays, so our minute is a little longer than theirs.
MINUTE = 61.0
_CHAT_TEMPLATE_TOKENS = 64
# With no max_tokens, room is kept for a reply this much longer than any so far.
_SPARE_TOKENS = 8192


class RequestLimit:
    """Spaces calls evenly, because providers enforce a minute's limit over seconds as well."""

    def __init__(self, per_minute: float | None) -> None:
        self._interval = MINUTE / per_minute if per_minute else 0.0
        self.opens_at = -math.inf

    def start(self, now: float) -> None:
        self.opens_at = now + self._interval


class TokenLimit:
    """A call holds the most tokens it may use while in flight, then those it did use for a minute."""

    def __init__(self, model: ModelConfig) -> None:
        self._per_minute = model.tokens_per_minute
        self._max_tokens = model.max_tokens
        self._overhead = _CHAT_TEMPLATE_TOKENS + _most_tokens(model.system_prompt or "")
        self._longest_reply: int | None = None
        self._held = 0
        self._in_flight = 0
        self._releases: deque[tuple[float, int]] = deque()

    def needed_for(self, prompt: str) -> int:
        longest = self._longest_reply or 0
        # More than half of the limit would leave most of it unused.
        expected = self._max_tokens or min(longest + _SPARE_TOKENS, (self._per_minute or 0) // 2)
        # Some providers leave reasoning out of max_tokens.
        return self._overhead + _most_tokens(prompt) + max(expected, longest)

    def opens_at(self, tokens: int, now: float) -> float:
        """When to ask again whether there is room; infinite if a call must end first."""
        while self._releases and self._releases[0][0] <= now:
            self._held -= self._releases.popleft()[1]
        if self._per_minute is None:
            return now
        if self._in_flight and self._max_tokens is None and self._longest_reply is None:
            return math.inf  # Nothing bounds a reply, so the first one shows what to expect.
        # A call larger than the whole limit goes alone, rather than never.
        if self._held + tokens <= self._per_minute or not self._held:
            return now
        return self._releases[0][0] if self._releases else math.inf

    def start(self, tokens: int) -> None:
        self._held += tokens
        self._in_flight += 1

    def end(self, held: int, used: int, now: float) -> None:
        self._held += used - held
        self._in_flight -= 1
        if used:
            self._releases.append((now + MINUTE, used))

    def used_by(
        self, prompt: str, text: str, prompt_tokens: int | None, completion_tokens: int | None
    ) -> int:
        """Learns from a reply. What the provider does not count is taken at its most."""
        completion = _most_tokens(text) if completion_tokens is None else completion_tokens
        self._longest_reply = max(self._longest_reply or 0, completion)
        return completion + (
            self._overhead + _most_tokens(prompt) if prompt_tokens is None else prompt_tokens
        )


def _most_tokens(text: str) -> int:
    """No tokeniser makes more than one token of a byte."""
    return len(text.encode())
