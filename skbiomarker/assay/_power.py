"""The power of a two-sided t test on logs to show a fold change."""

import math
from bisect import bisect_left

import numpy as np
from scipy import special
from scipy.optimize import brentq
from scipy.stats import nct

from .._validation import check_count, check_number
from ._cv import check_positive_cv, log_sd


def fold_change_power(
    fold_change: float, *, cv_assay: float, n_per_group: int, alpha: float = 0.05
) -> float:
    """Return the chance that a two-sided t test on logs finds a fold change.

    Parameters
    ----------
    fold_change : float
        The ratio of the groups' geometric means; 0.5 is as strong as 2.
    cv_assay : float
        The total coefficient of variation within a group, assay and biology
        together, as a fraction.
    n_per_group : int
    alpha : float, default=0.05

    Returns
    -------
    float

    Examples
    --------
    >>> round(fold_change_power(2, cv_assay=0.4, n_per_group=6), 2)
    0.8
    """
    return _power(
        _effect_size(fold_change, cv_assay),
        check_count("n_per_group", n_per_group, 2),
        check_number("alpha", alpha, 0, 1),
    )


def detectable_fold_change(
    *, cv_assay: float, n_per_group: int, power: float = 0.8, alpha: float = 0.05
) -> float:
    """Return the smallest fold change that a study finds with the given power.

    Parameters
    ----------
    cv_assay, n_per_group, alpha
        As in `fold_change_power`.
    power : float, default=0.8

    Returns
    -------
    float
        1 or more; its reciprocal is the detectable decrease.

    Examples
    --------
    >>> round(detectable_fold_change(cv_assay=0.73, n_per_group=6), 2)
    3.23
    """
    sd = log_sd(check_positive_cv("cv_assay", cv_assay))
    n = check_count("n_per_group", n_per_group, 2)
    if check_number("power", power, 0, 1) <= check_number("alpha", alpha, 0, 1):
        raise ValueError(
            f"power must be above alpha={alpha:g}, which is the power with no change; "
            f"got {power!r}."
        )
    upper = 1 / math.sqrt(n)
    while _power(upper, n, alpha) < power:
        upper *= 2
    effect = brentq(lambda effect: _power(effect, n, alpha) - power, 0, upper)
    with np.errstate(over="ignore"):
        return float(np.exp(effect * sd))


def fold_change_sample_size(
    fold_change: float, *, cv_assay: float, power: float = 0.8, alpha: float = 0.05
) -> int:
    """Return the fewest samples per group that find a fold change with given power.

    Parameters
    ----------
    fold_change, cv_assay, alpha
        As in `fold_change_power`.
    power : float, default=0.8

    Returns
    -------
    int

    Examples
    --------
    >>> fold_change_sample_size(2, cv_assay=0.73)
    15
    """
    effect = _effect_size(fold_change, cv_assay)
    check_number("power", power, 0, 1)
    check_number("alpha", alpha, 0, 1)
    enough = 2
    while effect and enough < 2**60 and _power(effect, enough, alpha) < power:
        enough *= 2
    if effect == 0 or enough == 2**60:
        raise ValueError(
            f"fold_change={fold_change!r} is no change, so no sample size finds it. "
            "Give the smallest change that would matter."
        )
    return bisect_left(
        range(enough), True, lo=2, key=lambda n: _power(effect, n, alpha) >= power
    )


def _effect_size(fold_change: float, cv_assay: float) -> float:
    log_ratio = math.log(check_number("fold_change", fold_change, 0))
    return abs(log_ratio) / float(log_sd(check_positive_cv("cv_assay", cv_assay)))


def _power(effect: float, n: int, alpha: float) -> float:
    df, shift = 2.0 * n - 2, effect * math.sqrt(n / 2)
    critical = -special.stdtrit(df, alpha / 2)
    # Far in a tail, where its area is 0, the noncentral t can come back as NaN.
    tails = np.nan_to_num(nct.sf(critical, df, [shift, -shift]))
    return min(float(tails.sum()), 1.0)
