"""Scores what language models write in Chinese."""

from gscore.client import AsyncClient, Client
from gscore.errors import (
    ConflictError,
    DeadlineExceededError,
    GscoreError,
    InvalidInputError,
    NotFoundError,
    OverloadedError,
    PermissionDeniedError,
    UnauthenticatedError,
    UnavailableError,
)
from gscore.evaluation_client import EvaluationClient
from gscore.records import Item, Score, ScorerInfo, Scores
from gscore.signature import SignatureChangedError

__all__ = [
    "AsyncClient",
    "Client",
    "ConflictError",
    "DeadlineExceededError",
    "EvaluationClient",
    "GscoreError",
    "InvalidInputError",
    "Item",
    "NotFoundError",
    "OverloadedError",
    "PermissionDeniedError",
    "Score",
    "ScorerInfo",
    "Scores",
    "SignatureChangedError",
    "UnauthenticatedError",
    "UnavailableError",
]
