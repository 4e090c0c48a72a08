"""The lines of a text file, in whichever of the supported encodings it was saved."""

from collections.abc import Iterator
from pathlib import Path

import charset_normalizer

from gscore.errors import InvalidInputError

# In order of preference: text that is valid UTF-8 is UTF-8, however else it could be read.
_ENCODINGS = ["utf_8", "utf_16", "gb18030"]


class TextFile:
    def __init__(self, path: Path) -> None:
        # The default noise threshold refuses sound files whose answers are full of symbols.
        matches = charset_normalizer.from_path(
            path, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False
        )
        fitting = {encoding for match in matches for encoding in match.could_be_from_charset}
        if fitting.isdisjoint(_ENCODINGS):
            raise InvalidInputError("this is not text in UTF-8, UTF-16 or GB18030 (GBK); save it as UTF-8")
        self._path = path
        self._encoding = next(encoding for encoding in _ENCODINGS if encoding in fitting)

    def __iter__(self) -> Iterator[str]:
        """From the start. Every line ends in LF, so that line ends cannot change a length or a signature."""
        with self._path.open(encoding=self._encoding) as file:
            for line in file:
                # Files that were joined end to end have a byte order mark each.
                yield line.removeprefix("\ufeff")
