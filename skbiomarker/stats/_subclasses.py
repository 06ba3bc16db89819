"""Covariate adjustment for features whose residuals cannot be ranked.

If many values are equal, or a few are extreme, the order of the residuals reflects
the error in the fitted slope more than the feature. A covariate that differs between
the groups then gives false hits. Such features are instead compared within subclasses
of samples with like covariates (Rosenbaum and Rubin 1984).
"""

import numpy as np
from numpy.typing import NDArray

from .._validation import fit_residuals
from ._study import Study

Array = NDArray[np.float64]
_MOST_SUBCLASSES = 10


def has_fragile_residuals(values: Array, residuals: Array) -> NDArray[np.bool_]:
    """Flag rows in which a fifth of the values are equal, or the tails are heavy."""
    n = values.shape[1] - np.isnan(values).sum(axis=1)
    ranked = np.sort(values, axis=1)
    run = np.maximum(2, n // 5)[:, None]
    later = np.minimum(np.arange(values.shape[1] - 2) + run, values.shape[1] - 1)
    has_run = (ranked[:, :-2] == np.take_along_axis(ranked, later, axis=1)).any(axis=1)
    squares = np.nan_to_num(residuals) ** 2
    with np.errstate(divide="ignore", invalid="ignore"):
        kurtosis = n * np.vecdot(squares, squares) / squares.sum(axis=1) ** 2 - 3
        return has_run | (kurtosis > 1 + 4 * np.sqrt(24 / n))


def subclasses(study: Study) -> NDArray[np.int64]:
    """Split each stratum by the linear propensity score."""
    label = (np.arange(len(study.order)) < study.n_cases).astype(np.float64)
    score = (label - fit_residuals(label, study.covariates, study.strata)).round(9)
    codes = study.strata * _MOST_SUBCLASSES
    for stratum in np.unique(study.strata):
        members = study.strata == stratum
        own = score[members]
        count = min(_MOST_SUBCLASSES, max(1, len(own) // 6))
        edges = np.unique(own)
        if len(edges) > count:
            edges = np.quantile(own, np.arange(1, count) / count, method="lower")
        codes[members] += np.searchsorted(edges, own)
    return codes
