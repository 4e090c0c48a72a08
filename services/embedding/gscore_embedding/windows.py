"""Sliding windows over a text's tokens, and the similarity of two texts' window vectors."""

from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

Window = bytes
"""Token ids as packed TOKEN values, which are compact and can key a dict."""
TOKEN = np.dtype(np.int32)


class Aggregation(Enum):
    MEAN = "mean"
    CONCAT = "concat"


@dataclass(frozen=True)
class Embedding:
    """A text's windows, in order. A text without tokens has none."""

    vectors: Vectors
    token_counts: NDArray[np.int32]


def stride_of(width: int) -> int:
    return width - width // 4


def split(tokens: list[int], width: int) -> list[Window]:
    """Windows start a stride apart, until one reaches the end."""
    if not tokens:
        return []
    packed = np.array(tokens, dtype=TOKEN)
    stride = stride_of(width)
    starts = range(0, max(len(tokens) - width, 0) + stride, stride)
    return [packed[start : start + width].tobytes() for start in starts]


def token_count(window: Window) -> int:
    return len(window) // TOKEN.itemsize


def similarity(first: Embedding, second: Embedding, aggregation: Aggregation) -> float:
    """The cosine, clamped to 0..1. A text without tokens is like no other."""
    one, other = _aggregate(first, aggregation), _aggregate(second, aggregation)
    shared = min(len(one), len(other))  # padding the shorter with zeros would add nothing
    norms = np.sqrt(_dot(one, one) * _dot(other, other))
    return min(max(float(_dot(one[:shared], other[:shared]) / norms), 0.0), 1.0) if norms else 0.0


def _aggregate(embedding: Embedding, aggregation: Aggregation) -> NDArray[np.float64]:
    vectors = embedding.vectors.astype(np.float64)
    if aggregation is Aggregation.CONCAT:
        return vectors.ravel()
    # A cosine ignores scale, so the weighted sum serves as the weighted mean.
    weighted: NDArray[np.float64] = np.einsum("w,wd->d", embedding.token_counts, vectors)
    return weighted


def _dot(one: NDArray[np.float64], other: NDArray[np.float64]) -> float:
    # `@` would wake BLAS threads, which compete with the model for the cores.
    return float(np.einsum("d,d->", one, other))
