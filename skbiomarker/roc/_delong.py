"""The empirical AUC and its variance (DeLong, DeLong and Clarke-Pearson, 1988)."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from .._typing import Floats

Interval = tuple[float, float]


def placements(x: Floats, is_case: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """Return each control's and each case's share of correctly ordered pairs.

    Either array has the AUC as its mean. One sort does it, so it is O(n log n).
    """
    rank = np.unique(x, return_inverse=True)[1]
    return rank_placements(rank[~is_case], rank[is_case])


def rank_placements(
    controls: NDArray[np.intp], cases: NDArray[np.intp]
) -> tuple[Floats, Floats]:
    """Return `placements` from the samples' ranks among the distinct values."""
    n_values = max(controls.max(), cases.max()) + 1

    def share_below(ranks: NDArray[np.intp]) -> Floats:
        counts = np.bincount(ranks, minlength=n_values)
        return (counts.cumsum() - counts / 2) / len(ranks)

    return 1 - share_below(cases)[controls], share_below(controls)[cases]


def standard_error(controls: Floats, cases: Floats) -> float:
    """Return the standard error of an AUC, or of a difference, from its placements."""
    # Without the shift, equal placements can show a variance of rounding errors.
    variance = sum((v - v[0]).var(ddof=1) / len(v) for v in (controls, cases))
    return float(np.sqrt(variance))


def wald_interval(
    estimate: float,
    se: float,
    confidence_level: float,
    limits: Interval = (-np.inf, np.inf),
) -> Interval:
    """Return estimate -+ z * se, clipped to `limits`."""
    margin = ndtri((1 + confidence_level) / 2) * se
    low, high = np.clip([estimate - margin, estimate + margin], *limits)
    return float(low), float(high)
