"""Confines letters to the signs that the question gives them, so that `√(a²)` is `a` where a>0."""

from gscore_mathparse.parse.cues import QuestionCues
from gscore_mathparse.parse.tree import Node, Symbol, apply, holds, number, substituted, variables


def known_signs(reference: Node, answer: Node, question: QuestionCues) -> dict[str, int]:
    names = variables(reference)
    if not any(holds(tree, "root", "abs", "ln", "log", "/") for tree in (reference, answer) if names):
        return {}
    # A reference that keeps bars shows that its letters may be negative, whatever the wording suggests.
    may_guess = not holds(reference, "abs")
    signs = {
        name: question.sign_of(name) or int(may_guess and question.suggests_positive(name)) for name in names
    }
    return {name: sign for name, sign in signs.items() if sign}


def with_signs(tree: Node, signs: dict[str, int]) -> Node:
    """`size` is an absolute value that no one wrote."""
    sized = {name: apply("*", number(sign), apply("size", Symbol(name))) for name, sign in signs.items()}
    return substituted(tree, sized) if sized else tree
