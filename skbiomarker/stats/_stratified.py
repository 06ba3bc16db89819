"""Rank tests whose labels are permuted within strata only.

The statistic is a weighted sum over strata. Its p-value comes from convolving their
distributions or, for a smooth sum of scores, from a saddlepoint.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel
from .._typing import Floats
from ._block import dense_block
from ._rank_statistics import RankStatistic
from ._sorting import SortedBlock
from ._stratified_tails import stratified_tails
from ._stratum_sums import Layer, stratum_weights
from ._study import Study


def stratified_tests(
    study: Study,
    statistics: Sequence[RankStatistic],
    values: Floats,
    strata: NDArray,
    counts: NDArray,
) -> Floats:
    """Return raw values and p-values, with the axes (2, statistic, sign, feature)."""
    tests = np.full((2, len(statistics), len(study.signs), len(values)), np.nan)
    blocks = list(_sorted_strata(values, strata, study.n_cases))
    if not blocks:
        return tests
    for side, sign in enumerate(study.signs):
        layers = [Layer(block.rank(sign), *sizes) for block, *sizes in blocks]
        for which, statistic in enumerate(s.for_strata() for s in statistics):
            raw = [statistic.observe(layer.ranking) for layer in layers]
            value, observed = _weighted_sums(statistic, layers, raw)
            tests[0, which, side] = value * statistic.unit(*counts)
            if statistic.has_pvalue:
                pvalue = stratified_tails(statistic, layers, raw, observed)
                tests[1, which, side] = np.where(np.isnan(value), np.nan, pvalue)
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
    statistic: RankStatistic, layers: list[Layer], raw: list[Floats]
) -> tuple[Floats, Floats]:
    """Return the statistic, and the weighted sum over the strata that can vary."""
    value = total_weight = observed = np.zeros(())
    for layer, values in zip(layers, raw, strict=True):
        weight, per_raw = stratum_weights(statistic, *layer.ranking.ties[2:])
        terms = np.where(weight > 0, per_raw * values, 0)
        value = value + layer.total(terms)
        total_weight = total_weight + layer.total(weight)
        observed = observed + layer.total(terms * layer.varies)
    total_weight[total_weight == 0] = np.nan
    scale = np.sign(total_weight) if statistic.is_additive else total_weight
    return value / scale, observed
