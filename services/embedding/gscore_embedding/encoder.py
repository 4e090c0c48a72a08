"""A loaded model: windows in, vectors out."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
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

    @property
    def names_read(self) -> set[str]:
        """The folders or hub names that its parts came from. An adapter's base lies outside its folder."""
        parts = [*self.model.modules(), self.model.tokenizer]
        return {str(name) for part in parts if (name := getattr(part, "name_or_path", None))}

    def encode(self, windows: Sequence[Window]) -> Vectors:
        """One pass through the model. Several threads may call this at once."""
        try:
            with torch.inference_mode(), self._products():
                output = self.model(self.tokeniser.features(windows, self.device))["sentence_embedding"]
                vectors: Vectors = output[:, : self.model.truncate_dim].float().cpu().numpy()
        except torch.OutOfMemoryError:
            raise GscoreError(f"the embedding model ran out of memory on {self.device}") from None
        if not np.isfinite(vectors).all():
            advice = "; set GSCORE_EMBEDDING_PRECISION=float32" if self.precision == "float16" else ""
            raise NotFiniteError(f"the embedding model gave a vector that is not finite{advice}")
        return vectors

    def _products(self) -> AbstractContextManager[object]:
        is_mixed = self.precision == "bfloat16"
        return torch.autocast(self.device.type, torch.bfloat16) if is_mixed else nullcontext()
