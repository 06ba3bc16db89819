"""Posteriors that take log ratios for normal, with the prior 1 / variance."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special, stats

from .._typing import Floats
from ._posterior import Posterior, Question

# Beyond these normal quantiles a share is 0 or 1 in floating point.
_PROBIT_RANGE = -37.0, 8.3


def prob_margin_above(bound: Any, margin: Any, n: Any, df: Any) -> Floats:
    """Return P((limit - mean) / sd >= bound), given its estimate `margin`.

    The mean is known as well as from `n` patients, and the standard deviation has `df`
    degrees of freedom. As a function of `margin` this is a noncentral t distribution.
    """
    root_n = np.sqrt(n)
    probability = stats.nct.cdf(root_n * margin, df, root_n * bound)
    # SciPy gives NaN for some points far out in either tail.
    return np.where(np.isnan(probability), margin > bound, probability)


def mixture_passes(
    bound: float, margin: Floats, n: Any, df: Any, weight: Any, min_prob: float
) -> NDArray[np.bool_]:
    """Tell where the weighted sum of `prob_margin_above` reaches `min_prob`.

    The axes are (trial, dose, component). The noncentral t is slow but rises with the
    margin, so its values in a few trials bracket all others, and only the sums whose
    bracket holds `min_prob` are computed. The verdicts are exact.
    """
    n_trials, order = len(margin), margin.argsort(axis=0)
    step = int(np.sqrt(n_trials))
    knots = np.take_along_axis(margin, order[np.r_[0:n_trials:step, -1]], axis=0)
    known = prob_margin_above(bound, knots, n, df)
    below = np.empty_like(order)
    np.put_along_axis(below, order, np.arange(n_trials)[:, None, None] // step, axis=0)
    low, high = (
        (np.take_along_axis(ends, below, axis=0) * weight).sum(axis=-1)
        for ends in (known, known[1:])
    )
    unsure = (low < min_prob) & (min_prob <= high)
    *data, weight = (a[unsure] for a in np.broadcast_arrays(margin, n, df, weight))
    low[unsure] = (prob_margin_above(bound, *data) * weight).sum(axis=-1)
    return low >= min_prob


def draw_sd(rss: Any, df: Any, size: Any, rng: np.random.Generator) -> Floats:
    """Draw a standard deviation, given the residual sum of squares."""
    return np.sqrt(rss / rng.chisquare(df, size))


def draw_fraction(
    margin: Floats, n: Any, df: Any, size: tuple[int, int], rng: np.random.Generator
) -> Floats:
    """Draw the share who respond; the arguments are those of `prob_margin_above`."""
    relative_sd = draw_sd(df, df, size, rng)
    return special.ndtr(margin / relative_sd + rng.standard_normal(size) / np.sqrt(n))


def _exact_limit(probability: float, margin: float, n: float, df: float) -> float:
    """Find the share that is exceeded with the given probability."""

    def excess(bound: float) -> float:
        return float(prob_margin_above(bound, margin, n, df)) - probability

    low, high = _PROBIT_RANGE
    if excess(low) <= 0:
        return 0.0
    if excess(high) >= 0:
        return 1.0
    return special.ndtr(optimize.brentq(excess, low, high, xtol=1e-9))


@dataclass(frozen=True)
class NormalPosterior(Posterior):
    """A free mean at each dose, `margin` standard deviations below the limit."""

    margin: Floats
    n: Any
    df: Any

    def fraction(self) -> Floats:
        return special.ndtr(self.margin)

    def prob_target(self, target: float) -> Floats:
        return prob_margin_above(special.ndtri(target), self.margin, self.n, self.df)

    def passes(self, target: float, min_prob: float) -> NDArray[np.bool_]:
        margin, n, df = (np.expand_dims(a, -1) for a in (self.margin, self.n, self.df))
        return mixture_passes(special.ndtri(target), margin, n, df, 1, min_prob)

    def describe(
        self, question: Question, n_draws: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats, Floats]:
        data = self.margin, self.n, self.df
        low, high = (
            np.array([_exact_limit(level, *dose) for dose in np.broadcast(*data)])
            for level in (1 - question.tail, question.tail)
        )
        draws = draw_fraction(*data, (n_draws, len(self.margin)), rng)
        return low, high, question.prob_pass(draws).mean(axis=0)
