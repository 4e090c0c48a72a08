"""Bounds the text that waits for the model."""

from contextlib import AbstractContextManager

from gscore.admission import Admission

_SMALL_REQUEST_SHARE = 1 / 256
_BULK_SHARE = 7 / 8  # the rest is kept for small requests


class TextQueue:
    """Counts characters, so that a refusal costs no tokenising."""

    def __init__(self, max_chars: int) -> None:
        self._chars = Admission(max_chars, "characters queued for the embedding model")

    def hold(self, characters: int) -> AbstractContextManager[None]:
        # Capping the charge keeps a request of any size from shutting out all others.
        charge = min(characters, (self._chars.limit + 1) // 2)
        is_small = characters <= self._chars.limit * _SMALL_REQUEST_SHARE
        return self._chars.holding(charge, 1 if is_small else _BULK_SHARE)
