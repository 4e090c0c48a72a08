"""The Gscore formulas of CG-Eval (Zeng et al., arXiv 2308.04823). Every quantity lies in 0..1."""

from math import fsum

# Raise this with any change that moves a score: it opens every signature.
DEFINITION_VERSION = 2


def text_gscore(bleu4: float, rouge2: float, chrf: float, similarity: float) -> float:
    return fsum((0.2 * bleu4, 0.25 * rouge2, 0.25 * chrf, 0.3 * similarity))


def arithmetic_gscore(accuracy: float) -> float:
    return accuracy


def worked_solution_gscore(accuracy: float, step_chrf: float) -> float:
    return accuracy + (1 - accuracy) * 0.3 * step_chrf
