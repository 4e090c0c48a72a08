"""Loads a model from a folder or the hub."""

import logging
import os
import re
import warnings
from pathlib import Path

import huggingface_hub
import torch
import transformers
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]
from sentence_transformers import SentenceTransformer

from gscore.cpus import available_cpus
from gscore.errors import GscoreError, InvalidInputError
from gscore_embedding.encoder import Encoder
from gscore_embedding.fingerprint import fingerprint, used_weights
from gscore_embedding.lanes import keep_no_kernels, limit_this_thread
from gscore_embedding.precision import with_precision
from gscore_embedding.settings import EmbeddingSettings
from gscore_embedding.tokeniser import Tokeniser
from gscore_embedding.windows import stride_of

_MAX_CAUSE_CHARS = 200
_HUB_TIMEOUT_SECONDS = 15


def load_encoder(settings: EmbeddingSettings) -> Encoder:
    keep_no_kernels()
    device = _device(settings.embedding_device)
    limit_this_thread(available_cpus())
    _quieten_libraries()
    try:
        with warnings.catch_warnings(action="ignore"):
            encoder = _load(settings.embedding_model, device)
    except Exception as error:  # the libraries raise nearly every kind for a missing or damaged file
        raise GscoreError(
            f"cannot load the embedding model {settings.embedding_model} ({_cause(error)}). "
            "Give --embedding-model another model's name or a local folder that holds the model, or, if "
            "huggingface.co is out of reach, set HF_ENDPOINT to a mirror."
        ) from error
    return with_precision(encoder, settings.embedding_precision)


def _load(source: str, device: torch.device) -> Encoder:
    folder = Path(source).expanduser()
    model = _read(str(folder), offline=True) if folder.is_dir() else _fetch(source)
    _require_weights(model)
    tokeniser = Tokeniser(model)
    name = re.sub(r"[|@\s]", "_", Path(os.path.abspath(folder)).name)  # noqa: PTH100 (a link keeps its name)
    signature = (
        f"embedding:{name}@{fingerprint(model, tokeniser.description())}"
        f"|window:{tokeniser.width}|stride:{stride_of(tokeniser.width)}"
    )
    encoder = Encoder(model.to(device), tokeniser, signature, device)
    encoder.encode(tokeniser.windows(["a"])[0])  # a model that cannot run fails now, and not on a request
    return encoder


def _fetch(name: str) -> SentenceTransformer:
    try:
        validate_repo_id(name)
    except ValueError:
        raise ValueError("there is no such folder") from None
    try:
        # Any reply will do. Without this question, the libraries would retry file by file for minutes.
        huggingface_hub.get_session().head(huggingface_hub.constants.ENDPOINT, timeout=_HUB_TIMEOUT_SECONDS)
    except Exception:
        try:
            return _read(name, offline=True)
        except OSError as error:
            raise OSError("the hub is out of reach, and the model has not been downloaded") from error
    return _read(name, offline=False)


def _read(source: str, offline: bool) -> SentenceTransformer:
    return SentenceTransformer(
        source,
        device="cpu",
        local_files_only=offline,
        trust_remote_code=False,
        model_kwargs={"dtype": torch.float32},
    ).eval()


def _require_weights(model: SentenceTransformer) -> None:
    """transformers draws what a checkpoint lacks at random, and only logs it. It marks what it read."""
    if model.transformers_model is None:
        return
    weights = model.transformers_model.parameters()
    unread = {id(weight) for weight in weights if not getattr(weight, "_is_hf_initialized", False)}
    if missing := [name for name, weight in used_weights(model).items() if id(weight) in unread]:
        raise ValueError(f"its files lack {len(missing)} of its weights, such as {missing[0]}")


def _device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InvalidInputError(f"GSCORE_EMBEDDING_DEVICE: cannot use {name} ({_cause(error)})") from error
    if device.type == "cuda":
        # cuDNN's attention builds a plan for each new shape, and few batches share one. The flash and
        # memory-efficient kernels, which remain, are fused too.
        torch.backends.cuda.enable_cudnn_sdp(False)
    return device


def _quieten_libraries() -> None:
    # For a model without safetensors, such as the default, a thread would ask the hub to convert it.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    # This bar counts weights. The hub's own, for a first download, stays.
    transformers.logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
    for library in ("sentence_transformers", "huggingface_hub"):
        logging.getLogger(library).setLevel(logging.ERROR)


def _cause(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return first_line[:_MAX_CAUSE_CHARS].rstrip(". ") or type(error).__name__
