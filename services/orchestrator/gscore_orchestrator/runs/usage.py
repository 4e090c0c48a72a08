"""Where and when a model's answers were got, with what settings, and what they took."""

import hashlib
import statistics
from collections.abc import Iterable, Sequence
from typing import Any

from gscore_orchestrator.models.config import ModelConfig
from gscore_orchestrator.store.replies import ReplyInfo


def usage_of(
    model: ModelConfig, infos: Sequence[ReplyInfo], first_reply: ReplyInfo | None, asked: int
) -> dict[str, Any]:
    """As it stands in summary.json. A figure that the provider did not give is None."""
    by_time = sorted(infos, key=lambda info: info.received_at)
    return {
        "provider": model.provider_name,
        "base_url": by_time[-1].base_url if by_time else model.url,
        "answered_from": _time_of(by_time[0]) if by_time else None,
        "answered_until": _time_of(by_time[-1]) if by_time else None,
        "asked": asked,
        "replies_id": _replies_id(first_reply) if first_reply else None,
        "generation": {**model.generation, "max_tokens": model.token_limit},
        "tokens": {
            "input": _total(info.prompt_tokens for info in infos),
            "output": _total(info.completion_tokens for info in infos),
        },
        "latency_seconds": _latencies(sorted(info.latency_seconds for info in infos)),
    }


def _time_of(info: ReplyInfo) -> str:
    return info.received_at.isoformat(timespec="seconds")


def _replies_id(first: ReplyInfo) -> str:
    """A round's first reply never changes, is the same in a copy of the store, and is like no other."""
    identity = f"{first.model} {first.prompt_hash} {_time_of(first)} {first.latency_seconds:.9f}"
    return hashlib.sha256(identity.encode()).hexdigest()[:12]


def _total(counts: Iterable[int | None]) -> int | None:
    given = [count for count in counts if count is not None]
    return sum(given) if given else None


def _latencies(ascending: Sequence[float]) -> dict[str, float | None]:
    if not ascending:
        return {"median": None, "p95": None}
    p95 = ascending[len(ascending) * 95 // 100]
    return {"median": round(statistics.median(ascending), 3), "p95": round(p95, 3)}
