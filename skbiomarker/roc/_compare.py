"""Which of two markers, measured on the same samples, has the larger AUC."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr

from .._typing import Floats
from .._validation import (
    check_labels,
    check_number,
    check_option,
    check_same_rows,
    check_vector,
    warn,
)
from ..exceptions import DataWarning
from ._checks import check_direction, check_pool_size, check_spread
from ._delong import Interval, placements, standard_error, wald_interval
from ._normal import normal_density


@dataclass(frozen=True)
class AUCComparison:
    """The paired test of two AUCs, from `compare_auc`.

    Attributes
    ----------
    auc_a, auc_b : float
    statistic : float
        A z score, positive if marker a is better.
    pvalue : float
    difference : float
        ``auc_a - auc_b``.
    difference_ci : tuple of float
        Its two-sided Wald interval.

    Examples
    --------
    >>> x = [1, 2, 4, 3, 5, 6]
    >>> compare_auc([0, 0, 0, 1, 1, 1], x, x).pvalue
    1.0
    """

    auc_a: float
    auc_b: float
    statistic: float
    pvalue: float
    difference: float
    difference_ci: Interval


def compare_auc(
    y_true: ArrayLike,
    x_a: ArrayLike,
    x_b: ArrayLike,
    *,
    model: str = "empirical",
    pool_size: int = 1,
    alternative: str = "two-sided",
    direction: str = "higher",
    confidence_level: float = 0.95,
    pos_label: object = None,
) -> AUCComparison:
    """Test whether two markers measured on the same samples differ in AUC.

    Parameters
    ----------
    y_true, x_a, x_b : array-like of shape (n_samples,)
    model : {"empirical", "normal"}, default="empirical"
        DeLong's test, or the binormal test after Liu and Schisterman (2003).
    pool_size : int, default=1
        The specimens averaged in each value. Needs the normal model.
    alternative : {"two-sided", "greater", "less"}, default="two-sided"
        "greater" means that `x_a` has the larger AUC.
    direction : {"higher", "lower"}, default="higher"
        Where the cases lie in both markers. If they differ, negate one marker.
    confidence_level : float, default=0.95
    pos_label : object, optional
        The label of the cases.

    Returns
    -------
    AUCComparison

    Examples
    --------
    >>> y = [0, 0, 0, 0, 1, 1, 1, 1]
    >>> result = compare_auc(y, [1, 2, 3, 5, 4, 6, 7, 8], [1, 5, 3, 7, 2, 4, 6, 8])
    >>> result.difference, round(result.pvalue, 2)
    (0.3125, 0.06)
    """
    check_option("model", model, ("empirical", "normal"))
    check_option("alternative", alternative, ("two-sided", "greater", "less"))
    check_pool_size(pool_size, model)
    check_number("confidence_level", confidence_level, 0, 1)
    sign = check_direction(direction)
    is_case, _ = check_labels(y_true, pos_label, name="y_true")
    a, b = sign * check_vector("x_a", x_a), sign * check_vector("x_b", x_b)
    check_same_rows(y_true=y_true, x_a=x_a, x_b=x_b)

    if model == "empirical":
        (a0, a1), (b0, b1) = placements(a, is_case), placements(b, is_case)
        auc_a, auc_b = float(a1.mean()), float(b1.mean())
        se = standard_error(a0 - b0, a1 - b1)
        z = _z_score(auc_a - auc_b, se)
    else:
        check_spread("x_a", a, is_case)
        check_spread("x_b", b, is_case)
        probits, covariance = _binormal(np.array([a, b]), is_case, pool_size)
        auc_a, auc_b = ndtr(probits).tolist()
        densities = np.array(list(map(normal_density, probits)))
        se = _contrast_se(densities, covariance)
        z = _z_score(probits[0] - probits[1], _contrast_se(np.ones(2), covariance))

    tails = {"two-sided": 2 * ndtr(-abs(z)), "greater": ndtr(-z), "less": ndtr(z)}
    interval = wald_interval(auc_a - auc_b, se, confidence_level, (-1, 1))
    pvalue = float(tails[alternative])
    return AUCComparison(auc_a, auc_b, z, pvalue, auc_a - auc_b, interval)


def _z_score(difference: float, se: float) -> float:
    if abs(difference) < 1e-12 or (se < 1e-12 and abs(difference) < 1e-7):
        return 0.0  # the same marker, perhaps in other units
    if se < 1e-12:
        warn(
            "The difference in AUC has no variance, as when one marker is constant and "
            "the other separates completely, so it cannot be tested.",
            DataWarning,
        )
        return np.nan
    return float(difference / se)


def _contrast_se(weights: Floats, covariance: Floats) -> float:
    contrast = weights * [1, -1]
    return max(float(contrast @ covariance @ contrast), 0.0) ** 0.5


def _binormal(
    markers: Floats, is_case: NDArray[np.bool_], pool_size: int
) -> tuple[Floats, Floats]:
    """Return the probits of the two AUCs and their covariance matrix."""
    markers = (markers - markers[:, :1]) / np.ptp(markers, axis=1, keepdims=True)
    controls, cases = markers[:, ~is_case], markers[:, is_case]
    n0, n1 = controls.shape[1], cases.shape[1]
    s0, s1 = np.cov(controls), np.cov(cases)
    sd = np.sqrt(pool_size * np.diag(s0 + s1))
    probits = (cases.mean(axis=1) - controls.mean(axis=1)) / sd
    from_means = (s0 / n0 + s1 / n1) / np.outer(sd, sd)
    slope = probits * pool_size / sd**2
    from_variances = np.outer(slope, slope) * (s0**2 / (n0 - 1) + s1**2 / (n1 - 1)) / 2
    return probits, from_means + from_variances
