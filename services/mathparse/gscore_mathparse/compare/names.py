"""What stands left of `=`: a name for the value, or one side of an equation."""

import re
from enum import Enum, auto

from gscore_mathparse.compare.sampling import identical
from gscore_mathparse.parse.answers import Entry, Formula, Region
from gscore_mathparse.parse.cues import QuestionCues
from gscore_mathparse.parse.tree import holds, is_op, variables

_VARIABLE = re.compile(r"[∠△]?([A-Za-zα-ωΔ])(?:_?(\d+)|_\{?([\w,△∞]+)\}?)?")
_FUNCTION = re.compile(r"([fghyFsSPED])(?:_\{?\w+\}?)?\((.+)\)(?:_\{?\w+\}?)?")
_DERIVATIVE = re.compile(
    r"(?P<primes>'+)|^[zuf]_\{?(?P<partial>[xy]+)"
    r"|(?:frac\{?|^)[d∂](?:\^\{?(?P<order>\d)\}?)?[A-Za-z]?(?:\(x\))?\}?[{/][d∂](?P<leibniz>\w)"
)
_OTHER_NAME = re.compile(r"\|?[∠△]?[A-Z]{2,4}\|?|d[xyz]|.*\\(?:i+nt|oint|lim|sum).*|lim.*")
_SEGMENT = re.compile(r"\|?[A-Z]{2}\|?")
_ANGLE = re.compile("∠[A-Z](?:[A-Z]{2})?")
_POINT = re.compile(r"[A-Z](?:_?\d)?'*(?=\([^()]*,)")
_GROUPING = re.compile(r"\\frac|[{}()\[\]/_ ]")
_FIGURES = re.compile(r"[-+\d.]+")


class Kind(Enum):
    NONE = auto()
    VARIABLE = auto()
    FUNCTION = auto()
    DERIVATIVE = auto()
    OTHER_NAME = auto()
    EXPRESSION = auto()


def kind_of(formula: Formula) -> Kind:
    name = formula.name
    if _DERIVATIVE.search(name):
        return Kind.DERIVATIVE
    for pattern, kind in (
        (_VARIABLE, Kind.VARIABLE),
        (_FUNCTION, Kind.FUNCTION),
        (_OTHER_NAME, Kind.OTHER_NAME),
    ):
        if pattern.fullmatch(name):
            return kind
    return Kind.EXPRESSION if formula.sides and variables(formula.sides[0]) else Kind.NONE


def letter_and_index(name: str) -> tuple[str, str]:
    """`x` and `1` of `x_1`; empty strings of anything that is no variable."""
    match = _VARIABLE.fullmatch(name)
    return (match[1], match[2] or match[3] or "") if match else ("", "")


def plain_name(entry: Entry) -> str:
    """One spelling of what a value is called: `E(X)` as `EX`, and the A of `A(1,2)`."""
    if not isinstance(entry.value, Formula | Region):
        return ""
    point = _POINT.match(entry.source)
    return without_grouping(entry.value.name or (point[0] if point else ""))


def place_in(text: str, name: str) -> int:
    """Where the text, which is without grouping, first has the plain name on its own; else -1."""
    match = re.search(rf"(?<![A-Za-z]){re.escape(name)}(?![A-Za-z\d])", text) if name else None
    return match.start() if match else -1


def without_grouping(text: str) -> str:
    return _GROUPING.sub("", text)


def is_equation(formula: Formula, question: QuestionCues) -> bool:
    """False of `x=2`, of an identity, and of a value given for the expression that is asked about."""
    kind = kind_of(formula)
    if holds(formula.tree, "matrix", "transposed", "sum"):
        return False
    if kind == Kind.VARIABLE:
        return bool(formula.sides) and bool(variables(formula.sides[0]) & variables(formula.tree))
    if kind != Kind.EXPRESSION:
        return False
    left = formula.sides[0]
    return not identical(left, formula.tree) and not any(
        identical(left, asked) for asked in question.expressions
    )


