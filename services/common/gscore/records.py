"""What goes into scoring and what comes out. The fields are described in scoring.proto."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from numbers import Number
from typing import Any, Self

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from gscore.errors import InvalidInputError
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
    def from_mapping(cls, given: Mapping[str, Any]) -> Self:
        """Numbers count as their text, None and NaN as empty. Other keys are ignored."""
        names = [field.name for field in fields(cls)]
        # Protobuf's own JSON spells the name this way.
        given = {"final_answer": given.get("finalAnswer"), **given}
        if "answer" not in given and (others := given.keys() - {*names, "finalAnswer"}):
            # A misnamed answer would otherwise score 0 as an empty one.
            listed = ", ".join(sorted(repr(name)[:40] for name in others)[:5])
            raise InvalidInputError(f"the item has no field named answer, but has {listed}")
        return cls(**{name: _as_text(name, given.get(name)) for name in names})

    @classmethod
    def from_proto(cls, message: scoring_pb2.ScoringItem) -> Self:
        return cls(**{field.name: value for field, value in message.ListFields()})

    def to_proto(self) -> scoring_pb2.ScoringItem:
        return scoring_pb2.ScoringItem(**{name: well_formed(text) for name, text in _present(self).items()})

    @property
    def chars(self) -> int:
        return sum(map(len, _present(self).values()))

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


def as_dict(message: Message) -> dict[str, Any]:
    """For JSON, with the proto's own names and its zeros, both of which protobuf would drop."""
    return MessageToDict(message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True)


def well_formed(text: str) -> str:
    """Replaces lone surrogates, which JSON can spell and UTF-8 cannot. Cut-off emoji leave them."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _as_text(name: str, value: object) -> str:
    if isinstance(value, str):
        return well_formed(value)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, Number) and not isinstance(value, bool):
        return str(value)
    raise InvalidInputError(f"{name} must be text or a number")


def _present(record: Item | Score) -> dict[str, Any]:
    values = ((field.name, getattr(record, field.name)) for field in fields(record))
    return {name: value for name, value in values if value is not None}
