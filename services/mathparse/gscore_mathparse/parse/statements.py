"""Reads one stretch of maths, which may hold `=`, `≈`, `∈` or inequality signs, as a typed value."""

import re
from collections.abc import Iterator

from gscore_mathparse.parse.answers import Branch, Formula, Inequality, Piecewise, Region, Text, Value
from gscore_mathparse.parse.grammar import parse_expression
from gscore_mathparse.parse.latex import compact
from gscore_mathparse.parse.layouts import CELL
from gscore_mathparse.parse.tokens import UnreadableError
from gscore_mathparse.parse.tree import (
    CALL,
    INFINITIES,
    Apply,
    Node,
    Number,
    Symbol,
    apply,
    branch,
    is_op,
    variables,
)

_FLIPPED = {"<": ">", "≤": "≥", ">": "<", "≥": "≤", "≠": "≠", "=": "="}
_POINT_NAME = re.compile(r"^ ?[A-Z](?:_\{?\d\}?)?'* ?(?=\([^()]*,)")
_CASES = re.compile(r"\\cases ?\{(.*)\}", re.DOTALL)
_CONDITION_WORDS = re.compile(r"[当时若]|如果|ｆｏｒ|[,且] ?n ?∈ ?N[\^_{}*+ ]*")
_SIGNS = "=≈∈<>≤≥≠"
_SIGN = re.compile(f"[{_SIGNS}]")
_EVERYTHING, _NOTHING = apply("and"), apply("or")


def top_level(text: str) -> Iterator[tuple[int, str]]:
    """The characters outside brackets, with their positions. The outermost brackets count as outside."""
    depth = 0
    for position, char in enumerate(text):
        if char in ")]}":
            depth = max(depth - 1, 0)
        if depth == 0:
            yield position, char
        if char in "([{":
            depth += 1


def read_statement(text: str) -> Value:
    cuts = [(at, char) for at, char in top_level(text) if char in _SIGNS] if _SIGN.search(text) else []
    bounds = [-1, *(position for position, _ in cuts), len(text)]
    sides = [text[bounds[n] + 1 : bounds[n + 1]].strip() for n in range(len(cuts) + 1)]
    signs = [sign for _, sign in cuts]
    try:
        if cases := _CASES.fullmatch(sides[-1]):
            return Piecewise(tuple(map(_branch, cases[1].split(";"))))
        if signs == ["∈"]:
            return _membership(sides[0], parse_expression(sides[1]))
        if signs[-1:] == ["∈"] and set(signs[:-1]) == {"="}:  # y=2sin x∈[-2,2]
            return _membership(sides[0], parse_expression(sides[-1]))
        if set(signs) <= {"=", "≈"}:
            return _chain(sides, signs)
        return _inequality(sides, signs)
    except UnreadableError:
        return Text(compact(text))


def as_region(value: Value) -> Region | None:
    """The value as a set: `(1,2)` as an interval, and `x=1` as a point."""
    if isinstance(value, Formula):
        try:
            return Region(_test(value.tree), value.name)
        except UnreadableError:
            return None
    return value if isinstance(value, Region) else None


def _branch(row: str) -> Branch:
    value, _, condition = row.partition(CELL)
    if "其他" in condition or re.search("其[它余]|ｅｌｓｅ", condition):
        return Branch(parse_expression(value), ())
    condition = _CONDITION_WORDS.sub("", condition).strip(" ,。")
    condition = condition[1:-1] if re.fullmatch(r"\([^()]*\)", condition) else condition
    groups = (re.split(r"[且和]|,(?![^(\[]*[)\]])", group) for group in condition.split("或"))
    return Branch(parse_expression(value), tuple(tuple(map(read_statement, group)) for group in groups))


