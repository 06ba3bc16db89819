"""Each feature's interaction with the treatment; z is positive for benefit."""

import numpy as np
from scipy.special import expit, ndtr, stdtr

from .._parallel import map_column_ranges
from .._typing import Floats, Mask
from .._validation import check_matrix
from ._screen import fit_each_feature

_MAX_STEPS = 25


def upper_tail(z: Floats | float, outcome: str, df: int) -> Floats:
    """Return the one-sided p-value: Student's for a continuous outcome, else normal."""
    return stdtr(df, -z) if outcome == "continuous" else ndtr(-z)


def _centre(values: Floats) -> Floats:
    shifted = values - values[0]  # so that a constant becomes exactly 0
    return shifted - shifted.mean(axis=0)


def unit_range(values: Floats) -> Floats:
    """Rescale each column, so that no square overflows; a constant becomes NaN."""
    return (values - values[0]) / np.ptp(values, axis=0)


def _linear_slopes(X: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each column's slope, unscaled variance and residual sum of squares."""
    X, y = _centre(X), _centre(y)
    squares, products = np.einsum("ij,ij->j", X, X), y @ X
    slope = products / squares
    return slope, 1 / squares, np.maximum(y @ y - slope * products, 0)


def _logistic_slopes(X: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Return each column's slope and its variance; NaN if the slope is infinite."""
    slopes, variances = np.full((2, X.shape[1]), np.nan)
    if y.min() == y.max():
        return slopes, variances
    ones, zeros = X[y == 1], X[y == 0]
    overlap = (ones.min(0) < zeros.max(0)) & (zeros.min(0) < ones.max(0))
    active = np.flatnonzero(overlap)
    X = _centre(X[:, active])
    slope = np.zeros(len(active))
    intercept = slope + np.log(len(ones) / len(zeros))
    for _ in range(_MAX_STEPS):
        fitted = expit(intercept + X * slope)
        weight, residual = fitted * (1 - fitted), y[:, None] - fitted
        total, excess = weight.sum(axis=0), residual.sum(axis=0)
        mean = np.einsum("ij,ij->j", weight, X) / total
        information = np.einsum("ij,ij,ij->j", weight, X, X) - total * mean**2
        step = (np.einsum("ij,ij->j", residual, X) - mean * excess) / information
        shift = excess / total - mean * step
        done = step**2 * information + excess**2 / total < 1e-10
        # Newton's method can overshoot on skewed features, so limit the root mean
        # square change in the log odds.
        damping = 1 / np.maximum(1, np.hypot(shift, step * X.std(axis=0)) / 2)
        slope, intercept = slope + damping * step, intercept + damping * shift
        if done.any():
            slopes[active[done]] = slope[done]
            variances[active[done]] = 1 / information[done]
            active, X = active[~done], X[:, ~done]
            slope, intercept = slope[~done], intercept[~done]
        if not active.size:
            break
    return slopes, variances


@np.errstate(divide="ignore", invalid="ignore")
def slope_difference(X: Floats, y: Floats, treated: Mask, outcome: str) -> Floats:
    """Return z for the last term of 1 + t + x + x t: one regression in each arm."""
    X = unit_range(X)
    if outcome == "binary":
        arms = [_logistic_slopes(X[arm], y[arm]) for arm in (treated, ~treated)]
        (slope, variance), dispersion = np.swapaxes(arms, 0, 1), 1.0
    else:
        y = unit_range(y)
        lines = [_linear_slopes(X[arm], y[arm]) for arm in (treated, ~treated)]
        slope, variance, residual = np.swapaxes(lines, 0, 1)
        dispersion = residual.sum(axis=0) / (len(y) - 4)
    return (slope[0] - slope[1]) / np.sqrt(dispersion * variance.sum(axis=0))


def screen_interactions(
    X: Floats, y: Floats, treated: Mask, outcome: str
) -> tuple[Floats, Floats]:
    """Return z and the two-sided p-value of each feature's interaction with the arm."""
    if outcome == "survival":
        columns = fit_each_feature(check_matrix(X), y, treated, "predictive")
        return -columns["z"], columns["pvalue"]

    def test_block(start: int, stop: int) -> Floats:
        return slope_difference(X[:, start:stop], y, treated, outcome)

    z = np.concatenate(map_column_ranges(test_block, (len(X), X.shape[1]), cells=2**15))
    return z, 2 * upper_tail(np.abs(z), outcome, len(y) - 4)
