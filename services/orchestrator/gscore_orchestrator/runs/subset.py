"""Draws a sample of questions that is spread over the subjects, and is the same every time."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, zip_longest

from gscore_orchestrator.records import Question


def subset_of(questions: Sequence[Question], size: int) -> list[Question]:
    """In the file's order. Subjects get equal shares, since they weigh the same in a score.

    The draw goes by the questions' keys, not their rows, and a larger subset holds a smaller one.
    """
    shuffled = sorted(questions, key=lambda question: _lot(*question.key))
    subjects = [_mixed(own, lambda each: each.type) for own in _grouped(shuffled, lambda each: each.subject)]
    by_first = {own[0].key: own for own in subjects}
    # With fewer places than subjects, the categories share them.
    firsts = _mixed([own[0] for own in subjects], lambda each: each.category)
    rounds = zip_longest(*(by_first[first.key] for first in firsts))
    drawn = {question.key for question in list(filter(None, chain.from_iterable(rounds)))[:size]}
    return [question for question in questions if question.key in drawn]


def _lot(*names: str) -> bytes:
    return hashlib.sha256("\0".join(names).encode()).digest()


def _grouped(questions: Iterable[Question], name_of: Callable[[Question], str]) -> list[list[Question]]:
    groups = defaultdict(list)
    for question in questions:
        groups[name_of(question)].append(question)
    return list(groups.values())


def _mixed(questions: Iterable[Question], name_of: Callable[[Question], str]) -> list[Question]:
    """Reordered so that every beginning has each group in about its own proportion."""
    placed = [
        ((number + 0.5) / len(group), question)
        for group in _grouped(questions, name_of)
        for number, question in enumerate(group)
    ]
    return [question for _, question in sorted(placed, key=lambda each: each[0])]
