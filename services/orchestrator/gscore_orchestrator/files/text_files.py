"""The lines of a text file, in whichever of the supported encodings it was saved."""

from collections.abc import Iterator
from pathlib import Path

import chardet

from gscore.errors import InvalidInputError

# With each one's weight: a few characters fit GBK and Big5 about equally, and GBK files are far commoner.
_ENCODINGS = {"ascii": 1, "utf-8": 1, "utf-8-sig": 1, "utf-16": 1, "gb18030": 3, "big5hkscs": 1}
_NOT_TEXT = "this is not text in UTF-8, UTF-16, GB18030 (GBK) or Big5; save it as UTF-8"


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
        best = max(
            guesses, key=lambda guess: guess["confidence"] * _ENCODINGS.get(guess["encoding"] or "", 0)
        )
        if not best["encoding"]:
            raise InvalidInputError(_NOT_TEXT)
        self._path = path
        self._encoding = best["encoding"]

    def __iter__(self) -> Iterator[str]:
        """From the start. Every line ends in LF, so that line ends cannot change a length or a signature."""
        with self._path.open(encoding=self._encoding) as file:
            try:
                for line in file:
                    # Files that were joined end to end have a byte order mark each.
                    yield line.removeprefix("\ufeff")
            except UnicodeError:
                raise InvalidInputError(_NOT_TEXT) from None
