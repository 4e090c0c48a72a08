"""The daily quota. Each model of each accepted submission counts, however the submission ended."""

import math
import time
from dataclasses import dataclass
from typing import Self

import sqlalchemy as sa

from gscore.errors import OverloadedError
from gscore.v1 import evaluation_pb2 as pb
from gscore_orchestrator.server.sets.disclosure import timestamp
from gscore_orchestrator.server.storage.rows import Kind
from gscore_orchestrator.server.storage.tables import evaluations

DAY = 24 * 3600


class QuotaError(OverloadedError):
    def __init__(self, message: str, limit: int, retry_after: int = 0) -> None:
        super().__init__(message, retry_after or 1)
        self.limit = limit
        self.can_wait = bool(retry_after)


@dataclass(frozen=True)
class Quota:
    limit: int
    returns: list[float]
    """When each used place is free again, latest first."""

    @classmethod
    def of(cls, connection: sa.Connection, set_id: str, owner: str, limit: int) -> Self:
        recent = sa.select(evaluations.c.created_at, evaluations.c.models, evaluations.c.cost).filter_by(
            set_id=set_id, owner=owner, kind=Kind.SUBMISSION, rescored_from=None
        )
        rows = connection.execute(recent.where(evaluations.c.created_at > time.time() - DAY))
        return cls(
            limit,
            sorted((at + DAY for at, models, cost in rows for _ in range(cost or len(models))), reverse=True),
        )

    def require(self, models: int) -> None:
        if models > self.limit:
            raise QuotaError(
                f"the file counts as {models} submissions (one a model or, on a hidden set, one a sample) "
                f"and the daily quota is {self.limit}; submit fewer at a time",
                self.limit,
            )
        if len(self.returns) + models > self.limit:
            seconds = math.ceil(self.returns[self.limit - models] - time.time())
            hours, minutes = divmod(math.ceil(seconds / 60), 60)
            raise QuotaError(
                f"this would pass the daily quota of {self.limit} submissions to this question set; "
                f"try again in {hours} h {minutes} min",
                self.limit,
                seconds,
            )

    def described(self) -> pb.Quota:
        used = self.returns[: self.limit]
        return pb.Quota(
            limit=self.limit, left=self.limit - len(used), grows_at=timestamp(used[-1]) if used else None
        )
