"""Puts the orchestrator's APIs together and serves them."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from gscore.serving import Endpoint, listening
from gscore_orchestrator.api.admission import Admission
from gscore_orchestrator.api.scoring import ScoringApi
from gscore_orchestrator.api.servicer import scoring_service
from gscore_orchestrator.scoring.scorer import ServiceScorer
from gscore_orchestrator.settings import ServerSettings

logger = logging.getLogger(__name__)


@asynccontextmanager
async def serving_orchestrator(
    scorer: ServiceScorer, endpoint: Endpoint, settings: ServerSettings
) -> AsyncIterator[None]:
    api = ScoringApi(scorer, Admission(settings.max_chars_in_flight))
    async with listening([scoring_service(api)], endpoint) as address:
        logger.info("orchestrator: gRPC on %s", address)
        yield
