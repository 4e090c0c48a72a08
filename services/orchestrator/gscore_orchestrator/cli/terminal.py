"""The terminal: results go to standard output, progress and messages to standard error."""

import re
from enum import IntEnum

from rich.console import Console

# Markup, emoji codes and highlighting are off because names and answers are untrusted text.
output = Console(markup=False, emoji=False, highlight=False)
messages = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class ExitCode(IntEnum):
    FAILED = 1
    BAD_INPUT = 2
    INCOMPLETE = 3
    WORSE = 4


def printable(text: str) -> str:
    """Spells out the characters that could restyle the terminal or reorder its text."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(message: str, style: str | None = None) -> None:
    messages.print(printable(message), style=style)
