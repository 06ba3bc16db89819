"""Posteriors that use only the number of responders, with uniform priors."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from .._typing import Floats
from ._posterior import Posterior, Question


def standard_error(rate: Any, n: int) -> Floats:
    """Return the standard error of a rate seen in `n` independent tries."""
    return np.sqrt(rate * (1 - rate) / n)


def clopper_pearson(k: Any, n: Any, tail: float) -> tuple[Floats, Floats]:
    """Return the exact interval for a binomial proportion."""
    return (
        np.where(k == 0, 0.0, special.betaincinv(k, n - k + 1, tail)),
        np.where(k == n, 1.0, special.betaincinv(k + 1, n - k, 1 - tail)),
    )


@dataclass(frozen=True)
class CountPosterior(Posterior):
    """`k` responders of `n` at each dose, taken on their own."""

    k: NDArray[np.intp]
    n: NDArray[np.intp]

    def fraction(self) -> Floats:
        return self.k / self.n

    def prob_target(self, target: float) -> Floats:
        return special.betainc(self.n - self.k + 1, self.k + 1, 1 - target)

    def describe(
        self, question: Question, n_draws: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats, Floats]:
        prob_next = stats.betabinom.sf(
            question.needed - 1, question.size, self.k + 1, self.n - self.k + 1
        )
        return *clopper_pearson(self.k, self.n, question.tail), prob_next


def _log_mass_before(log_mass: Floats) -> Floats:
    """Accumulate cells up to the middle of each, up to a constant factor."""
    total = np.logaddexp.accumulate(log_mass, axis=-1)
    total[..., 1:] = np.logaddexp(total[..., 1:], total[..., :-1])
    return total


class MonotonePosterior(Posterior):
    """The same counts, given that the share cannot fall as the dose rises.

    The order links the doses in a chain, so one pass up and one down give each dose's
    marginal on a grid. Logs keep this accurate when the data run against the order.
    """

    def __init__(self, k: NDArray[np.intp], n: NDArray[np.intp]) -> None:
        # On the arcsine scale every posterior is about 1 / sqrt(4 n) wide.
        angles = np.linspace(0, np.pi / 2, 2 * int(100 + 35 * np.sqrt(n.sum())) + 1)
        self.edges, self.centres = np.sin(angles[::2]) ** 2, np.sin(angles[1::2]) ** 2
        own = (
            k[..., None] * np.log(self.centres)
            + (n - k)[..., None] * np.log1p(-self.centres)
            + np.log(np.diff(self.edges))
        )
        upward, downward = own.copy(), np.zeros_like(own)
        for j in range(1, len(n)):
            upward[..., j, :] += _log_mass_before(upward[..., j - 1, :])
            higher = own[..., -j, ::-1] + downward[..., -j, ::-1]
            downward[..., -j - 1, ::-1] = _log_mass_before(higher)
        self.mass = special.softmax(upward + downward, axis=-1)

    def fraction(self) -> Floats:
        return self.mass @ self.centres

    def prob_target(self, target: float) -> Floats:
        part_above = ((self.edges[1:] - target) / np.diff(self.edges)).clip(0, 1)
        return (self.mass @ part_above).clip(max=1)

    def describe(
        self, question: Question, n_draws: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats, Floats]:
        low, high = np.transpose(
            [
                np.interp([question.tail, 1 - question.tail], np.r_[0, cdf], self.edges)
                for cdf in self.mass.cumsum(axis=-1)
            ]
        )
        return low, high, (self.mass @ question.prob_pass(self.centres)).clip(max=1)
