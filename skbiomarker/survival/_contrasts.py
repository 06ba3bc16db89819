"""Tests of treatment benefit for survival, binary and continuous outcomes.

Each z is positive for benefit: longer survival, or a higher outcome.
"""

import numpy as np

from .._typing import Floats, Mask
from .._validation import check_matrix
from ._interactions import slope_difference, unit_range, upper_tail
from ._screen import fit_each_feature

_NO_EVIDENCE = 0.0, 0.5


def logrank(y: Floats, first: Mask, *, small_sample: bool = False) -> float:
    """Return the log-rank z for fewer events in `first` than expected; 0 if undefined.

    The usual variance is too small in a few dozen patients. With `small_sample`, the
    variance over all relabellings of the patients replaces it where that is larger.
    SciPy's ``logrank`` lacks that, and would take longer than the fit that it tests.
    """
    moment = np.unique(y[:, 0], return_inverse=True)[1]
    deaths = np.bincount(moment, y[:, 1])
    at_risk, in_first = (
        np.bincount(moment, weights)[::-1].cumsum()[::-1] for weights in (None, first)
    )
    share = in_first / at_risk
    variance = (share * (1 - share)) @ (
        deaths * (at_risk - deaths) / np.maximum(at_risk - 1, 1)
    )
    if variance == 0:
        return 0.0
    spared = np.cumsum(deaths / at_risk)[moment] - y[:, 1]  # expected less observed
    if small_sample:
        variance = max(variance, first.var(ddof=1) * (spared @ spared))
    return float(spared @ first / np.sqrt(variance))


def _one_sided(z: float, outcome: str, df: int) -> tuple[float, float]:
    if not np.isfinite(z):
        return _NO_EVIDENCE
    return float(z), float(upper_tail(z, outcome, df))


def compare_benefit(
    y: Floats, positive: Mask, treated: Mask, outcome: str
) -> tuple[float, float]:
    """Return Wald's z and one-sided p for more benefit in positives than negatives."""
    if not np.bincount(2 * positive + treated, minlength=4).all():
        return _NO_EVIDENCE
    X = positive[:, None].astype(np.float64)
    if outcome == "survival":
        columns = fit_each_feature(check_matrix(X), y, treated, "predictive")
        z = 0 if columns["separated"][0] else -columns["z"][0]
    else:
        z = slope_difference(X, y, treated, outcome)[0]
    return _one_sided(z, outcome, len(y) - 4)


@np.errstate(divide="ignore", invalid="ignore")
def compare_groups(y: Floats, first: Mask, outcome: str) -> tuple[float, float]:
    """Return z and one-sided p for a better outcome in `first` than in the others.

    The test is the small-sample `logrank`, the pooled two-proportion z or Student's t.
    """
    if first.all() or not first.any():
        return _NO_EVIDENCE
    if outcome == "survival":
        z = logrank(y, first, small_sample=True)
    else:
        y = unit_range(y)
        a, b = y[first], y[~first]
        if outcome == "binary":
            variance = y.var()
        else:
            variance = (len(a) * a.var() + len(b) * b.var()) / (len(y) - 2)
        z = (a.mean() - b.mean()) / np.sqrt(variance * (1 / len(a) + 1 / len(b)))
    return _one_sided(z, outcome, len(y) - 2)
