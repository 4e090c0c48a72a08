"""A seeded, paired sign-flip test with the averaging's weights, and Holm's correction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gscore_orchestrator.results.averaging import Floats, Strata

# Device, precision and batching may move a similarity by 1e-3, and so a Gscore by this much. The test
# is blind to scale: left in, such noise would fail one in twenty rescorings of the very same answers.
NOISE = 3e-4

_SEED = 2308_04823
_FLIPS = 9_999
_MOST_FLIPS = 99_999
_FLIPS_PER_COMPARISON = 100
# Sums that are equal on paper differ in their last bits.
_ROUNDING = 1e-12
# Row b holds the signs that the eight bits of b stand for.
_SIGNS = 1.0 - 2.0 * np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)


@dataclass(frozen=True)
class PValues:
    two_sided: float
    drop: float
    """One-sided, against the hypothesis that the second model is no worse."""


@dataclass(frozen=True)
class PairedTest:
    """Not yet corrected for the number of comparisons."""

    overall: PValues
    categories: Mapping[str, PValues]
    subjects: Mapping[str, PValues]


def changes(base: Floats, new: Floats) -> Floats:
    return np.where(np.abs(new - base) > NOISE, new - base, 0.0)


def sign_flip_test(strata: Strata, base: Floats, new: Floats) -> PairedTest:
    differences = changes(base, new)
    # The least p is 1 / (flips + 1), and it must survive the correction.
    comparisons = len(strata.categories) + len(strata.positions)
    flips = min(_MOST_FLIPS, max(_FLIPS, _FLIPS_PER_COMPARISON * comparisons))
    bits = np.random.PCG64(_SEED)
    overall = np.zeros(flips + 1)
    categories, subjects = {}, {}
    for category, members in strata.categories.items():
        of_category = np.zeros(flips + 1)
        for subject in members:
            of_subject = _flipped_means(differences[strata.positions[subject]], flips, bits)
            subjects[subject] = _p_values(of_subject)
            of_category += of_subject / len(members)
        categories[category] = _p_values(of_category)
        overall += of_category / len(strata.categories)
    return PairedTest(_p_values(overall), categories, subjects)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusts p-values so that the chance of any false finding among them is the nominal one."""
    adjusted = [1.0] * len(p_values)
    highest = 0.0
    for done, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = adjusted[index] = min(1.0, max(highest, (len(p_values) - done) * p_values[index]))
    return adjusted


def _flipped_means(differences: Floats, flips: int, bits: np.random.PCG64) -> Floats:
    """The observed mean, then the mean under each random flip of signs."""
    moved = differences[differences != 0]
    eights = np.zeros((-(-len(moved) // 8), 8))
    eights.flat[: len(moved)] = moved
    sums = np.zeros(flips + 1)
    for eight in eights:
        # One random byte flips eight signs. Unlike Generator's methods, raw bits never change with NumPy.
        choices = bits.random_raw(flips // 8 + 1).astype("<u8").view(np.uint8)[: flips + 1]
        choices[0] = 0
        sums += (_SIGNS @ eight).take(choices)
    return sums / len(differences)


def _p_values(means: Floats) -> PValues:
    return PValues(
        two_sided=float(np.mean(np.abs(means) >= abs(means[0]) - _ROUNDING)),
        drop=float(np.mean(means <= means[0] + _ROUNDING)),
    )
