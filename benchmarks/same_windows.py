"""Lets `SentenceTransformer.encode`, which takes strings and truncates, see the service's windows."""

import numpy as np
import transformers
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer

from gscore_embedding.windows import split

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def window_texts(model: SentenceTransformer, text: str) -> list[str]:
    """The part of the text under each window, less any that a cut inside a word makes too long."""
    assert model.max_seq_length
    width = model.max_seq_length - 2
    spans = model.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
    windows = [np.frombuffer(window, np.int32) for window in split(list(range(len(spans))), width)]
    parts = [text[spans[window[0]][0] : spans[window[-1]][1]] for window in windows]
    return [part for part in parts if len(model.tokenizer.tokenize(part)) <= width]


def cosines(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.float64]:
    """Row by row, negative values as 0."""
    norms = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    result: NDArray[np.float64] = np.maximum((first * second).sum(axis=1) / norms, 0)
    return result
