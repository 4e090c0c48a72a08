"""Signatures: all that decides a score, as `name:value` parts joined by `|`."""

from functools import lru_cache

from gscore.errors import GscoreError

_ORDER = (
    "gscore",
    "coverage",
    "correctness",
    "judge_model",
    "words",
    "embedding",
    "window",
    "stride",
    "aggregation",
    "match",
    "judge",
    "questions",
)


class SignatureChangedError(GscoreError):
    """Scores made in different ways were about to enter one result."""


def parts(signature: str) -> dict[str, str]:
    return {name: value for name, _, value in (part.partition(":") for part in signature.split("|") if part)}


@lru_cache(maxsize=256)
def merge(*signatures: str) -> str:
    """The signature of a result made of these. A part that two of them share must agree."""
    merged: dict[str, str] = {}
    for signature in signatures:
        for name, value in parts(signature).items():
            if merged.setdefault(name, value) != value:
                raise SignatureChangedError(
                    f"the scorer changed during the work: {name} was {merged[name]} and is now {value}. "
                    "Try again when every replica runs the same version and model."
                )
    names = [name for name in _ORDER if name in merged] + sorted(merged.keys() - _ORDER)
    return "|".join(f"{name}:{merged[name]}" for name in names)
