"""Opens the scorer that the settings ask for."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from gscore import signature
from gscore.client import AsyncClient
from gscore.errors import InvalidInputError
from gscore_orchestrator.records import Question
from gscore_orchestrator.scores.local_services import LocalServices
from gscore_orchestrator.scores.marking import describe_scorer
from gscore_orchestrator.scores.metric_client import MetricClient
from gscore_orchestrator.scores.scorer import Scorer, ServiceScorer
from gscore_orchestrator.settings import MathMatch, ScoringSettings, WindowAggregation


@asynccontextmanager
async def open_service_scorer(settings: ScoringSettings) -> AsyncIterator[ServiceScorer]:
    """Calls the metric services at their addresses, and starts those that have none."""
    local = LocalServices(settings)
    metrics = MetricClient(settings, local.start)
    try:
        yield ServiceScorer(
            metrics,
            settings.window_aggregation or WindowAggregation.MEAN,
            settings.math_match or MathMatch.EQUIVALENT,
        )
    finally:
        await metrics.close()
        await local.close()


@asynccontextmanager
async def open_scorer(settings: ScoringSettings) -> AsyncIterator[Scorer]:
    if settings.server is None:
        async with open_service_scorer(settings) as scorer:
            yield scorer
        return
    async with AsyncClient(
        settings.server,
        token=settings.token.get_secret_value(),
        tls=settings.tls,
        ca_file=settings.tls_ca,
        window_aggregation=settings.window_aggregation or "",
        math_match=settings.math_match or "",
    ) as client:
        yield client


async def load_scorer(scorer: Scorer, settings: ScoringSettings, questions: Sequence[Question]) -> None:
    """Fails early if the scorer cannot start, or runs another embedding model than the one asked for."""
    info = await describe_scorer(scorer, questions)
    in_use = signature.parts(info.signature).get("embedding", "").rpartition("@")[0]
    is_remote = settings.server or settings.embedding_address
    if is_remote and in_use and settings.embedding_model and Path(settings.embedding_model).name != in_use:
        raise InvalidInputError(
            f"the server's embedding model is {in_use}, not {settings.embedding_model}. "
            "Leave out --embedding-model and GSCORE_EMBEDDING_MODEL to use it."
        )
