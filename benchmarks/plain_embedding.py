"""Similarity one text at a time, unbatched and uncached: the benchmarks' baseline and the tests' oracle."""

import torch
import transformers
from sentence_transformers import SentenceTransformer


class PlainEmbedding:
    """For models that frame a text with one special token on each side."""

    def __init__(self, model: str) -> None:
        transformers.logging.disable_progress_bar()
        self._model = SentenceTransformer(model, device="cpu").eval()
        self._tokeniser = self._model.tokenizer
        assert self._model.max_seq_length
        self._width = self._model.max_seq_length - 2

    def similarity(self, answer: str, reference: str, concat: bool = False) -> float:
        vectors = [self._vector(answer, concat), self._vector(reference, concat)]
        one, other = torch.nn.utils.rnn.pad_sequence(vectors, batch_first=True)
        return max(0.0, torch.cosine_similarity(one, other, dim=0).item())

    def _vector(self, text: str, concat: bool) -> torch.Tensor:
        first, *tokens, last = self._tokeniser(text, truncation=False, verbose=False)["input_ids"]
        windows = [tokens[: self._width]]
        start = 0
        while start + self._width < len(tokens):
            start += self._width - self._width // 4
            windows.append(tokens[start : start + self._width])
        rows = [torch.tensor([first, *window, last]) for window in windows]
        pad = torch.nn.utils.rnn.pad_sequence
        features = {
            "input_ids": pad(rows, batch_first=True, padding_value=self._tokeniser.pad_token_id),
            "attention_mask": pad([torch.ones_like(row) for row in rows], batch_first=True),
        }
        with torch.inference_mode():
            vectors: torch.Tensor = self._model(features)["sentence_embedding"].double()
        if concat:
            return vectors.flatten()
        weights = torch.tensor([len(window) for window in windows], dtype=torch.float64)
        return weights @ vectors / weights.sum().clamp(min=1)
