"""How many markers a pilot study holds, and how strong they are.

Each feature is reduced to two rank sums, one for a shift and one for a high subset, and
these are counted in a grid of cells. Shuffled labels give the counts of null features.
What the pilot has in excess of those is fitted by a few kinds of marker. No feature's
own estimate is used, so none can be inflated by having been picked.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

Floats = NDArray[np.float64]

_PREVALENCES = (0.05, 0.1, 0.15, 0.2, 0.3, 0.45, 0.7, 1.0)
_SHIFTS = np.geomspace(0.05, 8, 46)
_N_SIMULATED = 500
_N_SHUFFLES = 199
_CELL_WIDTH = 0.25
_MIN_GAIN = 3.5  # in log likelihood; above what 99% of independent null pilots reach
_MAX_KINDS = 4


def _rank_scores(quantiles: Floats) -> Floats:
    return np.array([quantiles, quantiles**10])


def _standardised_scores(ranks: Floats, n_cases: int) -> Floats:
    """Score the ranks in each column so that a sum over random cases is a z-score."""
    n = len(ranks)
    scores = _rank_scores((ranks - 0.5) / np.count_nonzero(~np.isnan(ranks), axis=0))
    scores = np.nan_to_num(scores - np.nanmean(scores, axis=1, keepdims=True))
    variance = (scores**2).sum(axis=1, keepdims=True) * n_cases * (n - n_cases)
    return scores / np.sqrt(variance / (n * (n - 1)))


def rank_sums(X: Floats, labellings: NDArray[np.bool_]) -> Floats:
    """Return both z-scores, by labelling and feature. No column may be constant."""
    is_missing = np.isnan(X)
    ranks = rankdata(np.where(is_missing, np.inf, X), axis=0)
    ranks[is_missing] = np.nan
    return labellings @ _standardised_scores(ranks, labellings[0].sum())


@dataclass(frozen=True)
class MarkerKinds:
    """Pairs of prevalence and shift, with the normal law of their two z-scores."""

    prevalence: Floats
    shift: Floats
    mean: Floats
    covariance: Floats

    @classmethod
    def simulate(
        cls, noise: Floats, n_cases: int, n_controls: int, rng: np.random.Generator
    ) -> "MarkerKinds":
        """Tabulate the kinds that a pilot of this size can tell from null features."""
        n = n_cases + n_controls
        scores = _standardised_scores(np.arange(1.0, n + 1)[:, None], n_cases)[..., 0]
        values = rng.choice(noise, (_N_SIMULATED, n))
        values += rng.normal(0, 1e-9, values.shape)  # breaks ties at random
        lottery = rng.random(values.shape)
        lottery[:, n_cases:] = np.inf

        def sums(values: Floats) -> Floats:
            return scores @ (values.argsort(axis=1) < n_cases).T

        chance = sums(values).mean(axis=1)  # shared by all kinds, so it can be removed
        rows = []
        for prevalence in _PREVALENCES:
            responds = lottery < prevalence
            ceiling = (sums(values + 1e6 * responds).mean(axis=1) - chance).max()
            for shift in _SHIFTS:
                z = sums(values + shift * responds)
                mean = z.mean(axis=1) - chance
                if mean.max() >= 1 or (prevalence, shift) == (1, _SHIFTS[-1]):
                    spread = np.cov(z) + _CELL_WIDTH**2 / 4 * np.eye(2)
                    rows.append((prevalence, shift, mean, spread))
                    # Ranks cannot tell larger shifts from this one; assume the least.
                    if mean.max() > 0.95 * ceiling:
                        break
        return cls(*map(np.array, zip(*rows, strict=True)))

    def cell_probabilities(self, centres: Floats) -> Floats:
        """Return the chance of each cell under each kind."""
        offsets = centres - self.mean[:, None]
        distances = (offsets @ np.linalg.inv(self.covariance) * offsets).sum(axis=-1)
        area = 2 * np.pi * np.sqrt(np.linalg.det(self.covariance))
        return np.exp(-distances / 2) * (_CELL_WIDTH**2 / area)[:, None]


class Evidence:
    """A pilot's excess of features that are higher in cases.

    Parameters
    ----------
    X : ndarray of shape (n_samples, n_features)
    is_case : ndarray of shape (n_samples,)
    kinds : MarkerKinds
    rng : Generator
    """

    def __init__(
        self,
        X: Floats,
        is_case: NDArray[np.bool_],
        kinds: MarkerKinds,
        rng: np.random.Generator,
    ) -> None:
        n_features = X.shape[1]
        shuffles = rng.permuted(np.tile(is_case, (_N_SHUFFLES, 1)), axis=1)
        centres, counts = _count_cells(X, np.vstack([is_case, shuffles]))
        chances = kinds.cell_probabilities(centres)
        self.kinds, self.shares = kinds, np.geomspace(0.5 / n_features, 0.98, 40)

        # The real labels count as one more shuffle here, which makes the test exact.
        ratios = chances / (counts.sum(axis=0) / counts.sum())
        gains = np.max([counts @ np.log1p(s * (ratios.T - 1)) for s in self.shares], 0)
        # Correlated features move together, and can mimic many weak markers by chance.
        self.hurdles = np.maximum(_MIN_GAIN, np.quantile(gains, 0.98, axis=0))
        margins = (gains - self.hurdles).max(axis=1)
        self.is_significant = margins[0] > 0 and np.mean(margins >= margins[0]) <= 0.01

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
    X: Floats, labellings: NDArray[np.bool_]
) -> tuple[Floats, NDArray[np.int64]]:
    """Return the centres of the cells in use, and each labelling's count in them."""
    reach = int(np.sqrt(len(X)) / _CELL_WIDTH) + 1  # no z-score exceeds sqrt(n)
    shape = (len(labellings), 2 * reach + 1, 2 * reach + 1)
    counts = np.zeros(shape, dtype=np.int32)
    for start in range(0, X.shape[1], 1000):
        z = rank_sums(X[:, start : start + 1000], labellings)
        rows, columns = np.rint(z / _CELL_WIDTH).astype(int) + reach
        np.add.at(
            counts, (np.arange(len(labellings))[:, None], rows, columns), np.int32(1)
        )
    in_use = counts.any(axis=0)
    return (np.argwhere(in_use) - reach) * _CELL_WIDTH, counts[:, in_use].astype(
        np.int64
    )
