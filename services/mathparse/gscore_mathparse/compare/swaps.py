"""Finds values that carry each other's labels, in whatever words the reference has for them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gscore_mathparse.compare.entries import compare_entries
from gscore_mathparse.compare.labels import own_pieces
from gscore_mathparse.parse.answers import Entry
from gscore_mathparse.parse.cues import QuestionCues

# Each two characters of Chinese, and each English word that is more than a link
_PIECE = re.compile("(?=([一-鿿]{2}|(?<![ａ-ｚ])[ａ-ｚ]{4,}))")


def has_swapped_labels(reference: Sequence[Entry], answer: Sequence[Entry], question: QuestionCues) -> bool:
    """One stray word may be chance, if another value has its own."""
    marks = own_pieces([_pieces(entry) for entry in reference])
    if sum(map(bool, marks)) < 2:
        return False
    fits = []
    for entry in answer:
        pieces = _pieces(entry)
        if claimed := {n for n, own in enumerate(marks) if own & pieces}:
            equal = {n for n, ours in enumerate(reference) if marks[n] and _is_equal(ours, entry, question)}
            if equal:
                fits.append(bool(claimed & equal))
    return fits.count(False) > any(fits)


def _pieces(entry: Entry) -> set[str]:
    return set(_PIECE.findall(f"{entry.before} {entry.after}"))


def _is_equal(reference: Entry, answer: Entry, question: QuestionCues) -> bool:
    relabelled = replace(answer, before=reference.before, after=reference.after)
    return compare_entries(reference, relabelled, question).accepted