def _chain(sides: list[str], signs: list[str]) -> Value:
    if len(sides) > 1 and not sides[0]:
        sides, signs = sides[1:], signs[1:]
    rounded = None
    if signs[-1:] == ["≈"] and (earlier := _read(sides[-2])) and not variables(earlier):
        rounded = parse_expression(sides.pop())
    tree = parse_expression(_POINT_NAME.sub("", sides[-1]))
    trees = tuple(side for side in map(_read, sides[:-1]) if side)
    name = compact(sides[0]) if len(sides) > 1 else ""
    if len(trees) == 1 and isinstance(trees[0], Number) and variables(tree):
        tree, trees, name = trees[0], (tree,), compact(sides[-1])  # 0=3x-y
    if _is_set(tree):
        return Region(_test(tree))
    return Formula(tree, name, trees, rounded)


def _membership(name: str, tree: Node) -> Value:
    if is_op(tree, "{}") or isinstance(tree, Number):
        return Formula(tree, compact(name), (parse_expression(name),))
    return Region(_test(tree), compact(name))


def _inequality(sides: list[str], signs: list[str]) -> Value:
    trees = [parse_expression(side) for side in sides]
    if not set(signs) <= _FLIPPED.keys():
        raise UnreadableError
    unknowns = [
        n
        for n, tree in enumerate(trees)
        if is_op(tree, "f" + CALL) or (isinstance(tree, Symbol) and variables(tree))
    ]
    if len(trees) == 3:
        unknowns = [n for n in unknowns if n == 1]
    if unknowns and len(trees) <= 3:
        at = min(unknowns, key=lambda n: (sides[n] != "x", sides[n]))
        bounds = [_bound(_FLIPPED[sign], tree) for sign, tree in zip(signs[:at], trees, strict=False)]
        bounds += [_bound(sign, tree) for sign, tree in zip(signs[at:], trees[at + 1 :], strict=True)]
        return Region(Apply("and", tuple(bounds)), compact(sides[at]))
    if set(signs) & {">", "≥"}:
        trees, signs = trees[::-1], [_FLIPPED[sign] for sign in reversed(signs)]
    return Inequality(tuple(trees), tuple(signs))


def _read(text: str) -> Node | None:
    try:
        return parse_expression(text)
    except UnreadableError:
        return None


def _is_set(tree: Node) -> bool:
    """False of `(1,2)`, which may be a point."""
    if is_op(tree, "()"):
        return not INFINITIES.isdisjoint(tree.args)
    is_difference = is_op(tree, "+") and tree.args[0] == Symbol("R") and "{}" in repr(tree)
    return (
        is_difference or is_op(tree, "∪", "∩", "∖", "(]", "[)") or (is_op(tree, "[]") and len(tree.args) == 2)
    )


def _test(tree: Node) -> Node:
    match tree:
        case Symbol("R"):
            return _EVERYTHING
        case Symbol("∅"):
            return _NOTHING
        case Apply("()" | "(]" | "[)" | "[]" as ends, (low, high)):
            return apply(
                "and",
                _bound("≥" if ends[0] == "[" else ">", low),
                _bound("≤" if ends[1] == "]" else "<", high),
            )
        case Apply("∪" | "{}", parts):
            return Apply("or", tuple(map(_test, parts)))
        case Apply("∩", parts):
            return Apply("and", tuple(map(_test, parts)))
        case Apply("∖", (whole, part)) | Apply("+", (Symbol("R") as whole, Apply("neg", (part,)))):
            return apply("and", _test(whole), apply("not", _test(part)))
    if variables(tree) & set("NZQ"):
        raise UnreadableError
    return _bound("=", tree)


def _bound(sign: str, limit: Node) -> Node:
    if limit in INFINITIES:
        return _EVERYTHING if (limit == Symbol("-∞")) == (sign in ">≥") else _NOTHING
    upper, lower = branch(limit, upper=True), branch(limit, upper=False)
    if upper == lower:
        return apply(sign, limit)
    if sign not in "=≠":
        raise UnreadableError
    return apply("or" if sign == "=" else "and", apply(sign, upper), apply(sign, lower))
