"""Rank tests whose labels are permuted within strata only.

The statistic is a weighted sum over strata. Its p-value comes from convolving their
distributions or, for a smooth sum of scores, from a saddlepoint.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel
from .._typing import Floats
from ._block import dense_block
from ._null._stratified_saddlepoint import StratifiedScores, block_scores
from ._rank_statistics import AUC, KolmogorovSmirnov, RankStatistic, ScoreSum
from ._ranking import EXACT_UP_TO
from ._sorting import SortedBlock
from ._stratum_sums import Layer, Rows, own_tails, stratum_weights, untied_tails
from ._study import Study


def stratified_tests(
    study: Study, statistics: Sequence[RankStatistic], values: Floats, strata: NDArray
) -> Floats:
    """Return raw values and p-values, with the axes (2, statistic, sign, feature)."""
    tests = np.full((2, len(statistics), len(study.signs), len(values)), np.nan)
    blocks = list(_sorted_strata(values, strata, study.n_cases))
    if not blocks:
        return tests
    totals = np.array([[study.n_cases], [study.n_controls]])
    if (is_missing := np.isnan(values)).any():
        totals = totals - np.add.reduceat(is_missing, [0, study.n_cases], axis=1).T
    for side, sign in enumerate(study.signs):
        layers = [Layer(block.rank(sign), *sizes) for block, *sizes in blocks]
        for which, statistic in enumerate(s.for_strata() for s in statistics):
            value, observed = _weighted_sums(statistic, layers)
            pvalue = _tails(statistic, layers, observed)
            pvalue[np.isnan(value)] = np.nan
            tests[:, which, side] = value * statistic.unit(*totals), pvalue
    return tests


def _sorted_strata(
    values: Floats, strata: NDArray, split: int
) -> Iterator[tuple[SortedBlock, NDArray, NDArray]]:
    """Sort strata of like size together, each feature's part of each being a row."""
    cells = 2 * strata + (np.arange(len(strata)) >= split)
    sizes = np.bincount(cells, minlength=2 * strata.max() + 2)
    order, starts = cells.argsort(kind="stable"), sizes.cumsum() - sizes
    sizes, starts = sizes.reshape(-1, 2), starts.reshape(-1, 2)
    mixed = np.flatnonzero(sizes.all(axis=1))
    n = sizes[mixed].sum(axis=1)
    halvings = np.log2(n.max(initial=1) / n).astype(np.int64) * 2 // 3
    for layer in np.unique(halvings):
        own = mixed[halvings == layer]
        n1, n0 = np.ascontiguousarray(sizes[own].T)
        rows = np.empty((len(values) * len(own), n1.max() + n0.max()))
        counts, n_columns = np.empty((2, len(rows)), np.int64), int(n1.max())
        _lay_out(values, order, starts[own], sizes[own], n_columns, rows, counts)
        yield SortedBlock(dense_block(rows, n_columns), counts), n1, n0


@kernel
def _lay_out(
    values: Floats,
    order: NDArray,
    starts: NDArray,
    sizes: NDArray,
    split: int,
    rows: Floats,
    counts: NDArray,
) -> None:
    """Fill `rows`, padding each group with NaN, and count the values in each."""
    for j in range(len(values)):
        for s in range(len(starts)):
            row = j * len(starts) + s
            for group in range(2):
                first, start, count = split * group, starts[s, group], 0
                for i in range(sizes[s, group]):
                    value = values[j, np.uint64(order[np.uint64(start + i)])]
                    rows[row, np.uint64(first + i)] = value
                    count += value == value
                counts[group, row] = count
                for i in range(
                    first + sizes[s, group], rows.shape[1] if group else split
                ):
                    rows[row, np.uint64(i)] = np.nan


def _weighted_sums(
    statistic: RankStatistic, layers: list[Layer]
) -> tuple[Floats, Floats]:
    """Return the statistic, and the weighted sum over the strata that can vary."""
    value = total_weight = observed = np.zeros(())
    for layer in layers:
        weight, per_raw = stratum_weights(statistic, *layer.ranking.ties[2:])
        terms = np.where(weight > 0, per_raw * statistic.observe(layer.ranking), 0)
        value = value + layer.total(terms)
        total_weight = total_weight + layer.total(weight)
        observed = observed + layer.total(terms * layer.varies)
    total_weight[total_weight == 0] = np.nan
    scale = np.sign(total_weight) if statistic.is_additive else total_weight
    return value / scale, observed


def _tails(statistic: RankStatistic, layers: list[Layer], observed: Floats) -> Floats:
    """Plain features share one null distribution; the others try cheaper ways first."""
    n_full = sum(int((layer.n_cases + layer.n_controls).sum()) for layer in layers)
    n_varying = n_blocks = lag = np.zeros(())
    for layer in layers:
        ties = layer.ranking.ties
        n = ties.n_cases + ties.n_controls
        n_varying = n_varying + layer.total(n * layer.varies)
        n_blocks = n_blocks + layer.total(ties.n_blocks)
        if isinstance(statistic, KolmogorovSmirnov):
            longest = n - ties.n_blocks + 1
            lag = lag + layer.total(longest * (np.sqrt(longest) - 1) / np.maximum(n, 1))
    is_plain, is_small = n_blocks == n_full, n_varying <= EXACT_UP_TO
    if isinstance(statistic, KolmogorovSmirnov):
        # A tie of t lowers the lead by up to sqrt(t) - 1 cases, if the largest falls
        # in it. Within this bound the untied tail is under 5% too large at 1e-8.
        is_slight = lag <= 0.004 * math.sqrt(n_full)
        is_plain |= is_slight & (n_varying == n_full) & ~is_small
    pvalue = np.where(n_varying > 0, np.nan, 1.0)
    if is_plain.any():
        exact = n_full <= EXACT_UP_TO
        pvalue[is_plain] = untied_tails(statistic, layers, observed[is_plain], exact)
    at = np.flatnonzero(np.isnan(pvalue) & ~is_small)
    if isinstance(statistic, AUC | ScoreSum) and at.size:
        pvalue[at] = _smooth_tails(statistic, layers, at)
    for exact in True, False:
        if (at := np.flatnonzero(np.isnan(pvalue) & (is_small == exact))).size:
            pvalue[at] = own_tails(statistic, layers, at, observed[at], exact)
    return pvalue


def _smooth_tails(
    statistic: AUC | ScoreSum, layers: list[Layer], features: Rows
) -> Floats:
    n_strata = sum(len(layer.n_cases) for layer in layers)
    n_samples = sum(int((layer.n_cases + layer.n_controls).sum()) for layer in layers)
    if n_samples < 4 * n_strata + 12:  # too few free counts for any feature
        return np.full(len(features), np.nan)
    scores = StratifiedScores(len(features), n_samples, n_strata)
    for layer in layers:
        ties, cases, _ = layer.ranking
        rows = layer.rows_of(features)
        rows[~layer.varies[rows]] = -1
        per_raw = stratum_weights(statistic, *ties[2:])[1]
        own = block_scores(*ties[:2], *statistic._scores(ties))
        scores.add(rows, *ties[:2], cases, per_raw, own)
    return scores.tails()
