"""What the null features of a pilot study look like, and how markers stand out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, ndtr
from scipy.stats import rankdata

from .._typing import Floats
from ..datasets._noise import column_sd

_POOL_SIZE = 200_000
_POOL_REACH = 4.0  # the normal quantile beyond which the pool has only a few values


def _rank_scores(X: Floats) -> Floats:
    """Return centred ranks with a sum of squares of n, and 0 where X is missing."""
    is_missing = np.isnan(X)
    ranks = rankdata(np.where(is_missing, np.inf, X), axis=0)
    ranks -= (np.count_nonzero(~is_missing, axis=0) + 1) / 2
    ranks[is_missing] = 0
    return ranks / np.sqrt(np.maximum(np.mean(ranks**2, axis=0), 1e-12))


def _top_scores(rank_scores: Floats) -> Floats:
    """Score about the highest tenth of each column, on the scale of `_rank_scores`."""
    top = expit(8 * (rank_scores - np.minimum(1.4, rank_scores.max(axis=0))))
    return (top - top.mean(axis=0)) / np.maximum(top.std(axis=0), 1e-6)


def _sd(X: Floats) -> Floats:
    return np.maximum(column_sd(X), np.finfo(float).tiny)


def _highness(standardised: Floats) -> Floats:
    """Count a value as high from about 2 SD up; an outlier counts for no more."""
    return expit(2.5 * (standardised - 2))


@dataclass(frozen=True)
class PilotNoise:
    """Features as ``centres + scales * pool[random]``.

    `reliability` is the share of the variance of the log SDs that is no sampling error.
    """

    pool: Floats
    centres: Floats
    scales: Floats
    reliability: float

    @classmethod
    def fit(
        cls, X: Floats, is_case: NDArray[np.bool_], rng: np.random.Generator
    ) -> Self:
        """Describe the columns of `X`, none of them constant."""
        centres, sd = np.nanmean(X, axis=0), _sd(X)
        # Under the null, ranks say nothing of the pooled values: this choice is safe.
        strength = np.abs(is_case @ _rank_scores(X))
        quiet = strength <= np.median(strength)
        values = ((X - centres) / sd)[:, quiet].ravel()
        values = np.sort(rng.permutation(values[~np.isnan(values)])[:_POOL_SIZE])
        # Many draws from a small pool would give ties that the pilot does not have.
        positions = np.linspace(0, len(values) - 1, _POOL_SIZE)
        pool = np.interp(positions, np.arange(len(values)), values)

        log_sd = np.log(sd)
        error = max(np.mean(pool**4) - 1, 1) / 4 * np.mean(1 / (~np.isnan(X)).sum(0))
        reliability = 1 - error / max(log_sd[quiet].var(), error)
        log_sd += (1 - np.sqrt(reliability)) * (log_sd.mean() - log_sd)
        return cls(pool, centres, np.exp(log_sd), reliability)

    @cached_property
    def is_skewed(self) -> bool:
        """Whether one tail is far longer, as above a floor or before taking logs.

        An SD then says little, so markers are judged and planted by their ranks.
        """
        tails = np.diff(np.quantile(self.pool, (0.05, 0.5, 0.95)))
        return bool(tails.max() > 2 * tails.min())

    def draw(self, normal: Floats, rise: Floats | float) -> Floats:
        """Turn normal values into the pool's, and raise them."""
        if self.is_skewed:
            normal, rise = normal + rise, 0.0
        values = self.pool[(ndtr(normal) * (_POOL_SIZE - 1)).round().astype(int)]
        return values + rise + normal - np.clip(normal, -_POOL_REACH, _POOL_REACH)

    def standardise(self, X: Floats) -> Floats:
        """Put the pilot's typical feature on the scale of the pool."""
        return (X - self.centres) / np.exp(np.log(self.scales).mean())

    @cached_property
    def _highness_sd(self) -> float:
        return max(float(_highness(self.pool - np.median(self.pool)).std()), 0.05)

    def z_scores(self, X: Floats, labellings: NDArray[np.bool_]) -> Floats:
        """Return the evidence of a shift and of a high subset, by labelling and column.

        `X` is on the scale of the pool. Null features give about N(0, 1).
        """
        n, n_cases = len(X), labellings[0].sum()
        ranks = _rank_scores(X)
        high = _top_scores(ranks) if self.is_skewed else self._high_scores(X)
        null_sd = np.sqrt(n_cases * (n - n_cases) / (n - 1))
        return labellings @ np.array([ranks, high]) / null_sd

    def _high_scores(self, X: Floats) -> Floats:
        # Responders inflate a column's own SD, so it counts only as far as it must.
        sd = _sd(X) ** self.reliability
        ordered = np.sort(X, axis=0)
        medians = ordered[(~np.isnan(X)).sum(axis=0) // 2, np.arange(X.shape[1])]
        high = _highness((X - medians) / sd) / self._highness_sd
        return np.nan_to_num(high - np.nanmean(high, axis=0))
