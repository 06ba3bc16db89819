"""How many markers a pilot study holds, and how strong they are.

Each feature is reduced to two z-scores, one for a shift and one for a high subset, and
these are counted in a grid of cells. Shuffled labels give the counts of null features.
What the pilot has in excess of those is fitted by a few kinds of marker. No feature's
own estimate is used, so none can be inflated by having been picked.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._pilot_noise import Floats, PilotNoise

_PREVALENCES = (0.05, 0.1, 0.15, 0.2, 0.3, 0.45, 0.7, 1.0)
_SHIFTS = np.geomspace(0.05, 8, 46)
_N_SIMULATED = 300
_N_SHUFFLES = 199
_CELL_WIDTH = 0.25
_REACH = 2**14  # cells on either side of 0; more than any z-score needs
_MIN_GAIN = 3.5  # in log likelihood; above what 99% of independent null pilots reach
_MAX_KINDS = 4


@dataclass(frozen=True)
class MarkerKinds:
    """Pairs of prevalence and shift, with the normal law of their two z-scores."""

    prevalence: Floats
    shift: Floats
    mean: Floats
    covariance: Floats

    @classmethod
    def simulate(
        cls, noise: PilotNoise, is_case: NDArray[np.bool_], rng: np.random.Generator
    ) -> Self:
        """Tabulate the kinds that a pilot of this size can tell from null features."""
        values = rng.choice(noise.pool, (len(is_case), _N_SIMULATED))
        lottery = np.where(is_case[:, None], rng.random(values.shape), np.inf)

        def z_scores(rise: Floats | float) -> Floats:
            return noise.z_scores(values + rise, is_case[None])[:, 0]

        chance = z_scores(0).mean(axis=1)  # shared by all kinds, so it can be removed
        rows = []
        for prevalence in _PREVALENCES:
            responds = lottery < prevalence
            ceiling = z_scores(_SHIFTS[-1] * responds).mean(axis=1) - chance
            for shift in _SHIFTS:
                z = z_scores(shift * responds)
                mean = z.mean(axis=1) - chance
                if mean.max() >= 1 or (prevalence, shift) == (1, _SHIFTS[-1]):
                    spread = np.cov(z) + _CELL_WIDTH**2 / 4 * np.eye(2)
                    rows.append((prevalence, shift, mean, spread))
                    # Larger shifts look no different from this one; assume the least.
                    if (mean > 0.95 * ceiling).all():
                        break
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
        self.is_significant = margins[0] > 1 and np.mean(margins >= margins[0]) <= 0.01

        seen = counts[0] > 0
        null_counts = counts[1:, seen].sum(axis=0)
        beyond = np.minimum(0.5, np.exp(10 - (centres[seen] ** 2).max(axis=1) / 2))
        null_counts = np.maximum(null_counts, np.maximum(beyond, 1e-100))
        self.counts = counts[0, seen]
        self.excess = chances[:, seen] / (null_counts / counts[1:].sum()) - 1

    def draw(self, rng: np.random.Generator) -> list[tuple[float, float, float]]:
        """Return prevalence, shift and share of features for each kind of marker.

        The features are bootstrapped, so that draws vary as much as pilots would.
        """
        if not self.is_significant:
            return []
        total = self.counts.sum()
        counts = rng.multinomial(total, self.counts / total)
        chosen = [self._best_addition(counts, [])[1]]
        while len(chosen) < _MAX_KINDS:
            margin, addition = self._best_addition(counts, chosen)
            if margin <= 0:
                break
            chosen.append(addition)
            for _ in range(2 * len(chosen)):  # refit each kind in turn, given the rest
                chosen = [*chosen[1:], self._best_addition(counts, chosen[1:])[1]]
        return [(self.kinds.prevalence[k], self.kinds.shift[k], s) for k, s in chosen]

    def _best_addition(
        self, counts: NDArray[np.int64], chosen: list[tuple[int, float]]
    ) -> tuple[float, tuple[int, float]]:
        """Return the kind and share that raise the likelihood most over its hurdle."""
        mixture = 1 + sum(share * self.excess[kind] for kind, share in chosen)
        shares = self.shares * (1 - sum(share for _, share in chosen))
        relative = self.excess / mixture
        gains = np.array([np.log1p(share * relative) @ counts for share in shares])
        margins = gains - self.hurdles
        row, kind = np.unravel_index(margins.argmax(), margins.shape)
        return margins[row, kind], (int(kind), shares[row])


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
