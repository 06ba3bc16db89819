"""The tails of sums over laws: where to centre each convolution, and how fine."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc

from ..._typing import Floats
from ._atoms import CHANCE, VALUE, VARIANCE
from ._convolution import convolve, convolved_tails, sum_tails
from ._laws import EXACT, ROUGH, Laws, Precision

# The share of the tail in one bin, and the SDs between centres (irrational, so that no
# sum is on a border). A lump or a cliff at the threshold calls for the second pair.
_STEPS = (0.16, 0.5 + np.pi / 1000), (0.03, np.pi / 50)


class LawSums:
    """For each row of `members`, the sum of a draw from each law that it lists.

    Rows rise, and start with -1 if they have fewer laws than others.
    """

    def __init__(self, laws: Laws, members: NDArray[np.int64]) -> None:
        self._atoms, self._members = laws.atoms, members
        self._starts = np.append(0, laws.lengths.cumsum())
        chance, value = laws.atoms[:, CHANCE], laws.atoms[:, VALUE]
        means = np.add.reduceat(chance * value, self._starts[:-1])
        squares = (value - means.repeat(laws.lengths)) ** 2 + laws.atoms[:, VARIANCE]
        variances = np.add.reduceat(chance * squares, self._starts[:-1])
        self._mean = np.append(means, 0)[members].sum(axis=1)
        self._sd = np.sqrt(np.append(variances, 0)[members].sum(axis=1)) + 1e-100
        last = members[:, -1]
        self._count = np.count_nonzero(members >= 0, axis=1)
        is_binomial = np.count_nonzero(members == last[:, None], axis=1) == self._count
        blur = np.add.reduceat(laws.atoms[:, VARIANCE], self._starts[:-1])
        self._is_binomial = is_binomial & ((laws.lengths == 2) & (blur < 1e-20))[last]

    def tails(self, observed: Floats, precision: Precision) -> Floats:
        """Return P(sum >= observed)."""
        exact = precision is EXACT
        z = np.maximum((observed - self._mean) / self._sd, 0) * (not exact)
        thresholds = observed - 1e-10 * (1 + np.abs(observed))
        tails = np.full(len(observed), np.nan)
        if self._is_binomial.any():
            tails = self._sign_tests(observed)
        at = np.flatnonzero(np.isnan(tails))
        for step, spacing in [(0.0, 1.0)] if exact else _STEPS:
            if not at.size:
                break
            # Sums with one distribution and a like z share a centre, and so their work.
            centres = self._mean + self._sd * (np.floor(z / spacing) - 0.2) * spacing
            tails[at], doubts = self._convolved(at, centres[at], thresholds[at], step)
            if step == _STEPS[-1][0]:  # a lump that is still not resolved
                tails[at] = np.minimum(
                    tails[at] * (1 + np.minimum(doubts, 0.8) / 12), 1
                )
            at = at[doubts > 0.25]
            if precision is ROUGH:  # smaller tails will be computed again anyway
                at = at[tails[at] > ROUGH.least]
        return tails

    def _convolved(
        self, rows: NDArray[np.intp], centres: Floats, thresholds: Floats, step: float
    ) -> Floats:
        order = centres.argsort()
        queries = self._members[rows[order]], centres[order], thresholds[order], step
        return convolved_tails(self._atoms, self._starts, *queries)[:, order.argsort()]

    def _sign_tests(self, observed: Floats) -> Floats:
        """Return the binomial tail where all draws are from two values, else NaN."""
        law, count = self._members[:, -1], self._count
        ends = self._atoms[self._starts[law]], self._atoms[self._starts[law + 1] - 1]
        rises = (ends[0][:, VALUE] < ends[1][:, VALUE])[:, None]
        low, high = np.where(rises, ends, ends[::-1])
        gap = np.where(self._is_binomial, high[:, VALUE] - low[:, VALUE], np.nan)
        hits = np.ceil((observed - count * low[:, VALUE]) / gap - 1e-6)
        return bdtrc(np.clip(hits - 1, -1, count), count, high[:, CHANCE])


class SharedSum(LawSums):
    """One sum that many observed values are referred to; it keeps its convolutions."""

    def __init__(self, laws: Laws, members: NDArray[np.int64]) -> None:
        super().__init__(laws, members[None])
        self._known: dict[tuple[float, float], tuple[Floats, float, float]] = {}

    def _convolved(
        self, rows: NDArray[np.intp], centres: Floats, thresholds: Floats, step: float
    ) -> Floats:
        results = np.empty((2, len(rows)))
        for centre in np.unique(centres).tolist():
            if (centre, step) not in self._known:
                laws = self._atoms, self._starts, self._members[0]
                total, scale, bound = convolve(*laws, centre, step)
                self._known[centre, step] = total.copy(), scale, bound
            own = centres == centre
            results[:, own] = sum_tails(*self._known[centre, step], thresholds[own])
        return results
