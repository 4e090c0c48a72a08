"""Cuts a stream of items into requests."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

BATCH_BYTES = 2**20


def batches(items: Iterable[T], size_of: Callable[[T], int], max_items: int) -> Iterator[list[T]]:
    """Batches of at most `max_items` and BATCH_BYTES, in order. A larger item travels alone."""
    batch: list[T] = []
    total = 0
    for item in items:
        size = size_of(item)
        if batch and (len(batch) == max_items or total + size > BATCH_BYTES):
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size
    if batch:
        yield batch
