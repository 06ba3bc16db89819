"""P-values that depend only on the group sizes, computed once for many features."""

from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._typing import Floats
from ._rank_statistics import RankStatistic, distinct_designs
from ._ranking import Ties, untied

_MOST_REMEMBERED = 5000


def untied_tails(
    statistic: RankStatistic, n1: NDArray, n0: NDArray, raw: Floats
) -> Floats:
    """Interpolate between grid points where their tails are close; else compute."""
    design, *sizes = distinct_designs(n1, n0)
    ties, raw = untied(*sizes), statistic.as_untied(raw)
    steps = statistic.grid_step(*sizes)
    if not steps.any():
        return _tails(statistic, ties, design, raw)
    step = steps[design]
    has_grid = step > 0
    nodes = np.floor(raw / np.where(has_grid, step, np.inf))
    low = np.where(has_grid, nodes * step, raw)
    high = np.where(has_grid, (nodes + 1) * step, raw)
    both = _tails(statistic, ties, np.tile(design, 2), np.append(low, high))
    before, after = both.reshape(2, -1)
    pvalue = before + (raw - low) / np.where(has_grid, step, 1) * (after - before)
    if (steep := after < 0.9 * before).any():
        pvalue[steep] = _tails(statistic, ties, design[steep], raw[steep])
    return pvalue


def _tails(
    statistic: RankStatistic, ties: Ties, rows: NDArray[np.intp], thresholds: Floats
) -> Floats:
    """Compute each distinct tail once."""
    level, levels = pd.factorize(thresholds)
    if len(ties.ends) > 1:
        keys, query = np.unique(rows * len(levels) + level, return_inverse=True)
        design, level = np.divmod(keys, len(levels))
        return statistic.tails(ties, design, levels[level])[query]
    known = _remembered(statistic, int(ties.n_cases[0]), int(ties.n_controls[0]))
    tails = np.array([known.get(threshold, np.nan) for threshold in levels.tolist()])
    (new,) = np.isnan(tails).nonzero()
    if new.size:
        tails[new] = statistic.tails(ties, np.zeros_like(new), levels[new])
        if len(known) + len(new) <= _MOST_REMEMBERED:
            known.update(zip(levels[new].tolist(), tails[new].tolist(), strict=True))
    return tails[level]


@lru_cache(maxsize=32)
def _remembered(statistic: RankStatistic, n1: int, n0: int) -> dict[float, float]:
    """Return the tails found so far; folds and simulations ask for them again."""
    return {}
