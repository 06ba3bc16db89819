"""Rank tests whose labels are permuted within strata only.

The statistic is a weighted sum over strata. For its p-value each term is rounded to
an eighth of a typical stratum's SD, more coarsely far out, and the terms'
distributions are convolved: a permutation test of the rounded sum.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel
from ._rank_statistics import RankStatistic
from ._ranking import Ranking, Ties, group_by_key, pattern_keys
from ._sorting import SortedBlock
from ._study import Study, dense_block

Array = NDArray[np.float64]
_LEVELS_PER_SD = 7.9  # not 8, so that no level borders on a value that occurs
_LEVELS = np.append(np.arange(-3.5, 4, 1 / _LEVELS_PER_SD), 4 * 1.1 ** np.arange(25))


def stratified_tests(
    study: Study, statistics: Sequence[RankStatistic], values: Array, strata: NDArray
) -> Array:
    """Return raw values and p-values, with the axes (2, statistic, sign, feature)."""
    blocks, sizes = [], []
    for stratum in np.intersect1d(strata[: study.n_cases], strata[study.n_cases :]):
        samples = np.flatnonzero(strata == stratum)
        split = int(np.searchsorted(samples, study.n_cases))
        own = values.take(samples, axis=1)
        counts = _count_values(own, split)
        rows = np.flatnonzero(counts.all(axis=0))
        sizes.append((split, len(samples) - split))
        if rows.size:
            blocks.append(
                (
                    rows,
                    SortedBlock(
                        dense_block(own[rows], split), counts.take(rows, axis=1)
                    ),
                )
            )
    tests = np.full((2, len(statistics), len(study.signs), len(values)), np.nan)
    if not blocks:
        return tests
    totals = _count_values(values, study.n_cases)
    for side, sign in enumerate(study.signs):
        rankings = [(rows, block.rank(sign)) for rows, block in blocks]
        for which, statistic in enumerate(statistics):
            value, pvalue = _combine(
                statistic.for_strata(), rankings, sizes, len(values)
            )
            tests[:, which, side] = value * statistic.unit(*totals), pvalue
    return tests


def _count_values(values: Array, split: int) -> NDArray[np.int64]:
    return np.add.reduceat(~np.isnan(values), [0, split], axis=1).T


def _weights(statistic: RankStatistic, n1: NDArray, n0: NDArray) -> tuple[Array, Array]:
    """Return a stratum's weight (van Elteren 1960), and that per raw unit."""
    weight = np.ones(np.shape(n1)) if statistic.is_additive else n1 * n0 / (n1 + n0 + 1)
    return weight, weight / statistic.unit(n1, n0)


def _combine(
    statistic: RankStatistic,
    rankings: list[tuple[NDArray, Ranking]],
    sizes: list[tuple[int, int]],
    n_features: int,
) -> tuple[Array, Array]:
    design = np.array(sizes).T
    spreads = _weights(statistic, *design)[1] * statistic.null_scale(*design)[1]
    step = float(np.sqrt(np.mean(spreads**2))) / _LEVELS_PER_SD
    value, total_weight = np.zeros((2, n_features))
    observed = np.zeros(n_features, np.int64)
    # Distribution 0, certainly no points, stands for a stratum that a feature lacks.
    points, chances = [np.zeros(1, np.int64)], [np.ones(1)]
    members = np.zeros((n_features, len(rankings)), np.int64)
    for stratum, (rows, ranking) in enumerate(rankings):
        ends, n_blocks, n1, n0 = ranking.ties
        raw = statistic.observe(ranking)
        weight, per_raw = _weights(statistic, n1, n0)
        value[rows] += per_raw * raw
        total_weight[rows] += weight
        for group in group_by_key(pattern_keys(*ranking.ties)):
            j, features = group[0], rows[group]
            pattern = ends[j, : n_blocks[j] + 1].tobytes()
            borders, levels, pmf = _distribution(statistic, pattern, n1[j], n0[j], step)
            observed[features] += levels[np.searchsorted(borders, raw[group], "right")]
            members[features, stratum] = len(points)
            points.append(levels[pmf > 0])
            chances.append(pmf[pmf > 0])
    starts = np.cumsum([0, *map(len, points)])
    pvalue = _convolved_tails(
        np.concatenate(points), np.concatenate(chances), starts, members, observed
    )
    is_informed = np.where(total_weight > 0, 1.0, np.nan)
    divisor = is_informed if statistic.is_additive else is_informed * total_weight
    return value / divisor, pvalue * is_informed


@lru_cache(maxsize=4096)
def _distribution(
    statistic: RankStatistic, pattern: bytes, n1: int, n0: int, step: float
) -> tuple[Array, NDArray[np.int64], Array]:
    """Return the raw values that divide the levels, their points and their chances."""
    ends = np.frombuffer(pattern, np.int32)[None].copy()
    ties = Ties(ends, np.array([ends.size - 1]), np.array([n1]), np.array([n0]))
    per_point = step / _weights(statistic, *ties[2:])[1]
    mean, sd = statistic.null_scale(*ties[2:])
    levels = np.unique(np.rint((mean + sd * _LEVELS) / per_point)).astype(np.int64)
    borders = (levels[1:] - 0.5) * per_point
    tails = statistic.tails(ties, np.zeros(len(borders), np.intp), borders)
    tails = np.minimum.accumulate(np.concatenate([[1], tails, [0]]))
    return borders, levels - levels[0], -np.diff(tails)


@kernel
def _convolved_tails(
    points: NDArray,
    chances: Array,
    starts: NDArray,
    members: NDArray,
    observed: NDArray,
) -> Array:
    """Return P(sum of a draw from each of ``members[j]`` >= ``observed[j]``)."""
    tails = np.empty(len(members))
    pmf = np.ones(1)
    lowest = 0
    for j in range(len(members)):
        changes = j == 0
        for stratum in range(members.shape[1]):
            changes |= members[j, stratum] != members[j - 1, stratum]
        if changes:
            pmf, lowest = np.ones(1), 0
            for member in members[j]:
                first, stop = starts[member], starts[member + 1]
                grown = np.zeros(len(pmf) + points[stop - 1] - points[first])
                for at in range(first, stop):
                    shifted, chance = grown[points[at] - points[first] :], chances[at]
                    for i in range(len(pmf)):
                        shifted[i] += chance * pmf[i]
                pmf, lowest = grown, lowest + points[first]
            for i in range(len(pmf) - 2, -1, -1):
                pmf[i] += pmf[i + 1]
        at = max(0, observed[j] - lowest)
        tails[j] = pmf[at] if at < len(pmf) else 0.0
    return tails
