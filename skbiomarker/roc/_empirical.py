"""The ROC curve and Youden cut-point with no model."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from .._typing import Floats
from .._validation import warn
from ..exceptions import DataWarning
from ._bootstrap import Bootstrap
from ._delong import rank_placements, standard_error, wald_interval
from ._result import Estimate, Fit


def fit_empirical(
    x: Floats, is_case: NDArray[np.bool_], sign: int, bootstrap: Bootstrap
) -> Fit:
    """Analyse `x`, in which cases are higher (`sign` 1) or lower (`sign` -1)."""
    values, rank = np.unique(sign * x, return_inverse=True)
    controls, cases = rank[~is_case], rank[is_case]
    placed = rank_placements(controls, cases)
    auc, se = float(placed[1].mean()), standard_error(*placed)
    if se == 0 and auc > 0.5:
        warn(
            "x separates the classes completely, so the intervals have no width. They "
            "understate the uncertainty; a parametric model does not.",
            DataWarning,
        )
    interval = wald_interval(auc, se, bootstrap.confidence_level, (0, 1))
    at_cut = bootstrap.estimate(partial(best_cut, values, sign), controls, cases)
    fpr, tpr = (
        np.r_[0, np.bincount(ranks, minlength=len(values))[::-1].cumsum()] / len(ranks)
        for ranks in (controls, cases)
    )
    curve = partial(_interpolate, fpr, tpr)
    return Fit([Estimate(auc, se, interval), *at_cut], curve, vertices=(fpr, tpr))


def best_cut(
    values: Floats, sign: int, controls: NDArray[np.intp], cases: NDArray[np.intp]
) -> Floats:
    """Return J, cut-point, sensitivity and specificity for each row of ranks.

    Ranks index the sorted distinct `values`, so a resample is counted, not sorted.
    """
    n_controls, n_cases = controls.shape[1], cases.shape[1]
    rows = np.arange(len(controls))
    true_negatives = _count_up_to(controls, len(values))
    false_negatives = _count_up_to(cases, len(values))
    negatives = true_negatives + false_negatives
    # In integers, so that equally good cuts tie exactly and argmax takes the lowest.
    gain = true_negatives * n_cases - false_negatives * n_controls
    no_cut = (negatives == 0) | (negatives == n_controls + n_cases)
    gain[no_cut] = np.iinfo(gain.dtype).min
    best = gain.argmax(axis=1)
    following = (negatives > negatives[rows, best, None]).argmax(axis=1)

    below, above = values[best], values[following]
    midpoint = below / 2 + above / 2
    cut = np.where((below <= midpoint) & (midpoint < above), midpoint, below)
    sensitivity = 1 - false_negatives[rows, best] / n_cases
    specificity = true_negatives[rows, best] / n_controls
    youden = gain[rows, best] / (n_controls * n_cases)
    result = np.array([youden, sign * cut, sensitivity, specificity])
    result[:, no_cut[rows, best]] = [[0], [np.nan], [np.nan], [np.nan]]  # constant rows
    return result


def _count_up_to(ranks: NDArray[np.intp], n_values: int) -> NDArray[np.int64]:
    cells = ranks + n_values * np.arange(len(ranks))[:, None]
    counts = np.bincount(cells.ravel(), minlength=len(ranks) * n_values)
    return counts.reshape(-1, n_values).cumsum(axis=1, dtype=np.int64)


def _interpolate(fpr: Floats, tpr: Floats, rates: Floats) -> Floats:
    # The tolerance lets 1 - 0.9, which is just under 0.1, reach a step at 0.1.
    left = np.searchsorted(fpr, rates + 1e-12, side="right") - 1
    right = np.minimum(left + 1, len(fpr) - 1)
    width = np.where(right > left, fpr[right] - fpr[left], 1)
    share = np.maximum(rates - fpr[left], 0) / width
    return tpr[left] + share * (tpr[right] - tpr[left])
