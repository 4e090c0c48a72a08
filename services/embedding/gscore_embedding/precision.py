"""Half precision, for the models whose cosines survive it."""

import copy
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer

from gscore.errors import InvalidInputError
from gscore_embedding.encoder import Encoder, NotFiniteError
from gscore_embedding.settings import Precision
from gscore_embedding.windows import token_count

# Half of the 1e-3 that is promised, since the probes are only a sample.
_TOLERANCE = 5e-4
_PROBES = (
    "水",
    "不知道。",
    "3.14",
    "惯性是物体保持原有运动状态的性质。",
    "质量越大的物体，运动状态越难改变。",
    "通货膨胀指物价水平在一段时间内持续上涨，货币的购买力随之下降。",
    "合同自双方签字或者盖章时成立；法律另有规定的，依照其规定。",
    "解：设宽为x米，则2(x+3)+2x=26，所以x=5。",
    "**Answer:** a hash table maps keys to values in O(1) time.",
    "细胞通过有丝分裂把复制后的染色体平均分到两个子细胞中。" * 20,
    "对" * 300,
)
_MAX_PROBE_WINDOWS = 32
_SHORT_TOKENS = 64


def with_precision(encoder: Encoder, precision: Precision) -> Encoder:
    """The float32 encoder, or a copy in a faster precision."""
    wanted = fastest_precision(encoder.device) if precision == "auto" else precision
    if wanted == "float32":
        return encoder
    model = (
        copy.deepcopy(encoder.model).half() if wanted == "float16" else _with_bfloat16_matrices(encoder.model)
    )
    half = replace(encoder, model=model, precision=wanted)
    drift = _drift(encoder, half)
    if drift <= _TOLERANCE:
        return half
    if precision != "auto":
        raise InvalidInputError(
            f"{precision} moves this model's cosines by {drift:.2g}, which would change scores. "
            "Set GSCORE_EMBEDDING_PRECISION to auto or float32."
        )
    return encoder


def fastest_precision(device: torch.device) -> Precision:
    if device.type == "cuda":
        return "float16"
    # Other CPUs emulate bfloat16, more slowly than they run float32.
    has_bfloat16 = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
    return "bfloat16" if device.type == "cpu" and has_bfloat16 else "float32"


def _with_bfloat16_matrices(model: SentenceTransformer) -> SentenceTransformer:
    """A copy that shares its other weights, since the sums that pass between layers need float32."""
    copies: dict[int, object] = {id(shared): shared for shared in (*model.parameters(), model.tokenizer)}
    for layer in model.modules():
        if isinstance(layer, torch.nn.Linear):
            copies[id(layer.weight)] = torch.nn.Parameter(layer.weight.detach().bfloat16())
    return copy.deepcopy(model, copies)


def _drift(exact: Encoder, half: Encoder) -> float:
    """The largest move of a cosine between probes, or the first that is too large."""
    try:
        for expected, found in zip(_probe_cosines(exact), _probe_cosines(half), strict=True):
            if (drift := float(np.abs(found - expected).max())) > _TOLERANCE:
                break
    except NotFiniteError:
        return math.inf
    return drift


def _probe_cosines(encoder: Encoder) -> Iterator[NDArray[np.float64]]:
    """Between the short probes, which share a padded batch, and then with each long one added in turn."""
    windows = [window for text in encoder.tokeniser.windows(_PROBES) for window in text][:_MAX_PROBE_WINDOWS]
    short = [window for window in windows if token_count(window) <= _SHORT_TOKENS]
    directions: list[NDArray[np.float64]] = []
    for batch in [short, *([window] for window in windows if window not in short)]:
        vectors = encoder.encode(batch).astype(np.float64)
        directions.extend(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-30))
        yield np.inner(directions, directions)
