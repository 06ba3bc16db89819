"""The sum of the cases' rank scores; tied samples share their mean score.

``cumulative[offsets[j] + t]`` is the total score of feature j's first t ranks. Unless
`lattice` is 0, the shared scores are rounded to its multiples.
"""

import numpy as np
from numpy.typing import NDArray

from ..._jit import kernel, summing_kernel
from ..._typing import Floats


@kernel
def mean_score(cumulative: Floats, start: int, stop: int, lattice: float) -> float:
    mean = cumulative[np.uint64(stop)] - cumulative[np.uint64(start)]
    if stop - start > 1:
        mean /= stop - start
    return np.rint(mean * (1 / lattice)) * lattice if lattice else mean


@kernel
def block_scores(
    ends: NDArray,
    n_blocks: NDArray,
    cumulative: Floats,
    offsets: NDArray,
    lattice: float,
) -> Floats:
    """Return the score that the samples of each block share, padded with zeros."""
    scores = np.zeros((len(ends), ends.shape[1] - 1))
    for i in range(len(ends)):
        for b in range(n_blocks[i]):
            start, stop = offsets[i] + ends[i, b], offsets[i] + ends[i, b + 1]
            scores[i, b] = mean_score(cumulative, start, stop, lattice)
    return scores


@summing_kernel
def _untied_sum(cases: NDArray, cumulative: Floats, n: int) -> float:
    total = 0.0
    for i in range(n):
        total += (cumulative[i + 1] - cumulative[i]) * np.int32(cases[i + 1] - cases[i])
    return total


@kernel
def score_sums(
    ends: NDArray,
    n_blocks: NDArray,
    cases: NDArray,
    cumulative: Floats,
    offsets: NDArray,
    lattice: float,
) -> Floats:
    """Return the observed statistic of each feature."""
    observed = np.empty(len(ends))
    for j in range(len(ends)):
        total, offset = 0.0, offsets[j]
        if ends[j, n_blocks[j]] == n_blocks[j] and not lattice:
            observed[j] = _untied_sum(cases[j], cumulative[offset:], n_blocks[j])
            continue
        for b in range(n_blocks[j]):
            start, stop = offset + ends[j, b], offset + ends[j, b + 1]
            score = mean_score(cumulative, start, stop, lattice)
            total += score * (cases[j, b + 1] - cases[j, b])
        observed[j] = total
    return observed


@summing_kernel
def outranked_pairs(ends: NDArray, n_blocks: NDArray, cases: NDArray) -> Floats:
    """Return the Mann-Whitney U of each feature."""
    observed = np.empty(len(ends))
    for j in range(len(ends)):
        doubled = 0.0
        for b in range(n_blocks[j]):
            size = np.int32(ends[j, b + 1] - ends[j, b])
            doubled += float(size) * np.int32(cases[j, b + 1] + cases[j, b])
        observed[j] = (doubled - float(cases[j, n_blocks[j]]) ** 2) / 2
    return observed


@summing_kernel
def rank_variance_lost(ends: NDArray, n_blocks: NDArray, rows: NDArray) -> Floats:
    """Return the share of the ranks' variance that ties take."""
    shares = np.empty(len(rows))
    for at, j in enumerate(rows):
        lost, row = 0.0, ends[j]
        for b in range(n_blocks[j]):
            size = float(np.int32(row[b + 1] - row[b]))
            lost += size * (size * size - 1)
        shares[at] = lost / float(row[n_blocks[j]]) ** 3
    return shares


@kernel
def score_variance_lost(
    ends: NDArray,
    n_blocks: NDArray,
    rows: NDArray,
    cumulative: Floats,
    offsets: NDArray,
) -> Floats:
    """Return the share of the scores' variance that ties take."""
    shares = np.empty(len(rows))
    measured, squares, one = np.int64(-1), 0.0, np.uint64(1)
    for at, j in enumerate(rows):
        n, own, lost = ends[j, n_blocks[j]], cumulative[offsets[j] :], 0.0
        if measured != offsets[j]:
            measured, squares = offsets[j], 0.0
            for i in range(n):
                squares += (own[i + 1] - own[i] - own[n] / n) ** 2
        for b in range(n_blocks[j]):
            start, stop = np.uint64(ends[j, b]), np.uint64(ends[j, b + 1])
            size = float(ends[j, b + 1] - ends[j, b])
            if size > 1:
                drop = own[start + one] - own[start] - own[stop] + own[stop - one]
                lost += drop * drop * size * (size + 1) / (size - 1)
        shares[at] = lost / (12 * squares)
    return shares
