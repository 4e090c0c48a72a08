"""Turns text into windows, and windows into a model's input."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import tokenizers
import torch
from sentence_transformers import SentenceTransformer

from gscore_embedding.windows import TOKEN, Window, split, token_count

_PROBE = "a"
_NO_LIMIT = 10**7  # models without a limit report infinity or 1e30
_ASSUMED_LIMIT = 512


class Tokeniser:
    """Takes over the model's tokeniser: `model.encode` would switch its truncation back on."""

    def __init__(self, model: SentenceTransformer) -> None:
        self._tokeniser = model.tokenizer
        native = getattr(self._tokeniser, "backend_tokenizer", self._tokeniser)
        self._native = native if isinstance(native, tokenizers.Tokenizer) else None
        self._padding = getattr(self._tokeniser, "pad_token_id", None) or 0

        if set(self._tokeniser.get_vocab()) <= set(getattr(self._tokeniser, "all_special_tokens", ())):
            # transformers makes up such a tokeniser where the files are absent, and all texts look alike.
            raise ValueError("its tokeniser has no vocabulary")

        # The model's own input for one word shows how it frames a text.
        sample = model.preprocess([_PROBE])
        if self._native:
            self._native.no_truncation()
            self._native.no_padding()
        self._is_bag = "offsets" in sample  # static embeddings take their rows end to end
        self._constants = {name: value for name, value in sample.items() if isinstance(value, str)}
        ids = sample["input_ids"]
        framed = (ids[sample["attention_mask"].bool()] if "attention_mask" in sample else ids).tolist()
        self._prefix, self._suffix = _around(self._tokenise([_PROBE])[0], framed)

        self.special_tokens = len(self._prefix) + len(self._suffix)
        self.width = _limit(model) - self.special_tokens
        if self.width < 1:
            raise ValueError("its length limit leaves no room for text")

    def windows(self, texts: Sequence[str]) -> list[list[Window]]:
        return [split(tokens, self.width) for tokens in self._tokenise(texts)]

    def features(self, windows: Sequence[Window], device: torch.device) -> dict[str, Any]:
        """The windows, framed with special tokens and padded on the right."""
        lengths = np.array([token_count(window) for window in windows]) + self.special_tokens
        prefix, suffix = (np.array(ids, dtype=TOKEN).tobytes() for ids in (self._prefix, self._suffix))
        tokens = np.frombuffer(b"".join(prefix + window + suffix for window in windows), dtype=TOKEN)
        if self._is_bag:
            arrays = {"input_ids": tokens, "offsets": lengths.cumsum() - lengths}
        else:
            mask = np.arange(lengths.max()) < lengths[:, None]
            ids = np.full(mask.shape, self._padding)
            ids[mask] = tokens
            arrays = {"input_ids": ids, "attention_mask": mask}
        tensors = {
            name: torch.from_numpy(array.astype(np.int64)).to(device) for name, array in arrays.items()
        }
        return self._constants | tensors

    def description(self) -> dict[str, Any]:
        """All that decides the tokens, in a form that saving and loading the model preserves."""
        if self._native:
            saved = json.loads(self._native.to_str())
            rules = {part: saved[part] for part in ("normalizer", "pre_tokenizer", "model")}
            rules["added"] = {token["content"]: token["id"] for token in saved["added_tokens"]}
        else:
            rules = {
                "vocabulary": self._tokeniser.get_vocab(),
                "lower_case": getattr(self._tokeniser, "do_lower_case", False),
            }
        return rules | {"prefix": self._prefix, "suffix": self._suffix}

    def _tokenise(self, texts: Sequence[str]) -> list[list[int]]:
        if self._native:
            return [each.ids for each in self._native.encode_batch_fast(texts, add_special_tokens=False)]
        return [
            self._tokeniser.encode(text, add_special_tokens=False, truncation=False, padding=False)
            for text in texts
        ]


def _around(tokens: list[int], framed: list[int]) -> tuple[list[int], list[int]]:
    for start in range(len(framed)):
        if tokens and framed[start : start + len(tokens)] == tokens:
            return framed[:start], framed[start + len(tokens) :]
    raise ValueError("its input is not a text's tokens between special tokens")


def _limit(model: SentenceTransformer) -> int:
    """The most tokens that the model reads at once."""
    limit = model.max_seq_length or _NO_LIMIT
    for name, module in model.named_modules():
        if name.endswith("embeddings.position_embeddings") and isinstance(module, torch.nn.Embedding):
            # The RoBERTa family numbers its positions from after the padding index.
            unusable = 0 if module.padding_idx is None else module.padding_idx + 1
            limit = min(limit, module.num_embeddings - unusable)
    return int(limit) if limit < _NO_LIMIT else _ASSUMED_LIMIT
