"""P-values that depend only on the group sizes, computed once for many features."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel
from .._typing import Floats
from ._rank_statistics import RankStatistic, distinct_designs
from ._ranking import untied

_MOST_REMEMBERED = 5000


def untied_tails(
    statistic: RankStatistic, n1: NDArray, n0: NDArray, raw: Floats
) -> Floats:
    """Interpolate between grid points where their tails are close; else compute."""
    design, *sizes = distinct_designs(n1, n0)
    if len(sizes[0]) == 1:
        null = _remembered(statistic, int(n1[0]), int(n0[0]))
    else:
        null = _Nulls(statistic, *sizes)
    raw = statistic.as_untied(raw)
    if not null.has_grid:
        return null.tails(design, raw)
    designs, nodes = _neighbours(raw, design, null.steps)
    pvalue = _interpolate(raw, nodes, null.tails(designs, nodes))
    if (steep := np.isnan(pvalue).nonzero()[0]).size:
        pvalue[steep] = null.tails(design[steep], raw[steep])
    return pvalue


class _Nulls:
    """The null distributions of a statistic for several pairs of group sizes."""

    def __init__(self, statistic: RankStatistic, n1: NDArray, n0: NDArray) -> None:
        self._statistic, self._ties = statistic, untied(n1, n0)
        self.steps = statistic.grid_step(n1, n0)
        self.has_grid = bool(self.steps.any())

    def tails(self, designs: NDArray[np.intp], thresholds: Floats) -> Floats:
        """Compute each distinct tail once."""
        levels, level = np.unique(thresholds, return_inverse=True)
        keys, query = np.unique(designs * len(levels) + level, return_inverse=True)
        design, level = np.divmod(keys, len(levels))
        return self._statistic.tails(self._ties, design, levels[level])[query]


class _RememberedNull(_Nulls):
    """One null distribution, with the tails that were asked for so far."""

    # Rising thresholds over their tails. Threads share it, so it is replaced whole.
    _known = np.array([[np.inf], [0.0]])

    def tails(self, designs: NDArray[np.intp], thresholds: Floats) -> Floats:
        known = self._known
        tails, is_complete = _look_up(known, thresholds)
        if is_complete:
            return tails
        levels = np.unique(thresholds[np.isnan(tails)])
        new = self._statistic.tails(self._ties, np.zeros(len(levels), np.intp), levels)
        known = np.insert(known, known[0].searchsorted(levels), [levels, new], axis=1)
        if known.shape[1] <= _MOST_REMEMBERED:
            self._known = known
        return _look_up(known, thresholds)[0]


@lru_cache(maxsize=32)
def _remembered(statistic: RankStatistic, n1: int, n0: int) -> _Nulls:
    """Keep the tails, since folds and simulations ask for them again."""
    return _RememberedNull(statistic, np.array([n1]), np.array([n0]))


@kernel
def _look_up(known: Floats, thresholds: Floats) -> tuple[Floats, bool]:
    """Bisect for all thresholds in step, several times faster than NumPy's way."""
    at, span = np.zeros(len(thresholds), np.uint64), known.shape[1]
    while span > 1:
        half = np.uint64(span // 2)
        for i in range(len(at)):
            at[i] += half * np.uint64(known[0, at[i] + half] <= thresholds[i])
        span -= span // 2
    tails, found = np.empty(len(at)), 0
    for i in range(len(at)):
        is_known = known[0, at[i]] == thresholds[i]
        tails[i] = known[1, at[i]] if is_known else np.nan
        found += is_known
    return tails, found == len(at)


@kernel
def _neighbours(
    raw: Floats, design: NDArray[np.intp], steps: Floats
) -> tuple[NDArray[np.intp], Floats]:
    """List the grid points below and above each value, or the value itself twice."""
    designs, nodes = np.empty(2 * len(raw), np.intp), np.empty(2 * len(raw))
    for i in range(len(nodes)):
        value, designs[i] = raw[i >> 1], design[i >> 1]
        step = steps[designs[i]]
        nodes[i] = (np.floor(value / step) + (i & 1)) * step if step else value
    return designs, nodes


@kernel
def _interpolate(raw: Floats, nodes: Floats, tails: Floats) -> Floats:
    """Give NaN where the tail falls too steeply for a straight line."""
    pvalue = np.empty(len(raw))
    for i in range(len(raw)):
        low, before, after = nodes[2 * i], tails[2 * i], tails[2 * i + 1]
        share = (raw[i] - low) / (nodes[2 * i + 1] - low) if raw[i] != low else 0.0
        pvalue[i] = (
            before + share * (after - before) if after >= 0.9 * before else np.nan
        )
    return pvalue
