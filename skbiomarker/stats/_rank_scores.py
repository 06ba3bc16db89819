"""Scores for ranks, as running totals from the highest rank down."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import ndtr, ndtri

from .._typing import Floats

# Missing values give each pair of group sizes its own table; keep only short ones.
_LONGEST_CACHED = 2000


def _running_total(scores: Floats) -> Floats:
    return np.append(0.0, scores.cumsum())


def _upper_shares(n: int) -> Floats:
    return (np.arange(n) + 0.5) / n


@lru_cache(maxsize=16)
def wilcoxon_scores(n: int) -> Floats:
    """Score each rank by minus its place from the top."""
    return _running_total(-np.arange(1.0, n + 1))


@lru_cache(maxsize=256)
def _normal_scores(n: int) -> Floats:
    return _running_total(-ndtri(_upper_shares(n)))


def normal_scores(n_cases: int, n_controls: int) -> Floats:
    """Score each rank by its normal quantile: the best scores for a normal shift."""
    return _normal_scores(n_cases + n_controls)


def _tail_scores(
    n_cases: int, n_controls: int, prevalence: float, shift: float
) -> Floats:
    n = n_cases + n_controls
    share, upper = prevalence * n_cases / max(n, 1), _upper_shares(n)

    def above(z: Floats) -> Floats:
        return (1 - share) * ndtr(-z) + share * ndtr(shift - z)

    grid = np.linspace(shift + 6, -6, 400)
    z = np.interp(upper, above(grid), grid)
    for _ in range(2):  # Newton's method; the floor guards the gap between far modes
        density = (1 - share) * np.exp(-(z**2) / 2) + share * np.exp(
            -((z - shift) ** 2) / 2
        )
        z += (above(z) - upper) * np.sqrt(2 * np.pi) / np.maximum(density, 1e-6)
    with np.errstate(divide="ignore"):
        others = np.log1p(-prevalence)
    responders = np.log(prevalence) + shift * z - shift**2 / 2
    return _running_total(np.logaddexp(others, responders))


_cached_tail_scores = lru_cache(maxsize=4096)(_tail_scores)
_recent_tail_scores = lru_cache(maxsize=8)(_tail_scores)


@dataclass(frozen=True)
class TailScores:
    """Score each rank by the log likelihood ratio of a mixture of responders."""

    prevalence: float
    shift: float

    def __call__(self, n_cases: int, n_controls: int) -> Floats:
        """Return the running totals for these group sizes."""
        is_short = n_cases + n_controls <= _LONGEST_CACHED
        scores = _cached_tail_scores if is_short else _recent_tail_scores
        return scores(n_cases, n_controls, self.prevalence, self.shift)
