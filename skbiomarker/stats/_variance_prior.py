"""The distribution of variances across features (Smyth 2004)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma, zeta

from .._jit import kernel
from .._typing import Floats
from ._moments import hypot

_LOG_FLOOR = math.log(1e-5)  # of a variance, against the median one


class VariancePrior(NamedTuple):
    """A scaled inverse chi-square, kept as an SD so that no square overflows."""

    df: float
    sd: float

    def posterior_sd(self, sd: Floats, df: NDArray[np.int64]) -> Floats:
        """Shrink sample SDs on `df` degrees of freedom towards the prior."""
        if self.df == 0:
            return sd
        return _shrink(sd, df, self.sd, self.df)


@kernel
def _shrink(sd: Floats, df: NDArray, prior_sd: float, prior_df: float) -> Floats:
    shrunk = np.empty(len(sd))
    for j in range(len(sd)):
        own = df[j] / (prior_df + df[j])
        mixed = hypot(math.sqrt(own) * sd[j], math.sqrt(1 - own) * prior_sd)
        shrunk[j] = mixed if df[j] > 0 else prior_sd
    return shrunk


def fit_variance_prior(sd: Floats, df: NDArray[np.int64]) -> VariancePrior:
    """Match the moments of the log variances, as limma's ``fitFDist`` does.

    Unlike there, features without any variance are left out. One feature alone gives
    a prior of no weight.
    """
    usable = (sd > 0) & (df > 0)
    if not usable.all():
        sd, df = sd[usable], df[usable]
    if len(sd) < 2:
        return VariancePrior(0.0, 1.0)
    logs = 2 * np.log(sd)
    if logs.min() < logs.max() + _LOG_FLOOR:
        logs = np.maximum(logs, _log_median(logs) + _LOG_FLOOR)
    counts = np.bincount(df)
    halves = np.flatnonzero(counts) / 2
    bias = np.zeros(len(counts))
    bias[counts > 0] = digamma(halves) - np.log(halves)
    centred = logs - bias[df]
    excess = centred.var(ddof=1) - zeta(2, halves) @ counts[counts > 0] / len(df)
    if excess <= 1e-12:
        return VariancePrior(np.inf, np.exp(_log_mean(logs) / 2))
    half = _inverse_trigamma(excess)
    return VariancePrior(
        2 * half, np.exp((centred.mean() + digamma(half) - np.log(half)) / 2)
    )


def _inverse_trigamma(value: float) -> float:
    """Apply Newton's method to 1 / zeta(2, x), which is nearly linear (Smyth 2004)."""
    x, step = 0.5 + 1 / value, math.inf
    while abs(step) > 1e-7 * x:
        trigamma, slope = zeta((2, 3), x).tolist()
        step = trigamma * (trigamma / value - 1) / (2 * slope)
        x += step
    return x


def _log_mean(logs: Floats) -> float:
    return logs.max() + np.log(np.exp(logs - logs.max()).mean())


def _log_median(logs: Floats) -> float:
    return _log_mean(np.sort(logs)[[(len(logs) - 1) // 2, len(logs) // 2]])
