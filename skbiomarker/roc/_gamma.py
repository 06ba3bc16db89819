"""The gamma model for skewed positive markers, with bootstrap intervals."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import special

from .._typing import Floats
from ._bootstrap import Bootstrap
from ._censored import maximise
from ._result import Fit, parameter_table


def fit_gamma(
    x: Floats,
    is_case: NDArray[np.bool_],
    sign: int,
    *,
    pool_size: int,
    lod: float | None,
    bootstrap: Bootstrap,
) -> Fit:
    """Analyse `x`, in which cases are higher (`sign` 1) or lower (`sign` -1)."""
    if lod is not None:
        x = np.where(x < lod, np.nan, x)
    elif x.min() <= 0:
        raise ValueError(
            f"The gamma model needs positive x; got {x.min():g}. If such values mean "
            "'not detected', set lod."
        )
    controls, cases = x[~is_case], x[is_case]
    fits = [fit_rows(values[None], lod, pool_size) for values in (controls, cases)]
    shape, scale = np.hstack(fits)
    if np.isnan(shape).any():
        raise ValueError(
            "No gamma distribution could be fitted to x, which varies too little for "
            "its size or has too few detected values. Use model='normal'."
        )
    statistic = partial(_quantities, sign, lod, pool_size)
    return Fit(
        bootstrap.estimate(statistic, controls, cases),
        partial(_curve, shape, scale, sign),
        parameter_table(shape=shape, scale=scale),
    )


def fit_rows(x: Floats, lod: float | None, pool_size: int) -> Floats:
    """Return the individuals' shape and scale for each row; NaN is below `lod`.

    A row with fewer than two distinct detected values gives NaN.
    """
    seen = ~np.isnan(x)
    n_seen = seen.sum(axis=1)
    varies = np.fmax.reduce(x, axis=1) > np.fmin.reduce(x, axis=1)
    with np.errstate(all="ignore"):
        mean = x.sum(axis=1, where=seen) / n_seen
        gap = -np.log(x / mean[:, None]).sum(axis=1, where=seen) / n_seen
        gap[~varies | (gap < 1e-12)] = np.nan
        if lod is None or seen.all():
            shape = _solve_shape(gap)
        else:
            shape, ratio = _fit_censored(gap, x.shape[1] / n_seen - 1, lod / mean)
            mean *= ratio
    return np.array([shape / pool_size, mean / shape * pool_size])


def _solve_shape(gap: Floats) -> Floats:
    """Solve the likelihood equation ln(shape) - digamma(shape) = gap by Newton."""
    shape = (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)  # within 1.5%
    for _ in range(4):
        excess = np.log(shape) - special.digamma(shape) - gap
        shape = shape - excess / (1 / shape - special.zeta(2, shape))
    return shape


def _fit_censored(gap: Floats, odds: Floats, lod: Floats) -> tuple[Floats, Floats]:
    """Return the shape and mean, in units in which the detected values average 1.

    `gap` is minus their mean log, and `odds` the censored values per detected one.
    """

    def log_likelihood(log_mean: Floats, log_cv: Floats) -> Floats:
        shape = np.exp(-2 * log_cv)
        misfit = gap + log_mean + np.expm1(-log_mean)
        seen = shape * (np.log(shape) - 1 - misfit) - special.gammaln(shape)
        below = special.gammainc(shape, shape * lod * np.exp(-log_mean))
        return seen + special.xlogy(odds, below)

    # Start from the fit with the censored values at the limit.
    log_mean = np.log((1 + odds * lod) / (1 + odds))
    shape = _solve_shape(log_mean + (gap - odds * np.log(lod)) / (1 + odds))
    log_mean, log_cv = maximise(log_likelihood, log_mean, -np.log(shape) / 2)
    return np.exp(-2 * log_cv), np.exp(log_mean)


def _quantities(
    sign: int, lod: float | None, pool_size: int, controls: Floats, cases: Floats
) -> Floats:
    """Return AUC, J, cut-point, sensitivity and specificity for each row."""
    fits = [fit_rows(x, lod, pool_size) for x in (controls, cases)]
    (low_shape, low_scale), (high_shape, high_scale) = fits[::sign]
    ratio = low_scale / high_scale
    auc = special.betainc(low_shape, high_shape, 1 / (1 + ratio))
    cut = best_crossing(low_shape, high_shape, ratio)
    low_right = special.gammainc(low_shape, cut)
    high_right = special.gammaincc(high_shape, cut * ratio)
    youden = np.maximum(low_right + high_right - 1, 0)
    at_cut = np.array([cut * low_scale, *(high_right, low_right)[::sign]])
    return np.vstack([auc, youden, np.where(youden > 1e-12, at_cut, np.nan)])


def best_crossing(low_shape: Floats, high_shape: Floats, rate: Floats) -> Floats:
    """Return the c that maximises F_low(c) - F_high(c); their rates are 1 and `rate`.

    The densities may cross twice, but the log of high over low has at most one turning
    point, so it rises through zero at most once. That is found by bisection in ln c.
    """
    slope, bend = high_shape - low_shape, rate - 1
    offset = (
        high_shape * np.log(rate)
        + special.gammaln(low_shape)
        - special.gammaln(high_shape)
    )
    with np.errstate(all="ignore"):
        turn = np.log(slope / bend)
        left = np.where((slope < 0) & (bend < 0), turn, -300.0)
        right = np.where((slope > 0) & (bend > 0), turn, 300.0)
        for _ in range(62):
            middle = (left + right) / 2
            past = slope * middle - bend * np.exp(middle) + offset > 0
            left, right = np.where(past, left, middle), np.where(past, middle, right)
    return np.exp(left)


def _curve(shape: Floats, scale: Floats, sign: int, fpr: Floats) -> Floats:
    tail, inverse = (
        (special.gammaincc, special.gammainccinv)
        if sign > 0
        else (special.gammainc, special.gammaincinv)
    )
    return tail(shape[1], inverse(shape[0], fpr) * (scale[0] / scale[1]))
