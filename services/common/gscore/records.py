"""What goes into scoring and what comes out. The fields are described in scoring.proto."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, Self

from gscore.limits import MAX_TEXT_CHARS
from gscore.v1 import scoring_pb2


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    type: str = ""
    question: str = ""
    reference: str = ""
    final_answer: str = ""
    answer: str = ""
    prompt: str = ""

    @classmethod
    def from_proto(cls, message: scoring_pb2.ScoringItem) -> Self:
        return cls(**{field.name: value for field, value in message.ListFields()})

    def to_proto(self) -> scoring_pb2.ScoringItem:
        return scoring_pb2.ScoringItem(**{name: well_formed(text) for name, text in _present(self).items()})

    def size_error(self) -> str | None:
        for name, text in _present(self).items():
            if len(text) > MAX_TEXT_CHARS:
                return f"{name} has {len(text):,} characters; the limit is {MAX_TEXT_CHARS:,}"
        return None


@dataclass(frozen=True, slots=True, kw_only=True)
class Score:
    gscore: float | None = None
    bleu4: float | None = None
    rouge2: float | None = None
    chrf: float | None = None
    similarity: float | None = None
    accuracy: float | None = None
    exact: bool | None = None
    equivalent: bool | None = None
    step_chrf: float | None = None
    extracted: str | None = None
    followed_format: bool | None = None
    reason: str | None = None
    error: str | None = None

    @classmethod
    def from_proto(cls, message: scoring_pb2.ItemScore) -> Self:
        return cls(**{field.name: value for field, value in message.ListFields()})

    def to_proto(self) -> scoring_pb2.ItemScore:
        return scoring_pb2.ItemScore(**self.to_dict())

    def to_dict(self) -> dict[str, Any]:
        """The fields that apply to this score."""
        return _present(self)


@dataclass(frozen=True, slots=True)
class Scores:
    """Scores in their items' order. It can be indexed and iterated like them."""

    signature: str
    scores: tuple[Score, ...]

    def __iter__(self) -> Iterator[Score]:
        return iter(self.scores)

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, index: int) -> Score:
        return self.scores[index]


@dataclass(frozen=True, slots=True)
class ScorerInfo:
    signature: str
    device: str = ""
    precision: str = ""


def well_formed(text: str) -> str:
    """Replaces lone surrogates, which JSON can spell and UTF-8 cannot. Cut-off emoji leave them."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _present(record: Item | Score) -> dict[str, Any]:
    values = ((field.name, getattr(record, field.name)) for field in fields(record))
    return {name: value for name, value in values if value is not None}
