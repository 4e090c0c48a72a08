"""Holds the answers of an evaluation, with their texts on disk so that memory does not grow with them."""

import os
import tempfile
from collections.abc import Iterable
from typing import NamedTuple, Self

from gscore_orchestrator.records import Answer, Key, Status


class _Entry(NamedTuple):
    offset: int
    size: int
    status: Status
    human_score: float | None


class AnswerSheet:
    """One thread may put answers while others get them."""

    def __init__(self, models: Iterable[str] = ()) -> None:
        self._texts = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - closed by close()
        self._entries: dict[str, dict[Key, _Entry]] = {model: {} for model in models}

    @property
    def models(self) -> list[str]:
        return list(self._entries)

    def __len__(self) -> int:
        return sum(map(len, self._entries.values()))

    def add_model(self, model: str) -> None:
        self._entries.setdefault(model, {})

    def put(self, model: str, key: Key, answer: Answer) -> None:
        text = answer.text.encode()
        entry = _Entry(self._texts.tell(), len(text), answer.status, answer.human_score)
        while text:
            text = text[self._texts.write(text) :]
        self._entries.setdefault(model, {})[key] = entry

    def get(self, model: str, key: Key) -> Answer | None:
        entry = self._entries[model].get(key)
        if entry is None:
            return None
        text = os.pread(self._texts.fileno(), entry.size, entry.offset).decode()
        return Answer(text, entry.status, entry.human_score)

    def status(self, model: str, key: Key) -> Status:
        entry = self._entries.get(model, {}).get(key)
        return entry.status if entry else Status.MISSING

    def close(self) -> None:
        self._texts.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
