"""Puts the values of a list where their labels say they belong."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from gscore_mathparse.compare.labels import own_pieces, subject, words_of
from gscore_mathparse.compare.names import place_in, plain_name, without_grouping
from gscore_mathparse.compare.opposites import OPPOSITES, REMAINDER
from gscore_mathparse.compare.structure import Solution, is_system, variable_of
from gscore_mathparse.parse.answers import Entry
from gscore_mathparse.parse.cues import QuestionCues

_PARENTS = {"爸爸": "爸爸 父", "妈妈": "妈妈 母"}
_USUAL_MEANINGS = {
    "V": "体积", "S": "面积", "C": "周长", "r": "半径", "R": "半径", "T": "周期", "A": "振幅", "φ": "初相",
    "e": "离心率", "k": "斜率", "a1": "首项", "d": "公差", "q": "公比", "x": "定义域",
    "y": "值域", "Δ": "判别式",
}  # fmt: skip
_FIXED_ORDERS = ("甲乙丙丁", "ABCD123456")
_USUAL_ORDERS = ("一二三四五六", "大二三", "大中小")


def in_order(expected: Solution, given: Solution, question: QuestionCues) -> Solution:
    """The given values in the reference's order; as they stand if their labels do not say."""
    if by_name := _by_name(expected, given):
        return by_name
    given = [_with_usual_meaning(entry, question) for entry in given]
    expected = [_with_usual_meaning(entry, question) for entry in expected]
    if (
        is_system(given, question)
        and not all(entry.words for entry in given)
        and not any(entry.words or variable_of(entry, question) for entry in expected)
    ):
        return sorted(given, key=lambda entry: variable_of(entry, question).lower())
    if any(REMAINDER.of(words_of(entry)) for entry in expected):
        return sorted(given, key=lambda entry: REMAINDER.of(words_of(entry)) == "remainder")
    if ranks := _ranks(given, [" ".join(map(subject, expected))]):
        return [given[ranks.index(rank)] for rank in range(len(given))]
    as_asked = (question.ask, *_FIXED_ORDERS, question.text, *_USUAL_ORDERS)
    for ranks_of in (partial(_ranks_as_named, question=question), partial(_ranks, texts=as_asked)):
        if ranks := ranks_of(given):
            return [given[ranks.index(rank)] for rank in ranks_of(expected) or range(len(given))]
    return given[::-1] if _has_one_misplaced_label(expected, given, question) else given


def _with_usual_meaning(entry: Entry, question: QuestionCues) -> Entry:
    """Labels `V=6` as 体积, if the question asks for that."""
    noun = _USUAL_MEANINGS.get(plain_name(entry), "")
    return replace(entry, before=noun) if noun and not entry.words and noun in question.ask else entry


def _by_name(expected: Solution, given: Solution) -> Solution:
    """Each value where the reference has its name, and the rest as they stand. Empty if no help."""
    ours, theirs = ([plain_name(entry) for entry in side] for side in (expected, given))
    shared = {name for name in ours if name and ours.count(name) == theirs.count(name) == 1}
    others = (entry for entry, name in zip(given, theirs, strict=True) if name not in shared)
    placed = [given[theirs.index(name)] if name in shared else next(others) for name in ours]
    return placed if placed != given or len(shared) == len(given) else []


def _ranks_as_named(entries: Solution, question: QuestionCues) -> list[int] | None:
    """The order in which the question asks for the values, by their names or by labels that it knows."""
    ask = without_grouping(question.ask)
    if ranks := _first_ranking([[place_in(ask, plain_name(entry)) for entry in entries]]):
        return ranks
    words = list(map(words_of, entries))
    return _first_ranking(
        list(map(asked.index, labels))
        for group in OPPOSITES
        if all(labels := list(map(group.of, words))) and set(labels) <= set(asked := group.asked(question))
    )


def _has_one_misplaced_label(expected: Solution, given: Solution, question: QuestionCues) -> bool:
    """True of `妹妹30张，20张` where the question asks for 哥哥和妹妹."""
    labels = [subject(entry)[:2].strip() for entry in given]
    if len(labels) != 2 or all(labels) or not any(labels) or any(map(subject, expected)):
        return False
    first, second = map(re.escape, labels)
    return bool(re.search(f"[和与、]{first}" if first else f"{second}.?[和与、]", question.ask))


def _ranks(entries: Solution, texts: Sequence[str]) -> list[int] | None:
    """The order in which the labels occur, in the first of the texts that tells them all apart."""
    subjects = [
        re.sub("|".join(_PARENTS), lambda match: _PARENTS[match[0]], subject(entry)) for entry in entries
    ]
    marks = own_pieces(list(map(_pieces, subjects)))
    return _first_ranking([_position(pieces, text) for pieces in marks] for text in texts)


def _first_ranking(places: Iterable[list[int]]) -> list[int] | None:
    for found in places:
        if -1 not in found and len(set(found)) == len(found):
            return [sorted(found).index(position) for position in found]
    return None


def _pieces(label: str) -> set[str]:
    return {
        word[start : start + size] for word in label.split() for start in range(len(word)) for size in (1, 2)
    }


def _position(pieces: set[str], text: str) -> int:
    # Two characters are surer than one.
    return min(((-len(piece), text.index(piece)) for piece in pieces if piece in text), default=(0, -1))[1]
