"""Scores for ranks, as running totals from the highest rank down."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import ndtri

from .._jit import kernel
from .._typing import Floats
from ._null._saddlepoint import normal_tail

# Missing values give each pair of group sizes its own table; keep only short ones.
_LONGEST_CACHED = 2000


def _running_total(scores: Floats) -> Floats:
    return np.append(0.0, scores.cumsum())


@lru_cache(maxsize=16)
def wilcoxon_scores(n: int) -> Floats:
    """Score each rank by minus its place from the top."""
    return _running_total(-np.arange(1.0, n + 1))


@lru_cache(maxsize=256)
def _normal_scores(n: int) -> Floats:
    return _running_total(-ndtri((np.arange(n) + 0.5) / n))


def normal_scores(n_cases: int, n_controls: int) -> Floats:
    """Score each rank by its normal quantile: the best scores for a normal shift."""
    return _normal_scores(n_cases + n_controls)


@kernel
def _tail_scores(
    n_cases: int, n_controls: int, prevalence: float, shift: float
) -> Floats:
    n = n_cases + n_controls
    share, totals = prevalence * n_cases / max(n, 1), np.empty(n + 1)
    others, responders = math.log1p(-prevalence), math.log(prevalence) - shift**2 / 2
    z, guess, totals[0] = shift + 9, shift, 0.0
    for rank in range(n):
        z, density = _quantile((rank + 0.5) / n, share, shift, guess, z)
        guess, own = z - min(1 / (n * density), 1.0), responders + shift * z
        score = max(others, own) + math.log1p(math.exp(-abs(others - own)))
        totals[rank + 1] = totals[rank] + score
    return totals


@kernel
def _quantile(
    upper: float, share: float, shift: float, z: float, high: float
) -> tuple[float, float]:
    """Improve `z` until a share `upper` of the mixture is above it; add the density."""
    low, density = -9.0, 1.0
    for _ in range(100):
        excess = (1 - share) * normal_tail(z) + share * normal_tail(z - shift) - upper
        first = (1 - share) * math.exp(-(z**2) / 2) / math.sqrt(2 * math.pi)
        second = share * math.exp(-((z - shift) ** 2) / 2) / math.sqrt(2 * math.pi)
        density = first + second
        step = excess / density
        if abs(step) < 0.02:  # Halley's correction to Newton's step
            step /= 1 - step * (z - shift * second / density) / 2
        if abs(step) < 1e-4:
            return z + step, density
        low, high = (z, high) if excess > 0 else (low, z)
        z = z + step if low < z + step < high else (low + high) / 2
    return z, density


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
        return scores(n_cases, n_controls, float(self.prevalence), float(self.shift))
