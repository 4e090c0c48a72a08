"""Scores what language models write in Chinese."""

from gscore.client import AsyncClient, Client
from gscore.errors import (
    DeadlineExceededError,
    GscoreError,
    InvalidInputError,
    OverloadedError,
    PermissionDeniedError,
    UnauthenticatedError,
    UnavailableError,
)
from gscore.records import Item, Score, ScorerInfo, Scores
from gscore.signature import SignatureChangedError

__all__ = [
    "AsyncClient",
    "Client",
    "DeadlineExceededError",
    "GscoreError",
    "InvalidInputError",
    "Item",
    "OverloadedError",
    "PermissionDeniedError",
    "Score",
    "ScorerInfo",
    "Scores",
    "SignatureChangedError",
    "UnauthenticatedError",
    "UnavailableError",
]
