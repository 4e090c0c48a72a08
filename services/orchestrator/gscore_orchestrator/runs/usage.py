"""What a model's answers took, and the settings that they were generated with."""

import statistics
from collections.abc import Iterable, Sequence
from typing import Any

from gscore_orchestrator.providers.config import ModelConfig
from gscore_orchestrator.store.replies import Receipt


def usage_of(model: ModelConfig, receipts: Sequence[Receipt]) -> dict[str, Any]:
    """As it stands in summary.json. A figure that the provider did not give is None."""
    return {
        "provider": model.provider_name,
        "generation": {**model.generation, "max_tokens": model.token_limit},
        "tokens": {
            "input": _total(receipt.prompt_tokens for receipt in receipts),
            "output": _total(receipt.completion_tokens for receipt in receipts),
        },
        "latency_seconds": _latencies(sorted(receipt.latency_seconds for receipt in receipts)),
    }


def _total(counts: Iterable[int | None]) -> int | None:
    given = [count for count in counts if count is not None]
    return sum(given) if given else None


def _latencies(ascending: Sequence[float]) -> dict[str, float | None]:
    if not ascending:
        return {"median": None, "p95": None}
    p95 = ascending[len(ascending) * 95 // 100]
    return {"median": round(statistics.median(ascending), 3), "p95": round(p95, 3)}
