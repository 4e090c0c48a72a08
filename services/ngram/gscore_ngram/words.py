"""Splits text into jieba's words."""

from functools import lru_cache
from typing import BinaryIO

import jieba

_SHORT_CLAUSE_CHARS = 64
_SHORT_CLAUSES_KEPT = 2**17  # about 40 MB, and room for all the references of CG-Eval
_LONG_CLAUSES_KEPT = 32


class Segmenter:
    """Accurate mode with the HMM, on the default dictionary.

    jieba segments each run of letters, digits and Chinese characters (a clause, here) by itself, so
    remembering clauses changes no result. It covers repeated texts, stock phrases and looping answers.
    Each scope has its own memories, or a quick reply would show that another caller had sent the clause.
    """

    def __init__(self) -> None:
        # Left to itself, jieba would load whatever `jieba.cache` it finds in the temp folder.
        tokenizer = jieba.Tokenizer()
        tokenizer.FREQ, tokenizer.total = _read_dictionary(tokenizer.get_dict_file())
        tokenizer.initialized = True
        self.frequencies: dict[str, int] = tokenizer.FREQ

        def spaced(clause: str, _scope: str) -> str:
            return " ".join(
                tokenizer._Tokenizer__cut_DAG(clause)
            )  # `cut`, without splitting into clauses again

        self._short = lru_cache(_SHORT_CLAUSES_KEPT)(spaced)
        self._long = lru_cache(_LONG_CLAUSES_KEPT)(spaced)

    def words(self, text: str, scope: str = "") -> str:
        """With single spaces between them. The text's own whitespace is dropped."""
        pieces = jieba.re_han_default.split(text)
        pieces[::2] = map(" ".join, pieces[::2])  # between clauses, each character is a word
        pieces[1::2] = [
            self._short(clause, scope) if len(clause) <= _SHORT_CLAUSE_CHARS else self._long(clause, scope)
            for clause in pieces[1::2]
        ]
        return " ".join(" ".join(pieces).split())


def _read_dictionary(file: BinaryIO) -> tuple[dict[str, int], int]:
    """As `Tokenizer.gen_pfdict`, in two thirds of its time, which is most of a worker's start."""
    with file:
        fields = file.read().decode().split()  # a word, its count and its part of speech
    counts = list(map(int, fields[1::3]))
    frequencies = longer = dict(zip(fields[::3], counts, strict=True))
    while longer:
        prefixes = (word[:-1] for word in longer)
        longer = {prefix: 0 for prefix in prefixes if prefix and prefix not in frequencies}
        frequencies |= longer
    return frequencies, sum(counts)
