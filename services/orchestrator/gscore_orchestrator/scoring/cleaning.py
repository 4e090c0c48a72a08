"""Reduces a model's output to what it answered."""

import re

_THINK_TAG = re.compile("(</?think>)")
_END_TOKENS = ("<|endoftext|>", "<|im_end|>", "<|eot_id|>", "</s>", "<｜end▁of▁sentence｜>")
_END_TOKEN = re.compile("|".join(map(re.escape, _END_TOKENS)))


def answered_text(raw: str) -> str:
    """The output without reasoning, anything from the first chat end token on, and outer whitespace."""
    kept: list[str] = []
    thinking = False
    for piece in _THINK_TAG.split(raw):
        if piece == "<think>":
            thinking = True
        elif piece == "</think>":
            if not thinking:
                # Some chat templates put the opening tag in the prompt.
                kept.clear()
            thinking = False
        elif not thinking:
            kept.append(piece)
    return _END_TOKEN.split("".join(kept), maxsplit=1)[0].strip()
