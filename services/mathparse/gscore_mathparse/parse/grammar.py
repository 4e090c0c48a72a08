"""A recursive-descent grammar for one expression. It reads all of its input or none.

sets    := ratio (("∪" | "∩" | "∖") ratio)*
ratio   := sum (":" sum)*
sum     := product (("+" | "-" | "±" | "∓") product)*
product := sign* run (("*" | "/" | "÷") sign* run)*
run     := power power*                        juxtaposition binds tighter than division
power   := atom ("^" script | "!" | "%" | "°")*
atom    := number | symbol | function argument | \\frac | \\matrix | \\sum | √ | "|" sum "|" | brackets
"""

import re
from collections.abc import Callable
from fractions import Fraction

from gscore_mathparse.limits import MAX_DEPTH, require
from gscore_mathparse.parse.commands import FUNCTIONS
from gscore_mathparse.parse.layouts import CELL
from gscore_mathparse.parse.tokens import Tokens, UnreadableError
from gscore_mathparse.parse.tree import (
    CALL,
    INDEX,
    Apply,
    Node,
    Number,
    Symbol,
    apply,
    holds,
    is_integer,
    is_op,
    number,
    substituted,
)

_SIGNS = ("+", "-", "±", "∓")
_OPENERS = ("(", "[", "{")
_INVERTIBLE = ("sin", "cos", "tan", "cot", "sinh")
_MINUS_ONE = apply("neg", number(1))
_NUMERIC = re.compile(r"[\d.]")
_PLAIN_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_LETTER = re.compile(r"[A-Za-zα-ωΔ∞∅]\d?")


def parse_expression(text: str) -> Node:
    if _PLAIN_NUMBER.fullmatch(text):
        return _number(text)
    parser = _Parser(Tokens(text))
    tree = parser.sets()
    if parser.tokens.peek():
        raise UnreadableError
    # Chains such as 1/2/3/… deepen the tree without nesting.
    level = [tree]
    for _ in range(3 * MAX_DEPTH):
        level = [arg for node in level if isinstance(node, Apply) for arg in node.args]
        if not level:
            break
    require(not level)
    return tree


