"""The lines of a text file, in whichever of the supported encodings it was saved."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import chardet

from gscore_orchestrator.problems import FaultError

# With each one's weight: a few characters fit GBK and Big5 about equally, and GBK files are far commoner.
_ENCODINGS = {"ascii": 1, "utf-8": 1, "utf-8-sig": 1, "utf-16": 1, "gb18030": 3, "big5hkscs": 1}
# Parsed, a line can take twenty times its size.
_LONGEST_LINE = 16_000_000


class TextFile:
    def __init__(self, path: Path) -> None:
        content = path.read_bytes()
        guesses = chardet.detect_all(
            content,
            ignore_threshold=True,
            max_bytes=len(content) + 1,
            include_encodings=_ENCODINGS,
            no_match_encoding=None,
            compat_names=False,
        )
        best = max(guesses, key=lambda each: each["confidence"] * _ENCODINGS.get(each["encoding"] or "", 0))
        if not best["encoding"]:
            raise FaultError("not_text")
        self.path = path
        self.encoding = best["encoding"]
        # In UTF-8, every Chinese character starts with such a byte.
        self.may_be_garbled = self.encoding == "utf-8" and not re.search(rb"[\xe0-\xff]", content)

    def __iter__(self) -> Iterator[str]:
        return self.lines()

    def lines(self, *, split_long: bool = False) -> Iterator[str]:
        """From the start. Each ends in LF, so that line ends cannot change a length or a signature."""
        with self.path.open(encoding=self.encoding) as file:
            try:
                for number, line in enumerate(iter(partial(file.readline, _LONGEST_LINE + 1), ""), 1):
                    if len(line) > _LONGEST_LINE and not split_long:
                        raise FaultError("line_too_long", number, limit=_LONGEST_LINE)
                    # Files that were joined end to end have a byte order mark each.
                    yield line.removeprefix("\ufeff")
            except UnicodeError:
                raise FaultError("not_text") from None
