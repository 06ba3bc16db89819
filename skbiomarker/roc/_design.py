"""Planning a study of one or two markers, under the equal-variance binormal model."""

from bisect import bisect_left

import numpy as np
from scipy.special import ndtr, ndtri

from .._validation import check_count, check_number


def pooled_assays_needed(auc: float, n_individual: int, pool_size: int) -> int:
    """Return the pools per class that estimate an AUC as well as an unpooled study.

    Parameters
    ----------
    auc : float
        The expected AUC, at least 0.5 and below 1.
    n_individual : int
        Subjects per class in the unpooled study.
    pool_size : int
        Specimens in each pool.

    Returns
    -------
    int

    Examples
    --------
    >>> pooled_assays_needed(0.7, 200, 2)
    107
    """
    probit = ndtri(check_number("auc", auc, 0.5, 1, closed="left"))
    n_individual = check_count("n_individual", n_individual, 2)
    pool_size = check_count("pool_size", pool_size)

    def variance(n_assays: int, size: int) -> float:
        return 1 / (n_assays * size) + probit**2 / (4 * (n_assays - 1))

    target, counts = variance(n_individual, 1), range(2, n_individual + 1)
    first = bisect_left(counts, True, key=lambda n: variance(n, pool_size) <= target)
    return counts[first]


def compare_auc_power(
    auc_a: float,
    auc_b: float,
    *,
    correlation: float,
    n_assays: int,
    pool_size: int = 1,
    alpha: float = 0.05,
) -> float:
    """Return the power of the two-sided `compare_auc` with the normal model.

    Parameters
    ----------
    auc_a, auc_b : float
        The markers' true AUCs.
    correlation : float
        Between the markers, within a class.
    n_assays : int
        Subjects, or pools, per class.
    pool_size : int, default=1
    alpha : float, default=0.05

    Returns
    -------
    float

    Examples
    --------
    >>> round(compare_auc_power(0.65, 0.70, correlation=0.8, n_assays=60), 3)
    0.367
    """
    a = ndtri(check_number("auc_a", auc_a, 0, 1))
    b = ndtri(check_number("auc_b", auc_b, 0, 1))
    rho = check_number("correlation", correlation, -1, 1)
    n = check_count("n_assays", n_assays, 2)
    critical = -ndtri(check_number("alpha", alpha, 0, 1) / 2)
    from_means = 2 * (1 - rho) / (n * check_count("pool_size", pool_size))
    from_variances = (a**2 + b**2 - 2 * a * b * rho**2) / (4 * (n - 1))
    shift = abs(a - b) / np.sqrt(from_means + from_variances)
    return float(ndtr(shift - critical) + ndtr(-shift - critical))