class _Parser:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self._depth = 0
        self._in_bars = False

    def sets(self) -> Node:
        node = self._ratio()
        while op := self.tokens.accept("∪", "∩", "∖"):
            node = apply(op, node, self._ratio())
        return node

    def _ratio(self) -> Node:
        terms = [self._sum()]
        while self.tokens.accept(":"):
            terms.append(self._sum())
        return _joined(":", terms)

    def _sum(self) -> Node:
        terms = [self._signed(self._product)]
        while self.tokens.peek() in _SIGNS:
            terms.append(self._signed(self._product))
        return _joined("+", terms)

    def _signed(self, operand: Callable[[], Node]) -> Node:
        sign = self.tokens.accept(*_SIGNS)
        if not sign:
            return operand()
        node = self._nested(lambda: self._signed(operand)) if self.tokens.peek() in _SIGNS else operand()
        if node == Symbol("∞") and sign in "+-":
            return Symbol(sign + "∞")
        return node if sign == "+" else apply("neg" if sign == "-" else sign, node)

    def _product(self) -> Node:
        factors = self._run()
        while op := self.tokens.accept("*", "/", "÷"):
            if self.tokens.peek() in _SIGNS:
                run = [self._signed(lambda: _joined("*", self._run()))]
            else:
                run = self._run()
            if op == "*":
                factors += run
                continue
            # 1/2x is half of x and x/2 ln x is (x/2) ln x, but x/2y is x over 2y.
            is_coefficient = op == "/" and isinstance(run[0], Number) and len(run) > 1
            if is_coefficient and (isinstance(factors[-1], Number) or is_op(run[1], *FUNCTIONS)):
                factors = [apply(op, _joined("*", factors), run[0]), *run[1:]]
            else:
                factors = [apply(op, _joined("*", factors), _joined("*", run))]
        return _joined("*", factors)

    def _run(self) -> list[Node]:
        factors = [self._power()]
        while self._starts_factor():
            # `2 3` and `(x)2` are no products, but `2 3^x` is.
            if _NUMERIC.match(self.tokens.peek()) and self.tokens.peek(1) != "^":
                raise UnreadableError
            factors.append(self._power())
        return factors

    def _starts_factor(self) -> bool:
        token = self.tokens.peek()
        if token == "|":
            return not self._in_bars
        return token in _OPENERS or token == "√" or token[:1] == "\\" or token[:1].isalnum() or token == "∞"

    def _power(self) -> Node:
        node = self._nested(self._atom)
        while op := self.tokens.accept("^", "!", "%", "°"):
            if op == "^":
                exponent = self._nested(self._exponent)
                is_transposed = exponent == Symbol("T") and is_op(node, "matrix", "()")
                node = apply("transposed", node) if is_transposed else apply("^", node, exponent)
            elif op == "°":
                node = apply("°", self._with_minutes(node))
            elif op == "!" and self.tokens.peek() == "!":
                raise UnreadableError
            else:
                node = apply(op, node)
        return node

    def _exponent(self) -> Node:
        node = self._signed(self._script)
        return apply("^", node, self._nested(self._exponent)) if self.tokens.accept("^") else node

    def _script(self) -> Node:
        """One argument of `^`, `_`, `√` or `\\frac`, in which `2\\frac12` is no mixed number."""
        return _number(self.tokens.take()) if _NUMERIC.match(self.tokens.peek()) else self._nested(self._atom)

    def _with_minutes(self, degrees: Node) -> Node:
        for marks, size in (("'", 60), ("''", 3600)):
            written = self.tokens.peek(1) + self.tokens.peek(2).strip("0123456789.") * (
                self.tokens.peek(2) == "'"
            )
            if isinstance(degrees, Number) and _NUMERIC.match(self.tokens.peek()) and written == marks:
                degrees = number(degrees.value + _number(self.tokens.take()).value / size)
                for _ in marks:
                    self.tokens.take()
        return degrees

    def _atom(self) -> Node:
        token = self.tokens.take()
        if _NUMERIC.match(token):
            return self._mixed(_number(token))
        if token in _OPENERS:
            return self._brackets(token)
        if token in FUNCTIONS:
            return self._function(token)
        if token in ("\\frac", "\\binom"):
            return apply("/" if token == "\\frac" else "binom", self._argument(), self._argument())
        if token == "\\matrix":
            return self._matrix()
        if token == "\\sum":
            return self._series()
        if token == "√":
            return self._root()
        if token == "|":
            outer, self._in_bars = self._in_bars, True
            node = self._sum()
            self._in_bars = outer
            self.tokens.expect("|")
            return apply("abs", node)
        if _LETTER.fullmatch(token):
            return self._symbol(token)
        raise UnreadableError

    def _matrix(self) -> Node:
        self.tokens.expect("{")
        rows = [[self._sum()]]
        while (separator := self.tokens.expect(CELL, ";", "}")) != "}":
            rows += [[]] * (separator == ";")
            rows[-1].append(self._sum())
        if len(set(map(len, rows))) > 1:
            raise UnreadableError
        return Apply("matrix", tuple(Apply("row", tuple(row)) for row in rows))

    def _series(self) -> Node:
        self.tokens.expect("_")
        self.tokens.expect("{")
        index = self.tokens.take()
        self.tokens.expect("=")
        first = self._sum()
        self.tokens.expect("}")
        self.tokens.expect("^")
        last, term = self._signed(self._script), self._signed(self._product)
        if holds(term, "sum"):
            raise UnreadableError
        return apply("sum", substituted(term, {index: INDEX}), first, last)

    def _mixed(self, whole: Number) -> Node:
        if self.tokens.peek() != "\\frac" or whole.places or not is_integer(whole):
            return whole
        fraction = self._nested(self._atom)
        match fraction:
            case Apply("/", (Number(top, 0), Number(bottom, 0))) if top < bottom:
                return number(whole.value + top / bottom)
        return apply("*", whole, fraction)

    def _argument(self) -> Node:
        self.tokens.split_digit()
        return self._script()

    def _brackets(self, opener: str) -> Node:
        outer, self._in_bars = self._in_bars, False
        items = [self.sets()]
        while self.tokens.accept(","):
            items.append(self.sets())
        self._in_bars = outer
        pair = opener + (self.tokens.expect("}") if opener == "{" else self.tokens.expect(")", "]"))
        if len(items) == 1 and pair in ("(]", "[)"):
            raise UnreadableError
        return _joined(pair, items)

    def _root(self) -> Node:
        has_index = self.tokens.peek() == "["
        first = self._signed(self._script)
        if has_index and self._starts_factor():
            return apply("root", self._script(), first)
        return apply("root", first, number(2))

    def _symbol(self, token: str) -> Node:
        name = "_".join(token)
        if self.tokens.accept("_"):
            index = self._script()
            if token in ("C", "A") and is_integer(index) and index.value > 2 and self.tokens.accept("^"):
                return apply("binom" if token == "C" else "perm", index, self._script())
            name += f"_{index.value}" if isinstance(index, Number) else f"_{index}"
        while self.tokens.accept("'"):
            name += "'"
        if self.tokens.peek() == "(" and (name in ("f", "g", "F", "G") or name.endswith("'")):
            return apply(name + CALL, self._nested(self._atom))
        return Symbol(name)

    def _function(self, name: str) -> Node:
        base: Node | None = number(10) if name == "lg" else None
        power = self._nested(self._exponent) if self.tokens.accept("^") else None
        if name == "log":
            base = self._base()
            power = self._nested(self._exponent) if self.tokens.accept("^") else power
        name = FUNCTIONS[name]
        if power == _MINUS_ONE and name in _INVERTIBLE:
            name, power = "arc" + name, None
        argument = self._operand(name)
        node = apply("log", argument, base) if base else apply(name, argument)
        return apply("^", node, power) if power else node

    def _base(self) -> Node | None:
        if self.tokens.accept("_"):
            if not (
                self.tokens.peek(1)[:1].isalnum() or self.tokens.peek(1) in (*_OPENERS, "\\frac", "√", "|")
            ):
                self.tokens.split_digit()  # \log_23
            return self._script()
        if self.tokens.peek().isdigit() and (self.tokens.peek(1) == "(" or self.tokens.peek(1).isdigit()):
            return self._script()  # log2(3)
        return None

    def _operand(self, function: str) -> Node:
        """`sin 2x cos x` stops before `cos`, and `sin(x)^2` squares the sine."""
        if self.tokens.peek() in _OPENERS:
            node = self._nested(self._atom)
            if function in ("ln", "lg") and is_op(node, "+") and self.tokens.accept("^"):
                return apply("^", node, self._nested(self._exponent))  # textbooks write lg(x+1)^2 so
            return node
        factors = [self._signed(self._power)]
        while not is_op(factors[0], "abs") and self._starts_factor():
            token = self.tokens.peek()
            is_variable = bool(_LETTER.fullmatch(token)) and token not in "def" and self.tokens.peek(1) != "'"
            follows_number = isinstance(factors[-1], Number) and token in ("(", "√", "e")
            if not (is_variable or follows_number):
                break
            factors.append(self._power())
        return _joined("*", factors)

    def _nested(self, rule: Callable[[], Node]) -> Node:
        self._depth += 1
        require(self._depth <= MAX_DEPTH + 1)  # the innermost value is a level too
        node = rule()
        self._depth -= 1
        return node


def _joined(op: str, items: list[Node]) -> Node:
    return items[0] if len(items) == 1 else Apply(op, tuple(items))


def _number(token: str) -> Number:
    if token.isdigit():
        return number(int(token))
    if "/" not in token:
        return Number(Fraction(token), len(token.partition(".")[2]))
    whole, top, bottom = map(int, re.findall(r"\d+", token))
    if top >= bottom:
        raise UnreadableError
    return number(whole + Fraction(top, bottom))
