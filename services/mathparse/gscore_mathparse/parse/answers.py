"""The typed answers that final answers are read as."""

from dataclasses import dataclass
from enum import Enum, auto

from gscore_mathparse.parse.tree import Node
from gscore_mathparse.parse.units import Unit


@dataclass(frozen=True)
class Formula:
    """A number, point or expression: alone, named (`x=2`), or ending a chain of equalities."""

    tree: Node
    name: str = ""
    """The text left of the first `=`."""
    sides: tuple[Node, ...] = ()
    """The earlier sides of the chain that could be read."""
    rounded: Node | None = None
    """What follows `≈`."""


@dataclass(frozen=True)
class Region:
    """A set of real numbers."""

    test: Node
    """`and`, `or` and `not` over bounds such as `Apply("<", (2,))`."""
    name: str = ""


@dataclass(frozen=True)
class Inequality:
    """One that is not solved for a variable. It ascends: signs are `<`, `≤` or `≠`."""

    sides: tuple[Node, ...]
    signs: tuple[str, ...]


@dataclass(frozen=True)
class Branch:
    tree: Node
    conditions: tuple[tuple["Value", ...], ...]
    """It holds where all the conditions of any one group do; with none, where no other branch does."""


@dataclass(frozen=True)
class Piecewise:
    branches: tuple[Branch, ...]


@dataclass(frozen=True)
class Word:
    meaning: str


@dataclass(frozen=True)
class Text:
    """What could not be read as maths."""

    text: str


Value = Formula | Region | Inequality | Piecewise | Word | Text


class Link(Enum):
    """How an entry is joined to the one before."""

    WORDS = auto()
    LIST = auto()
    PART = auto()
    OR = auto()
    AND = auto()


@dataclass(frozen=True)
class Entry:
    """One value of an answer, with the words around it."""

    value: Value
    unit: Unit | None = None
    source: str = ""
    before: str = ""
    after: str = ""
    link: Link = Link.LIST
    condition: Value | None = None
    """The `x=1` of `当x=1时`."""
    remarks: tuple[str, ...] = ()
    provisos: tuple["Entry", ...] = ()
    """The equations and inequalities among the remarks: the `y>0` of `x²+y²=1(y>0)`."""

    @property
    def words(self) -> str:
        return self.before + self.after


@dataclass(frozen=True)
class Reading:
    entries: tuple[Entry, ...]
    prose: tuple[str, ...] = ()
    """The clauses that hold no value."""
    remarks: tuple[str, ...] = ()
    """Those that come before any value."""