def may_name_the_answer(formula: Formula, question: QuestionCues) -> bool:
    """Of an equation: whether its left side may be what the question asks for in words, such as 两根之和."""
    left = formula.sides[0]
    if variables(formula.tree) & variables(left) or (
        len(variables(left)) == 1 and not is_op(left, "sin", "cos", "tan")
    ):
        return False
    return not any(variables(left) & variables(asked) for asked in question.expressions)


def names_agree(reference: Formula, answer: Formula, question: QuestionCues) -> bool:
    kinds = {kind_of(reference), kind_of(answer)}
    if reference.name == answer.name or not (reference.name and answer.name):
        return True
    is_read = all(side.sides and not variables(side.sides[0]) for side in (reference, answer))
    if (
        is_read
        and kinds != {Kind.FUNCTION, Kind.DERIVATIVE}
        and identical(reference.sides[0], answer.sides[0])
    ):
        return True
    if kinds != {Kind.VARIABLE} and _FIGURES.sub("", reference.name) == _FIGURES.sub("", answer.name):
        return False  # f'(1) and f'(2)
    if Kind.NONE in kinds:
        return True
    if Kind.DERIVATIVE in kinds:
        (our_order, ours), (their_order, theirs) = _derivative(reference.name), _derivative(answer.name)
        return our_order == their_order and len({ours, theirs} - {""}) <= 1
    if all(_SEGMENT.fullmatch(side.name) for side in (reference, answer)):
        return _same_segment(reference, answer, question)
    if all(_ANGLE.fullmatch(side.name) for side in (reference, answer)):
        return _same_angle(reference.name[1:], answer.name[1:])
    if kinds == {Kind.VARIABLE}:
        (ours, our_index), (theirs, their_index) = (
            letter_and_index(reference.name),
            letter_and_index(answer.name),
        )
        is_term = ours in "aS" and our_index and their_index  # a_4 is not a_5, but x_1 may be x_2
        return ours.lower() == theirs.lower() and not (is_term and our_index != their_index)
    ours_called, theirs_called = _FUNCTION.fullmatch(reference.name), _FUNCTION.fullmatch(answer.name)
    if ours_called and theirs_called and not re.search("[a-z]", ours_called[2] + theirs_called[2]):
        is_one_function = ours_called[1] == theirs_called[1] or "y" in (ours_called[1], theirs_called[1])
        # P(A) may be the answer's own name for P(X≥1).
        are_alike = len({bool(re.search("[=<>≤≥]", each[2])) for each in (ours_called, theirs_called)}) == 1
        return is_one_function and (ours_called[2] == theirs_called[2] or not are_alike)
    return True


def _same_segment(reference: Formula, answer: Formula, question: QuestionCues) -> bool:
    """`AB` is `BA` as a length, but not as a vector or a product of matrices."""
    ours, theirs = reference.name.strip("|"), answer.name.strip("|")
    is_directed = "|" not in reference.name + answer.name and (
        is_op(reference.tree, "()", "matrix") or question.mentions_vectors
    )
    return ours == theirs or (ours == theirs[::-1] and not is_directed)


def _same_angle(ours: str, theirs: str) -> bool:
    """`∠BAC` is also `∠A` and `∠CAB`."""
    has_same_vertex = ours[len(ours) // 2] == theirs[len(theirs) // 2]
    return has_same_vertex and (len(ours) != len(theirs) or ours == theirs[::-1])


def _derivative(name: str) -> tuple[int, str]:
    """The order of the derivative that a name stands for and, if it says, the variable."""
    match = _DERIVATIVE.search(name)
    if not match:
        return 0, ""
    if match["leibniz"]:
        return int(match["order"] or 1), match["leibniz"]
    return len(match["primes"] or match["partial"]), (match["partial"] or "")[:1]
