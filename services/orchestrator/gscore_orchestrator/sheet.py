"""Holds models' answers, with their texts on disk so that memory does not grow with them."""

import os
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self

from gscore_orchestrator.records import Answer, Key, Status


class _Entry(NamedTuple):
    offset: int
    text_size: int
    size: int
    status: Status
    human_score: float | None


class AnswerSheet:
    """One thread may put answers while others get them. Its file goes when it is closed or dropped."""

    def __init__(self, models: Iterable[str] = ()) -> None:
        self._texts = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - closed by close()
        self._entries: dict[str, dict[Key, dict[int, _Entry]]] = {model: {} for model in models}
        self.close = weakref.finalize(self, self._texts.close)

    @property
    def models(self) -> list[str]:
        return list(self._entries)

    def __len__(self) -> int:
        return sum(len(samples) for own in self._entries.values() for samples in own.values())

    def add_model(self, model: str) -> None:
        self._entries.setdefault(model, {})

    def put(self, model: str, key: Key, answer: Answer) -> None:
        text = answer.text.encode()
        data = text + answer.reasoning.encode()
        entry = _Entry(self._texts.tell(), len(text), len(data), answer.status, answer.human_score)
        while data:
            data = data[self._texts.write(data) :]
        self._entries.setdefault(model, {}).setdefault(key, {})[answer.sample] = entry

    def get(self, model: str, key: Key, sample: int = 0) -> Answer | None:
        entry = self._entries[model].get(key, {}).get(sample)
        return entry and self._read(entry, sample)

    def all(self, model: str, key: Key) -> Iterator[Answer]:
        """The model's answers to a question, by sample."""
        return (self._read(self._entries[model][key][each], each) for each in self.samples(model, key))

    def samples(self, model: str, key: Key) -> list[int]:
        return sorted(self._entries[model].get(key, ()))

    def status(self, model: str, key: Key, sample: int = 0) -> Status:
        entry = self._entries.get(model, {}).get(key, {}).get(sample)
        return entry.status if entry else Status.MISSING

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        answers = ((model, key) for model, own in self._entries.items() for key in own)
        return AnswerSheet, (self.models,), [(*at, each) for at in answers for each in self.all(*at)]

    def __setstate__(self, answers: list[tuple[str, Key, Answer]]) -> None:
        for each in answers:
            self.put(*each)

    def _read(self, entry: _Entry, sample: int) -> Answer:
        data = os.pread(self._texts.fileno(), entry.size, entry.offset)
        text, reasoning = data[: entry.text_size].decode(), data[entry.text_size :].decode()
        return Answer(text, entry.status, entry.human_score, sample, reasoning)
