"""Decides under which names an upload's models are listed."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import PurePath

from gscore.errors import InvalidInputError
from gscore_orchestrator.files.tables import MAX_NAME_CHARS
from gscore_orchestrator.problems import quoted

# What browsers, file managers and people call any sheet: "Copy of answers (2)", "题目 - 副本", "final_v2".
_SAYS_NOTHING = re.compile(
    r"(?:(?:question|answer|submission|prediction|response|result|output|upload|sheet|book)s?"
    r"|answered|filled|final|copy|of|new|v(?=\d)|题目|问题|回答|答案|提交|结果|副本|工作簿|已填写?|[\W\d_])*"
)


def model_names(in_file: Sequence[str], chosen: str, file_name: str, set_name: str) -> dict[str, str]:
    """The models to score, from their names in the file to their names in the result."""
    if not chosen:
        stem = PurePath(file_name).stem
        if list(in_file) == [stem] and _SAYS_NOTHING.fullmatch(_folded(stem).replace(_folded(set_name), "")):
            raise InvalidInputError(
                f"the file's name {quoted(file_name)} does not say which model answered, so different models "
                "would share one history; give the model's name (--model, or the form's model field)"
            )
        names = {model: model for model in in_file}
    elif chosen in in_file or len(in_file) == 1:
        names = {chosen if chosen in in_file else in_file[0]: chosen}
    else:
        listed = ", ".join(map(quoted, in_file[:5]))
        raise InvalidInputError(f"the file has several models ({listed}); name one of them, or none")
    for name in names.values():
        # Invisible characters would let one name pass for another.
        if len(name) > MAX_NAME_CHARS or not "".join(name.split()).isprintable() or set(name) & set("\r\n"):
            raise InvalidInputError(
                f"the name {quoted(name)} must be one line of up to {MAX_NAME_CHARS} visible characters"
            )
    return names


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()
