"""Questions, answers and their statuses."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from gscore.errors import InvalidInputError

# The category and subject of a question whose file gives none: "general".
DEFAULT_GROUP = "综合"


class QuestionType(StrEnum):
    TERM = "term"
    SHORT_ANSWER = "short_answer"
    ARITHMETIC = "arithmetic"
    WORD_PROBLEM = "word_problem"
    SOLVE = "solve"

    @classmethod
    def named(cls, name: str) -> "QuestionType":
        """The type with this English or official name."""
        found = _TYPES_BY_NAME.get(name.strip().lower().replace(" ", "_").replace("-", "_"))
        if found is None:
            known = ", ".join(f"{each} ({each.official_name})" for each in cls)
            given = f"unknown type {name[:40]!r}" if name.strip() else "the type is empty"
            raise InvalidInputError(f"{given}; use one of {known}")
        return found

    @property
    def official_name(self) -> str:
        return _OFFICIAL_NAMES[self]

    @property
    def is_text(self) -> bool:
        return self in (QuestionType.TERM, QuestionType.SHORT_ANSWER)


_OFFICIAL_NAMES = {
    QuestionType.TERM: "名词解释",
    QuestionType.SHORT_ANSWER: "简答题",
    QuestionType.ARITHMETIC: "小学计算",
    QuestionType.WORD_PROBLEM: "应用题",
    QuestionType.SOLVE: "计算求解",
}
_TYPES_BY_NAME = {
    **{each.value: each for each in QuestionType},
    **{name: each for each, name in _OFFICIAL_NAMES.items()},
    "基本计算": QuestionType.ARITHMETIC,
}


class Key(NamedTuple):
    subject: str
    type: QuestionType
    id: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    category: str = DEFAULT_GROUP
    subject: str = DEFAULT_GROUP
    type: QuestionType
    id: str
    text: str
    length: int | None = None
    """The wanted length of the answer, if the file gives one."""
    prompt: str = ""
    """The file's own prompt, if it has one."""
    reference: str = ""
    other_references: tuple[str, ...] = ()
    """An answer gets its best score among these and `reference`."""
    final_answer: str = ""
    """It holds for every reference."""
    key_points: tuple[str, ...] = ()
    """What a judge model marks against, if the file says."""
    tags: tuple[str, ...] = ()
    found_answers: tuple[str, ...] = field(default=(), compare=False)
    """In a stored result without `final_answer`, the one found in each reference. It is only shown."""
    subject_as_written: str = field(default="", compare=False)
    """The subject's raw cell, which prompts and submissions repeat."""
    origin: str = field(default="", compare=False)
    """File and row, for messages."""

    @property
    def key(self) -> Key:
        return Key(self.subject, self.type, self.id)

    @property
    def has_reference(self) -> bool:
        return bool(self.reference or (self.final_answer and not self.type.is_text))

    @property
    def references(self) -> tuple[str, ...]:
        return self.reference, *self.other_references

    @property
    def asked_length(self) -> int | None:
        return self.length if self.length is not None else len(self.reference) or None


class Status(StrEnum):
    SCORED = "scored"
    TRUNCATED = "truncated"
    REFUSED = "refused"
    MISSING = "missing"
    FAILED = "failed"
    NO_REFERENCE = "no_reference"

    @property
    def is_answered(self) -> bool:
        return self in (Status.SCORED, Status.TRUNCATED, Status.NO_REFERENCE)

    @property
    def is_incomplete(self) -> bool:
        return self in (Status.MISSING, Status.FAILED)


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    """As the model gave it, with any reasoning."""
    status: Status = Status.SCORED
    human_score: float | None = None
    sample: int = 0
    reasoning: str = ""
    """What the API sent beside the text. It is shown, and never scored."""


def questions_hash(questions: Iterable[Question], *, with_key_points: bool = False) -> str:
    """Identifies a question set, whatever the order of its rows and the format of its file."""

    def identity(question: Question) -> str:
        texts: tuple[str, ...] = (question.text, question.prompt, question.reference, question.final_answer)
        texts += question.other_references
        if with_key_points and question.key_points:
            texts += ("", *question.key_points)
        return json.dumps([*question.key, question.category, *(text.strip() for text in texts)])

    digests = sorted(hashlib.sha256(identity(question).encode()).digest() for question in questions)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:12]
