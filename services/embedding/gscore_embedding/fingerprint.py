"""A hash of all in a model that decides its vectors."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from sentence_transformers import SentenceTransformer

from gscore.cpus import available_cpus

# What shapes the computation without showing in the weights. The whole configuration would not do: it
# changes with every release of transformers, and results could then no longer be compared.
_ARCHITECTURE = (
    "model_type",
    "num_attention_heads",
    "hidden_act",
    "layer_norm_eps",
    "rms_norm_eps",
    "position_embedding_type",
    "rope_parameters",
    "sliding_window",
    "is_decoder",
)


def fingerprint(model: SentenceTransformer, tokeniser: dict[str, Any]) -> str:
    """Of the loaded float32 model, so neither the files' format nor their place matters."""
    config = getattr(model.transformers_model, "config", None)
    weights = [tensor for _, tensor in sorted(used_weights(model).items())]
    with ThreadPoolExecutor(available_cpus()) as threads:
        digests = list(threads.map(_digest, weights))
    modules: list[Any] = list(model)
    description = {
        "weights": digests,
        "architecture": {name: getattr(config, name, None) for name in _ARCHITECTURE},
        "tokeniser": tokeniser,
        "pooling": [[type(module).__name__, module.get_config_dict()] for module in modules[1:]],
        "dimensions": model.truncate_dim,
    }
    return hashlib.sha256(json.dumps(description, sort_keys=True).encode()).hexdigest()[:12]


def used_weights(model: SentenceTransformer) -> dict[str, torch.nn.Parameter]:
    """Leaves out BERT's pooler, which many checkpoints lack and every load would then draw at random."""
    uses_pooler = getattr(model[0], "module_output_name", None) == "sentence_embedding"
    return {name: value for name, value in model.named_parameters() if uses_pooler or ".pooler." not in name}


def _digest(tensor: torch.Tensor) -> str:
    return hashlib.sha256(tensor.detach().contiguous().numpy().data).hexdigest()
