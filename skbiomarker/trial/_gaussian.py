"""Multivariate normal and t probabilities, by quasi-Monte Carlo integration."""

import numpy as np
from scipy import optimize, special, stats

from .._typing import Floats

_TINY = np.finfo(float).tiny


def _sobol(dimension: int, n_points: int, rng: np.random.Generator) -> Floats:
    """Return at least `n_points` evenly spread points inside the unit cube."""
    sampler = stats.qmc.Sobol(dimension, bits=64, seed=rng)
    return sampler.random_base2((n_points - 1).bit_length())


def prob_all_below(bounds: Floats, loadings: Floats, n_points: int) -> Floats:
    """Return P(loadings @ z <= bounds) for standard normal z, for a stack of problems.

    This is Genz's separation of variables. SciPy has it for one problem a call, and a
    posterior brings thousands. It is most accurate with the tightest bound first.
    """
    n_problems, n_bounds = bounds.shape
    if n_bounds == 1:
        return special.ndtr(bounds / np.linalg.norm(loadings, axis=-1))[:, 0]
    # QR gives the Cholesky factor without forming a near-singular covariance.
    factor = np.asarray(np.linalg.qr(loadings.mT, mode="r")).mT
    diagonal = factor.diagonal(axis1=1, axis2=2)
    factor = factor * np.sign(diagonal)[:, None, :] / abs(diagonal)[:, :, None]
    bounds = bounds / abs(diagonal)
    # The centres of the cells that unscrambled Sobol' points mark by their corners.
    uniform = stats.qmc.Sobol(n_bounds - 1, scramble=False).random(n_points).T
    uniform += 0.5 / n_points

    def integrate(bounds: Floats, factor: Floats) -> Floats:
        z = np.empty((len(bounds), n_bounds - 1, n_points))
        product = chance = special.ndtr(bounds[:, :1])
        for j in range(1, n_bounds):
            z[:, j - 1] = special.ndtri((uniform[j - 1] * chance).clip(min=_TINY))
            shift = (factor[:, j, None, :j] @ z[:, :j])[:, 0]
            chance = special.ndtr(bounds[:, j, None] - shift)
            product = product * chance
        return product.mean(axis=1)

    step = max(1, 2**16 // n_points)
    parts = [slice(start, start + step) for start in range(0, n_problems, step)]
    return np.concatenate([integrate(bounds[part], factor[part]) for part in parts])


class LargestT:
    """The null distribution of the largest of several correlated t statistics.

    Statistic j is ``directions[j] @ z / s`` for unit rows. Write z as a radius times a
    point on the sphere: the radius has a known distribution, so only the sphere is
    sampled, and small p-values keep their relative accuracy. SciPy's
    ``multivariate_t.cdf`` can be far off when the correlation is singular, as it is
    with more shapes than doses.
    """

    def __init__(
        self, directions: Floats, df: float, n_points: int, rng: np.random.Generator
    ) -> None:
        left, singular, _ = np.linalg.svd(directions, full_matrices=False)
        directions = (left * singular)[:, singular > 1e-7]
        self.df, (self.n_statistics, self.rank) = df, directions.shape
        points = special.ndtri(_sobol(self.rank, n_points, rng))
        cosines = directions @ points.T / np.linalg.norm(points, axis=1)
        # Each point serves with its mirror image. Similar values are then pooled, so
        # that a tail area costs a thousand terms.
        largest = np.r_[cosines.max(axis=0), -cosines.min(axis=0)]
        cell = np.floor(largest * 500).astype(np.intp) + 501
        count = np.bincount(cell)
        self.cosine = np.bincount(cell, largest)[count > 0] / count[count > 0]
        self.weight = count[count > 0] / len(largest)

    def sf(self, t: float) -> float:
        """Return the probability that the largest statistic exceeds `t`."""
        same_sign = self.cosine * np.copysign(1, t) > 0
        squared_radius = (t / self.cosine[same_sign]) ** 2
        beyond = self.weight[same_sign] @ (
            special.chdtrc(self.rank, squared_radius)
            if np.isinf(self.df)
            else special.fdtrc(self.rank, self.df, squared_radius / self.rank)
        )
        single = special.stdtr(self.df, -t)
        bonferroni = min(1, self.n_statistics * single)
        return float(
            np.clip(1 - beyond if np.signbit(t) else beyond, single, bonferroni)
        )

    def isf(self, alpha: float) -> float:
        """Return the value that the largest statistic exceeds with chance `alpha`."""
        low, high = -special.stdtrit(self.df, [alpha, alpha / self.n_statistics])
        return optimize.brentq(lambda t: self.sf(t) - alpha, low - 1, high + 1)
