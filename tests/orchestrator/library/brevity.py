"""A toy score, which nothing in gscore knows of."""

from gscore import ScorerInfo
from gscore_orchestrator.marksheet import Mark
from gscore_orchestrator.scores.scorer import Signed


class Brevity:
    name = "brevity"

    async def describe(self, types, options):
        return ScorerInfo("brevity:1")

    async def score(self, batch):
        return Signed("brevity:1", [mark(item.answer) for item in batch.items])


def mark(answer):
    if answer.endswith("？"):
        return Mark(None, {"reason": "a question is no answer"})
    return Mark(1 / max(1, len(answer)), {"characters": len(answer)})
