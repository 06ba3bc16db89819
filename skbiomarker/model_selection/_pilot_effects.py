"""How many markers a pilot study holds, and how strong they are.

Each feature is reduced to two z-scores, one for a shift and one for a high subset, and
these are counted in a grid of cells. Shuffled labels give the counts of null features.
What the pilot has in excess of those is fitted by a few kinds of marker. No feature's
own estimate is used, so none can be inflated by having been picked.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._typing import Floats
from ._pilot_noise import PilotNoise

_PREVALENCES = np.geomspace(1, 0.05, 14)
_SHIFTS = np.geomspace(8, 0.05, 46)
# The markers of a kind are alike, or lie within 60% of its shift. The latter are on a
# coarser grid, which also gives them a quarter of the prior weight.
_FAMILIES = [(prevalence, 0.0, _SHIFTS) for prevalence in _PREVALENCES] + [
    (prevalence, 0.6, _SHIFTS[::2]) for prevalence in _PREVALENCES[::2]
]
_N_SIMULATED = 300
_N_SHUFFLES = 199
_CELL_WIDTH = 0.25
_REACH = 2**14  # cells on either side of 0; more than any z-score needs
_MIN_GAIN = 5.0  # in log likelihood; what a kind of marker must add to be counted
_MAX_KINDS = 4

_Component = tuple[int, float]  # a kind of marker, and its share of the features


def _vary(shift: float, spread: float, count: int, rng: np.random.Generator) -> Floats:
    return shift * rng.uniform(1 - spread, 1 + spread, count)


@dataclass(frozen=True)
class MarkerKinds:
    """Rows of prevalence, shift and spread, with the normal law of the two z-scores."""

    settings: Floats
    mean: Floats
    covariance: Floats

    @classmethod
    def simulate(
        cls, noise: PilotNoise, is_case: NDArray[np.bool_], rng: np.random.Generator
    ) -> Self:
        """Tabulate the kinds that a pilot of this size can tell from null features."""
        normal = rng.standard_normal((len(is_case), _N_SIMULATED))
        lottery = np.where(is_case[:, None], rng.random(normal.shape), np.inf)

        def z_scores(rise: Floats | float) -> Floats:
            return noise.z_scores(noise.draw(normal, rise), is_case[None])[:, 0]

        chance = z_scores(0).mean(axis=1)  # shared by all kinds, so it can be removed
        rows: list[tuple[tuple[float, ...], Floats, Floats]] = []
        for prevalence, spread, shifts in _FAMILIES:
            rise = (lottery < prevalence) * _vary(1.0, spread, _N_SIMULATED, rng)
            ceiling = None
            for shift in shifts:
                z = z_scores(shift * rise)
                mean = z.mean(axis=1) - chance
                if ceiling is None:
                    ceiling = mean
                elif mean.max() < 1:
                    break
                elif (mean > 0.95 * ceiling).all():
                    rows.pop()  # a larger shift looks no different; assume the least
                covariance = np.cov(z) + _CELL_WIDTH**2 / 4 * np.eye(2)
                rows.append(((prevalence, shift, spread), mean, covariance))
        return cls(*map(np.array, zip(*rows, strict=True)))

    def cell_probabilities(self, centres: Floats) -> Floats:
        """Return the chance of each cell under each kind."""
        offsets = centres - self.mean[:, None]
        distances = (offsets @ np.linalg.inv(self.covariance) * offsets).sum(axis=-1)
        area = 2 * np.pi * np.sqrt(np.linalg.det(self.covariance))
        return np.exp(-distances / 2) * (_CELL_WIDTH**2 / area)[:, None]


class Evidence:
    """A pilot's excess of features that are higher in cases."""

    def __init__(
        self, X: Floats, is_case: NDArray[np.bool_], rng: np.random.Generator
    ) -> None:
        noise = PilotNoise.fit(X, is_case, rng)
        kinds = MarkerKinds.simulate(noise, is_case, rng)
        n_features = X.shape[1]
        shuffles = rng.permuted(np.tile(is_case, (_N_SHUFFLES, 1)), axis=1)
        centres, counts = _count_cells(noise, X, np.vstack([is_case, shuffles]))
        chances = kinds.cell_probabilities(centres)
        self.kinds, self.shares = kinds, np.geomspace(0.5 / n_features, 0.98, 40)

        # The real labels count as one more shuffle here, which makes the test exact.
        ratios = chances / (counts.sum(axis=0) / counts.sum())
        gains = np.max([counts @ np.log1p(s * (ratios.T - 1)) for s in self.shares], 0)
        # Correlated features move together, and can mimic many weak markers by chance.
        self.hurdles = np.maximum(_MIN_GAIN, np.quantile(gains, 0.98, axis=0))
        margins = (gains / self.hurdles).max(axis=1)
        # One shuffle that lines up with a hidden factor can outweigh many real markers,
        # but not the strongest of them.
        peaks = np.where(counts > 0, centres.max(axis=1), -np.inf).max(axis=1)
        stands_out = margins[0] > margins[1:].max() or peaks[0] > peaks[1:].max()

        seen, total = counts[0] > 0, counts[1:].sum()
        # A cell that no shuffle reached gets the mass of the normal tail.
        tail = (
            np.exp(-(centres[seen] ** 2).max(axis=1) / 2) * _CELL_WIDTH**2 / 2 / np.pi
        )
        fewest = np.clip(total * tail, 1e-100, 0.5)
        null = np.maximum(counts[1:, seen].sum(axis=0), fewest) / total
        self.counts, self.excess = counts[0, seen], chances[:, seen] / null - 1
        self.is_significant = stands_out and self._addition([])[0] > 0

    def draws(
        self, count: int, rng: np.random.Generator
    ) -> Iterator[list[tuple[float, float]]]:
        """Yield lists of markers, each a prevalence and a shift.

        The pilot decides once how many kinds there are. Each draw then samples them
        from their posterior, one given the others (a Gibbs sweep).
        """
        chosen = self._fit() if self.is_significant else []
        for _ in range(count):
            for _ in range(len(chosen)):
                chosen = [*chosen[1:], self._addition(chosen[1:], rng)[1]]
            markers = []
            for kind, share in chosen:
                prevalence, shift, spread = self.kinds.settings[kind]
                size = max(1, round(share * self.counts.sum()))
                markers += [(prevalence, s) for s in _vary(shift, spread, size, rng)]
            yield markers

    def _fit(self) -> list[_Component]:
        chosen = [self._addition([])[1]]
        while len(chosen) < _MAX_KINDS:
            margin, addition = self._addition(chosen)
            if margin <= 0:
                break
            chosen.append(addition)
            for _ in range(2 * len(chosen)):  # refit each kind in turn, given the rest
                chosen = [*chosen[1:], self._addition(chosen[1:])[1]]
        return chosen

    def _addition(
        self, chosen: list[_Component], rng: np.random.Generator | None = None
    ) -> tuple[float, _Component]:
        """Return the kind and share that raise the likelihood most over its hurdle.

        With `rng` they are drawn in proportion to that likelihood instead.
        """
        mixture = 1 + sum(share * self.excess[kind] for kind, share in chosen)
        shares = self.shares * (1 - sum(share for _, share in chosen))
        relative = self.excess / mixture
        gains = np.array([np.log1p(share * relative) @ self.counts for share in shares])
        margins = gains - self.hurdles
        keys = margins if rng is None else margins + rng.gumbel(size=margins.shape)
        row, kind = np.unravel_index(keys.argmax(), margins.shape)
        return margins[row, kind], (int(kind), float(shares[row]))


def _count_cells(
    noise: PilotNoise, X: Floats, labellings: NDArray[np.bool_]
) -> tuple[Floats, NDArray[np.int64]]:
    """Return the centres of the cells in use, and each labelling's count in them."""
    X = noise.standardise(X)
    cells = []
    for start in range(0, X.shape[1], 1000):
        z = noise.z_scores(X[:, start : start + 1000], labellings)
        row, column = np.rint(z / _CELL_WIDTH).astype(np.int32) + _REACH
        cells.append(row * 2 * _REACH + column)
    codes, in_use = pd.factorize(np.hstack(cells).ravel())
    counts = [
        np.bincount(row, minlength=len(in_use))
        for row in codes.reshape(len(labellings), -1)
    ]
    centres = (np.column_stack(np.divmod(in_use, 2 * _REACH)) - _REACH) * _CELL_WIDTH
    return centres, np.array(counts)
