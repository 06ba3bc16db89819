"""The distribution of variances across features (Smyth 2004)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import digamma, zeta

from .._typing import Floats


class VariancePrior(NamedTuple):
    """A scaled inverse chi-square, kept as an SD so that no square overflows."""

    df: float
    sd: float

    def posterior_sd(self, sd: Floats, df: NDArray[np.int64]) -> Floats:
        """Shrink sample SDs on `df` degrees of freedom towards the prior."""
        if self.df == 0:
            return sd
        own = np.maximum(df, 0) / (self.df + np.maximum(df, 0))
        sd = np.where(df > 0, sd, 0.0)
        return np.hypot(np.sqrt(own) * sd, np.sqrt(1 - own) * self.sd)


def fit_variance_prior(sd: Floats, df: NDArray[np.int64]) -> VariancePrior:
    """Match the moments of the log variances, as limma's ``fitFDist`` does.

    Unlike there, features without any variance are left out. One feature alone gives
    a prior of no weight.
    """
    usable = (sd > 0) & (df > 0)
    sd, df = sd[usable], df[usable]
    if len(sd) < 2:
        return VariancePrior(0.0, 1.0)
    logs = 2 * np.log(sd)
    logs = np.maximum(logs, _log_median(logs) + np.log(1e-5))
    counts = np.bincount(df)
    halves = np.flatnonzero(counts) / 2
    bias = np.zeros(len(counts))
    bias[counts > 0] = digamma(halves) - np.log(halves)
    centred = logs - bias[df]
    excess = centred.var(ddof=1) - zeta(2, halves) @ counts[counts > 0] / len(df)
    if excess <= 1e-12:
        return VariancePrior(np.inf, np.exp(_log_mean(logs) / 2))
    # The trigamma function, zeta(2, x), lies between 1 / x and 1 / x + 1 / x**2.
    low, high = 0.5 / excess, 2 / excess + 2 / np.sqrt(excess)
    half = brentq(lambda x: zeta(2, x) - excess, low, high, rtol=1e-12)
    return VariancePrior(
        2 * half, np.exp((centred.mean() + digamma(half) - np.log(half)) / 2)
    )


def _log_mean(logs: Floats) -> float:
    return logs.max() + np.log(np.exp(logs - logs.max()).mean())


def _log_median(logs: Floats) -> float:
    return _log_mean(np.sort(logs)[[(len(logs) - 1) // 2, len(logs) // 2]])
