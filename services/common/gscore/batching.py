"""Cuts a stream of items into requests."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

BATCH_BYTES = 2**20


def batches(
    items: Iterable[T], size_of: Callable[[T], int], max_items: int, full_at: int = BATCH_BYTES
) -> Iterator[list[T]]:
    """In order. A batch ends with the item that fills it, so no item is taken before it is handed on."""
    batch: list[T] = []
    total = 0
    for item in items:
        batch.append(item)
        total += size_of(item)
        if len(batch) == max_items or total >= full_at:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
