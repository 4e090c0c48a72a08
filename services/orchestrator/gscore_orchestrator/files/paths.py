"""Finds values in nested rows, and turns them into text."""

import datetime
import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from numbers import Number
from typing import Any

from gscore.records import well_formed

USER = ("user", "human")
ASSISTANT = ("assistant", "bot", "gpt", "model")


class LostCell(str):
    """A cell that holds a date, a time, or a formula with an error or no value. Its text is lost."""


class NotTextError(Exception):
    pass


def steps_of(path: str) -> list[str]:
    """choices, 0, text for `choices.0.text` or `choices[0].text`."""
    return re.findall(r"[^.\[\]]+", path) or [path]


def follow(value: Any, steps: Sequence[str]) -> Any:
    """None where the path leads nowhere. The step `*` takes every item of a list."""
    for position, step in enumerate(steps):
        value = plain(value)
        if isinstance(value, Mapping):
            value = value.get(step)
        elif not isinstance(value, list):
            return None
        elif step == "*":
            return [follow(item, steps[position + 1 :]) for item in value] or None
        elif re.fullmatch(r"-?[0-9]{1,9}", step) and -len(value) <= int(step) < len(value):
            value = value[int(step)]
        else:
            return None
    return value


def plain(value: Any) -> Any:
    """Python's own value for one of NumPy's or a data frame's; None for any spelling of "no value"."""
    if isinstance(value, (str, list, dict)) or value is None:
        return value
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, float) and math.isnan(value):
        return None
    return list(value) if isinstance(value, tuple | set | frozenset) else value


def text_of(value: Any, speaker: Sequence[str] = USER) -> str | None:
    """Of a conversation, what `speaker` said in its last exchange. None if there is no text."""
    match value := plain(value):
        case str():
            return well_formed(re.sub("\r\n?", "\n", value) if "\r" in value else value)
        case None:
            return None
        case bool():
            return str(value).lower()
        case float():
            return format(Decimal(repr(value)), "f").removesuffix(".0")
        case Number():
            return str(value)
        case datetime.date() | datetime.time() | datetime.timedelta():
            return LostCell(value)
        case {"content": _} | {"role": _}:
            return _content(value)
        case list() if is_conversation(value):
            for message in reversed(value):
                role = str(message.get("role") or message.get("from")).lower()
                if role in speaker:
                    return _content(message)
                if role in USER:
                    break
            return None
        case [{"type": _}, *_]:
            return _content({"content": value})
    raise NotTextError


def is_conversation(value: list[Any]) -> bool:
    # OpenAI's Responses API puts reasoning, which has no role, among the messages.
    return all(isinstance(each, Mapping) for each in value) and any(
        "role" in each or "from" in each for each in value
    )


def _content(message: Mapping[str, Any]) -> str | None:
    content = plain(message.get("content", message.get("prompt", message.get("value"))))
    if isinstance(content, list) and all(isinstance(block, Mapping) for block in content):
        texts = [
            each.get("text") for each in content if each.get("type") in ("text", "input_text", "output_text")
        ]
        content = "".join(str(text or "") for text in texts) if texts else None
    if isinstance(content, list | Mapping):
        raise NotTextError
    return text_of(content)
