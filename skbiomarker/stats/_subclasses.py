"""Which values a rank test compares, and within which groups, given confounders.

Ranking residuals is valid if they have one distribution at every value of the
covariates. Ties, long or abrupt tails, a bend or a changing spread break that, and a
covariate that differs between the groups then gives false hits. Such features are
compared only within subclasses of like covariates (after Rosenbaum and Rubin 1984).
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel
from .._typing import Floats
from .._validation import fit_residuals
from ._regression import LabelFit
from ._study import Study

Codes = NDArray[np.int64]
_MOSTLY_TIED = 0.2  # with this share of equal values, residuals are not used at all
_SMALL_STRATUM = 12


def comparisons(
    study: Study, values: Floats, fit: LabelFit
) -> Iterator[tuple[NDArray[np.intp], Floats, Codes]]:
    """Split the features into (rows, the values to rank, the strata to rank within)."""
    if not len(study.covariates):
        yield np.arange(len(values)), values, study.strata
        return
    residuals = fit.without_label.values.round(12)  # so that equal ones are tied
    score, imbalance = _propensity(study)
    largest_tie, outer_tie = _tied_shares(np.sort(values))
    is_tied = largest_tie >= _MOSTLY_TIED
    # A slope orders tied values by the covariate, which then stands in for the label.
    is_fragile = np.maximum(largest_tie, np.sqrt(outer_tie) / 2) * imbalance > 0.4
    is_fragile |= _is_irregular(fit.errors, ~np.isnan(values), score)
    is_fragile |= _wants_another_scale(values, fit, score)
    fine = _subclasses(study.strata, score, imbalance)
    is_small = np.bincount(study.strata)[study.strata] < _SMALL_STRATUM
    coarse = np.where(is_small, -1 - study.strata, fine)
    for chosen, ranked, strata in (
        (~is_tied & ~is_fragile, residuals, study.strata),
        (~is_tied & is_fragile, residuals, coarse),
        (is_tied, values, fine),
    ):
        if (rows := np.flatnonzero(chosen)).size:
            yield rows, ranked[rows], np.unique(strata, return_inverse=True)[1]


def _propensity(study: Study) -> tuple[Floats, float]:
    """Return the standardised linear propensity score, and its z against the label."""
    label = (np.arange(len(study.order)) < study.n_cases).astype(np.float64)
    within = fit_residuals(label, study.covariates[:0], study.strata)
    score = within - fit_residuals(label, study.covariates, study.strata)
    if score.std() < 1e-9:
        return np.zeros_like(score), 0.0
    return score / score.std(), float(np.linalg.norm(score) / within.std())


def _subclasses(strata: Codes, score: Floats, imbalance: float) -> Codes:
    """Cut strata into bands so narrow that the imbalance left has a z of about 0.7."""
    lowest = np.full(strata.max() + 1, np.inf)
    np.minimum.at(lowest, strata, score)
    bands = ((score - lowest[strata]) * imbalance / 2.5 + 1e-9).astype(np.int64)
    return strata * (bands.max() + 1) + bands


def _is_irregular(errors: Floats, seen: NDArray[np.bool_], score: Floats) -> NDArray:
    """Flag errors that are not near normal, or whose spread or mean follows `score`."""
    n, squares = seen.sum(axis=1), errors**2

    def trend(values: Floats, along: Floats) -> Floats:
        mean, total = values.sum(axis=1) / n, np.vecdot(seen, along)
        spread = np.vecdot(values, values) / n - mean**2
        length = np.vecdot(seen, along**2) - total**2 / n
        excess = np.vecdot(values, along) - mean * total
        return np.abs(excess) / np.sqrt(spread * length + 1e-30)

    with np.errstate(divide="ignore", invalid="ignore"):
        variance, error = squares.sum(axis=1) / n, np.sqrt(24 / n)
        kurtosis = np.vecdot(squares, squares) / n / variance**2
        return (
            (kurtosis > 4 + 4 * error)
            | (kurtosis < 3 * np.exp(-1.15 * error))
            | (trend(np.abs(errors), score) > 3.5)
            | (trend(errors, score**2) > 3.5)
        )


def _wants_another_scale(values: Floats, fit: LabelFit, score: Floats) -> NDArray:
    """Run the score test for a power transform, which raw intensities often need.

    It pools skew, spread and bend, and so finds what is too mild in each of them.
    """
    seen = ~np.isnan(values)
    n = seen.sum(axis=1, keepdims=True)
    with np.errstate(all="ignore"):
        sd = np.sqrt(np.vecdot(fit.errors, fit.errors)[:, None] / n)
        along = seen * (score - (seen @ score)[:, None] / n)
        fitted = values / fit.without_label.scale[:, None] - fit.without_label.values
        slope = np.vecdot(np.nan_to_num(fitted), along) / np.vecdot(along, along)
        error, mean = fit.errors / sd, slope[:, None] * along / sd
        squares = np.vecdot(mean, mean)
        bend = seen * (mean**2 - squares[:, None] / n)
        total = np.vecdot(error, error * (error + 2 * mean) + bend)
        return total**2 > 3.5**2 * (6 * n[:, 0] + 8 * squares + np.vecdot(bend, bend))


@kernel
def _tied_shares(ordered: Floats) -> tuple[Floats, Floats]:
    """Return the share of the largest tie of three or more, and that at either end."""
    largest, outer = np.zeros(len(ordered)), np.zeros(len(ordered))
    for j in range(len(ordered)):
        row, n, run = ordered[j], ordered.shape[1], 0
        while n and row[n - 1] != row[n - 1]:
            n -= 1
        for i in range(n):
            run = run + 1 if i and row[i] == row[i - 1] else 1
            if run >= 3:
                largest[j] = max(largest[j], run / n)
                if run == i + 1 or i == n - 1:
                    outer[j] = max(outer[j], run / n)
    return largest, outer
