"""Families such as `π/4+kπ`, in which k runs over the integers and so may be renamed, negated or shifted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gscore_mathparse.compare.evaluate import UndefinedError, inexact
from gscore_mathparse.compare.points import points
from gscore_mathparse.compare.sampling import value_at
from gscore_mathparse.parse.answers import Entry, Formula, Region
from gscore_mathparse.parse.cues import QuestionCues
from gscore_mathparse.parse.tree import Node, Symbol, apply, is_op, number, substituted, variables, walk

_SHIFTS = (0, 1, -1, 2, -2, 3, -3)
_TERMS = 48
_WINDOW = 14
"""Members are compared from -14 to 14: over two full turns each way."""


def shifted(reference: Entry, answer: Entry, question: QuestionCues) -> Iterator[Entry]:
    """The reference, written with the answer's letter and starting from each nearby member."""
    ours, theirs = _counter(reference, question), _counter(answer, question)
    for shift in _SHIFTS if ours and theirs else ():
        for letter in (Symbol(theirs), apply("neg", Symbol(theirs))):
            new = {ours: apply("+", letter, number(shift))}
            match reference.value:
                case Formula(tree) as value:
                    yield replace(reference, value=replace(value, tree=substituted(tree, new)))
                case Region(test, name):
                    yield replace(reference, value=Region(substituted(test, new), name))


def same_members(reference: Sequence[Entry], answer: Sequence[Entry], question: QuestionCues) -> bool:
    """Whether the same numbers are split up differently, as `kπ` is into `2kπ` and `2kπ+π`."""
    entries = (*reference, *answer)
    if not all(
        isinstance(entry.value, Formula) and _counter(entry, question) and not entry.remarks
        for entry in entries
    ):
        return False
    if len({entry.value.name[:1] for entry in entries if isinstance(entry.value, Formula)} - {""}) > 1:
        return False
    try:
        ours, theirs = (
            {member for entry in side for member in _members(entry)} for side in (reference, answer)
        )
    except UndefinedError:
        return False
    return len(ours) > 2 and ours == theirs


def _members(entry: Entry) -> Iterator[int]:
    assert isinstance(entry.value, Formula)
    tree = entry.value.tree
    for k in range(-_TERMS, _TERMS + 1):
        value = inexact(value_at(substituted(tree, dict.fromkeys(variables(tree), number(k))), points()[0]))
        if value.imag:
            raise UndefinedError
        if abs(value) < _WINDOW:
            yield round(float(value.real) * 2**32)


def _counter(entry: Entry, question: QuestionCues) -> str:
    value = entry.value
    if not isinstance(value, Formula | Region) or not (
        {"π", "°"} & set(entry.source) or isinstance(value, Region)
    ):
        return ""
    tree = value.tree if isinstance(value, Formula) else value.test
    names = variables(tree)
    if len(names) != 1 or not names <= set("knm") - set(value.name) or not any(map(_is_angle, walk(tree))):
        return ""
    (name,) = names
    is_free = name not in question.letters or f"{name}∈" in question.text.replace(" ", "")
    # A bare `nπ` is more likely the term of a sequence.
    is_a_solution = name == "k" or value.name or isinstance(value, Region) or is_op(tree, "+")
    return name if is_free and is_a_solution else ""


def _is_angle(node: Node) -> bool:
    return node == Symbol("π") or is_op(node, "°")
