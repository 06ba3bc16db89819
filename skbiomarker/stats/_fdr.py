"""Corrections for multiple testing."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._validation import check_option, check_vector, warn
from ..exceptions import DataWarning

CORRECTIONS = ("bh", "by", "storey", "holm", None)
_STOREY_LAMBDA = 0.5


def adjust_pvalues(
    p: ArrayLike, method: str | None = "bh", weights: ArrayLike | None = None
) -> NDArray[np.float64]:
    """Turn p-values into q-values.

    Parameters
    ----------
    p : array-like of shape (n_tests,)
        NaN stays NaN and does not count as a test.
    method : {"bh", "by", "storey", "holm", None}, default="bh"
        Benjamini-Hochberg; Benjamini-Yekutieli, valid under any dependence;
        Benjamini-Hochberg times the estimated share of true nulls,
        ``(1 + #{p > 0.5}) / (0.5 m)`` (Storey, Taylor and Siegmund 2004); Holm's
        family-wise correction; or none.
    weights : array-like of shape (n_tests,), optional
        Non-negative prior weights, chosen without looking at the labels. They are
        scaled to average 1 and divide the p-values (Genovese et al. 2006).

    Returns
    -------
    ndarray of shape (n_tests,)

    Examples
    --------
    >>> adjust_pvalues([0.01, float("nan"), 0.03, 0.045])
    array([0.03 ,   nan, 0.045, 0.045])
    """
    check_option("method", method, CORRECTIONS)
    pvalues = check_vector("p", p, allow_nan=True)
    tested = ~np.isnan(pvalues)
    raw = pvalues[tested]
    adjusted = np.full(len(pvalues), np.nan)
    if not raw.size:
        return adjusted
    if raw.min() < 0 or raw.max() > 1:
        raise ValueError("p must lie between 0 and 1, or be NaN.")
    weight = None if weights is None else _scaled_weights(weights, tested)
    weighted = raw
    if weight is not None:
        weighted = np.divide(raw, weight, np.full_like(raw, np.inf), where=weight > 0)
    if method is not None:
        order = np.argsort(weighted)
        ranked = weighted[order]
        ranks = np.arange(1.0, len(raw) + 1)
        if method == "holm":
            left = ranks[::-1] if weight is None else weight[order][::-1].cumsum()[::-1]
            ranked = np.maximum.accumulate(ranked * np.where(left > 0, left, 1))
        else:
            ranked = np.minimum.accumulate((ranked * (len(raw) / ranks))[::-1])[::-1]
        if method == "by":
            ranked = ranked * (1 / ranks).sum()
        elif method == "storey":
            ranked = ranked * _null_share(raw, weight)
        weighted = np.empty_like(raw)
        weighted[order] = ranked
    adjusted[tested] = np.minimum(weighted, 1)
    return adjusted


def _scaled_weights(weights: ArrayLike, tested: NDArray[np.bool_]) -> NDArray:
    weight = check_vector("weights", weights, allow_nan=True)
    if len(weight) != len(tested):
        raise ValueError(f"weights has {len(weight)} values, but p has {len(tested)}.")
    weight = weight[tested]
    if not ((weight >= 0).all() and weight.any()):
        raise ValueError("weights must be non-negative numbers, not all zero.")
    return weight / weight.mean()


def _null_share(p: NDArray[np.float64], weight: NDArray[np.float64] | None) -> float:
    large = p > _STOREY_LAMBDA
    if not large.any():
        warn(
            f"No p-value is above {_STOREY_LAMBDA}, so the share of true nulls cannot "
            "be estimated. It is taken as 1, which gives Benjamini-Hochberg.",
            DataWarning,
        )
        return 1.0
    count = 1 + large.sum() if weight is None else weight.max() + weight[large].sum()
    return min(1.0, count / ((1 - _STOREY_LAMBDA) * len(p)))
