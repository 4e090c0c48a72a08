"""Where a model's files are, and whether they have changed. Neither question needs torch."""

import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from gscore.errors import GscoreError

if TYPE_CHECKING:
    from huggingface_hub import ResolvedRevision

_HUB = "https://huggingface.co"
_HUB_TIMEOUT_SECONDS = 15
_SAMPLE_BYTES = 2**16


@dataclass(frozen=True)
class Source:
    name: str
    """What sentence-transformers is asked for: a folder's path, or a name on the hub."""
    folder: Path | None = None
    """Where the files are or will be downloaded to, if that is known."""
    revision: "ResolvedRevision | None" = None
    repository: str | None = None
    """The hub's full name for it."""
    is_hub_reachable: bool = False

    def stamp(self) -> str | None:
        """Changes whenever a file of the model does. None if no model is there, or it cannot be read."""
        folder = self.folder
        with suppress(OSError):
            if folder and any((folder / name).exists() for name in ("config.json", "modules.json")):
                return stamp_of(_visible_files(folder))
        return None


def locate(model: str) -> Source:
    """Asks the hub for its latest revision, unless `model` is a folder."""
    folder = Path(model).expanduser()
    return Source(str(folder), folder) if folder.is_dir() else _on_hub(model)


def cannot_load(model: str, cause: str) -> GscoreError:
    return GscoreError(
        f"cannot load the embedding model {model} ({cause}). "
        "Give --embedding-model another model's name or a local folder that holds the model, or, if "
        "huggingface.co is out of reach, set HF_ENDPOINT to a mirror."
    )


def stamp_of(files: Iterator[Path]) -> str:
    """Reads only the ends of each file, since any write moves its ctime, which no tool can set back.

    The ends are for file systems whose times are fixed or coarse.
    """
    digest = hashlib.sha256()
    for path in sorted(files):
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            facts = (path, status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
            digest.update(repr(facts).encode() + file.read(_SAMPLE_BYTES))
            file.seek(max(0, status.st_size - _SAMPLE_BYTES))
            digest.update(file.read())
    return digest.hexdigest()


def _visible_files(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name.startswith("."):
            continue
        if path.is_dir():
            yield from _visible_files(path)
        elif path.is_file():
            yield path


def _on_hub(name: str) -> Source:
    import huggingface_hub  # a model in a folder is spared this import
    from huggingface_hub import constants
    from huggingface_hub.file_download import repo_folder_name
    from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    if constants.ENDPOINT != _HUB and "HF_HUB_DISABLE_XET" not in os.environ:
        # A mirror passes on the hub's Xet headers, which would send hf-xet to the hub's own storage.
        constants.HF_HUB_DISABLE_XET = True
    try:
        validate_repo_id(name)
    except ValueError:
        raise cannot_load(name, "there is no such folder") from None
    try:
        # Any reply will do. Without this question, the libraries would retry file by file for minutes.
        huggingface_hub.get_session().head(constants.ENDPOINT, timeout=_HUB_TIMEOUT_SECONDS)
        is_reachable = True
    except Exception:
        is_reachable = False

    downloads = Path(os.environ.get("SENTENCE_TRANSFORMERS_HOME") or constants.HF_HUB_CACHE).expanduser()
    # sentence-transformers takes most names without an owner to be its own.
    for repository in [name] if "/" in name else [f"sentence-transformers/{name}", name]:
        with suppress(Exception):  # the loader will meet the same error, and report it
            revision = huggingface_hub.resolve_revision(
                repository, cache_dir=downloads, local_files_only=not is_reachable
            )
            versions = downloads / repo_folder_name(repo_id=repository, repo_type="model") / "snapshots"
            return Source(name, versions / revision.resolved, revision, repository, is_reachable)
    return Source(name, is_hub_reachable=is_reachable)
