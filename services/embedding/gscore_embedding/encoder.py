"""A loaded model: windows in, vectors out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from gscore.errors import GscoreError
from gscore_embedding.tokeniser import Tokeniser
from gscore_embedding.windows import Vectors, Window


class NotFiniteError(GscoreError):
    """The model's numbers overflowed."""


@dataclass(frozen=True)
class Encoder:
    model: SentenceTransformer
    tokeniser: Tokeniser
    signature: str
    device: torch.device
    precision: str = "float32"

    def encode(self, windows: Sequence[Window]) -> Vectors:
        """One pass through the model. Several threads may call this at once."""
        try:
            with torch.inference_mode():
                output = self.model(self.tokeniser.features(windows, self.device))["sentence_embedding"]
                vectors: Vectors = output[:, : self.model.truncate_dim].float().cpu().numpy()
        except torch.OutOfMemoryError:
            raise GscoreError(f"the embedding model ran out of memory on {self.device}") from None
        if not np.isfinite(vectors).all():
            advice = "; set GSCORE_EMBEDDING_PRECISION=float32" if self.precision == "float16" else ""
            raise NotFiniteError(f"the embedding model gave a vector that is not finite{advice}")
        return vectors
