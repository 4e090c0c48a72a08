"""Bounds the text that waits for the model."""

from collections.abc import Iterator
from contextlib import contextmanager

from gscore.errors import OverloadedError

_SMALL_REQUEST_SHARE = 1 / 256
_BULK_SHARE = 7 / 8  # the rest is kept for small requests


class Admission:
    """Counts characters, so that a refusal costs no tokenising."""

    def __init__(self, max_chars: int) -> None:
        self._max_chars = max_chars
        self._held = 0

    @contextmanager
    def hold(self, characters: int) -> Iterator[None]:
        # Capping the charge lets a request of any size in, and keeps it from shutting out all others.
        charge = min(characters, (self._max_chars + 1) // 2)
        is_small = characters <= self._max_chars * _SMALL_REQUEST_SHARE
        if self._held and self._held + charge > self._max_chars * (1 if is_small else _BULK_SHARE):
            raise OverloadedError("the embedding service's queue is full; try again shortly")
        self._held += charge
        try:
            yield
        finally:
            self._held -= charge
