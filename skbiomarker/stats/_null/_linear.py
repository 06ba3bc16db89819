"""The sum of the cases' rank scores; tied samples share their mean score.

``cumulative[offsets[j] + t]`` is the total score of feature j's first t ranks. Unless
`lattice` is 0, the shared scores are rounded to its multiples.
"""

import numpy as np
from numpy.typing import NDArray

from ..._jit import kernel, summing_kernel
from ..._typing import Floats
from .._ranking import EXACT_UP_TO, Ties, block_end, pattern_keys
from ._conditioning import power_sums, sum_tail
from ._enumeration import enumerated_tails, lattice_tails
from ._hypergeometric import Table, log_factorials
from ._saddlepoint import edgeworth_tail, is_nearly_normal, lumpiness, standard_moments

_ROUNDING = 1e-12


@kernel
def _mean_score(cumulative: Floats, start: int, stop: int, lattice: float) -> float:
    mean = cumulative[np.uint64(stop)] - cumulative[np.uint64(start)]
    if stop - start > 1:
        mean /= stop - start
    return np.rint(mean * (1 / lattice)) * lattice if lattice else mean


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
            score = _mean_score(cumulative, start, stop, lattice)
            total += score * (cases[j, b + 1] - cases[j, b])
        observed[j] = total
    return observed


@kernel
def outranked_pairs(ends: NDArray, n_blocks: NDArray, cases: NDArray) -> Floats:
    """Return the Mann-Whitney U of each feature, in integer arithmetic."""
    observed = np.empty(len(ends))
    for j in range(len(ends)):
        doubled = 0
        for b in range(n_blocks[j]):
            doubled += (ends[j, b + 1] - ends[j, b]) * (cases[j, b + 1] + cases[j, b])
        observed[j] = (doubled - cases[j, n_blocks[j]] ** 2) / 2
    return observed


@kernel
def variance_lost_to_ties(
    ends: NDArray,
    n_blocks: NDArray,
    sizes: NDArray,
    rows: NDArray,
    cumulative: Floats,
    offsets: NDArray,
) -> Floats:
    """Return the share of variance that ties take, from scores or ranks if more."""
    shares = np.empty(len(rows))
    measured, squares, one = np.int64(-1), 0.0, np.uint64(1)
    for at, j in enumerate(rows):
        n, own = sizes[j], cumulative[offsets[j] :]
        if measured != offsets[j] << 32 | n:
            measured, squares = offsets[j] << 32 | n, 0.0
            for i in range(n):
                squares += (own[i + 1] - own[i] - own[n] / n) ** 2
        of_scores = of_ranks = 0.0
        for b in range(n_blocks[j]):
            start, stop = np.uint64(ends[j, b]), np.uint64(ends[j, b + 1])
            size = float(ends[j, b + 1] - ends[j, b])
            if size > 1:
                drop = own[start + one] - own[start] - own[stop] + own[stop - one]
                of_scores += drop * drop * size * (size + 1) / (size - 1)
                of_ranks += size * (size * size - 1)
        shares[at] = max(of_scores / (12 * squares), of_ranks / float(n) ** 3)
    return shares


@kernel
def _distinct_scores(
    ends: NDArray,
    n_blocks: int,
    n: int,
    cumulative: Floats,
    lattice: float,
    score: Floats,
    size: Floats,
) -> int:
    """Fill `score` and `size`, joining blocks of equal score; return their number."""
    start = distinct = 0
    previous = np.inf
    for b in range(1, n_blocks + n - ends[n_blocks] + 1):
        stop = block_end(ends, n_blocks, b)
        mean = _mean_score(cumulative, start, stop, lattice)
        if mean < previous - _ROUNDING:
            score[distinct], size[distinct], previous = mean, stop - start, mean
            distinct += 1
        else:
            size[distinct - 1] += stop - start
        start = stop
    return distinct


def linear_tails(
    ties: Ties,
    rows: NDArray,
    thresholds: Floats,
    cumulative: Floats,
    offsets: NDArray,
    lattice: float,
    exact_up_to: int = EXACT_UP_TO,
) -> Floats:
    """Enumerate small features, a tie pattern at a time; approximate the others."""
    sizes = ties.n_cases + ties.n_controls
    is_small = sizes[rows] <= exact_up_to
    tails = np.empty(len(rows))
    if not is_small.all():
        large, table = ~is_small, log_factorials(sizes.max())
        tails[large] = _approximate_tails(
            *ties, rows[large], thresholds[large], cumulative, offsets, lattice, table
        )
    if is_small.any():
        (small,) = is_small.nonzero()
        keys = pattern_keys(*ties)[rows[small]]
        small, keys = small[order := keys.argsort()], keys[order]
        tails[small] = _exact_tails(
            *ties, rows[small], keys, thresholds[small], cumulative, offsets, lattice
        )
    return tails


@kernel
def _exact_tails(
    ends: NDArray,
    n_blocks: NDArray,
    n_cases: NDArray,
    n_controls: NDArray,
    rows: NDArray,
    keys: NDArray,
    thresholds: Floats,
    cumulative: Floats,
    offsets: NDArray,
    lattice: float,
) -> Floats:
    """Enumerate once for each run of equal `keys`."""
    tails, start = np.empty(len(rows)), 0
    score, size = np.empty(EXACT_UP_TO), np.empty(EXACT_UP_TO)
    for stop in range(1, len(rows) + 1):
        if stop < len(rows) and keys[stop] == keys[start]:
            continue
        j = rows[start]
        n, own = n_cases[j] + n_controls[j], cumulative[offsets[j] :]
        items, lowered = np.empty(n), np.empty(stop - start)
        filled, rounding = 0, _ROUNDING
        for b in range(
            _distinct_scores(ends[j], n_blocks[j], n, own, lattice, score, size)
        ):
            for _ in range(int(size[b])):
                items[filled], filled = score[b], filled + 1
                rounding += _ROUNDING * abs(score[b])
        for i in range(start, stop):
            lowered[i - start] = thresholds[i] - rounding
        if lattice:
            found = lattice_tails(items, n_cases[j], lowered, lattice)
        else:
            found = enumerated_tails(items, n_cases[j], lowered)
        for i in range(start, stop):
            tails[i] = found[i - start]
        start = stop
    return tails


@kernel
def _approximate_tails(
    ends: NDArray,
    n_blocks: NDArray,
    n_cases: NDArray,
    n_controls: NDArray,
    rows: NDArray,
    thresholds: Floats,
    cumulative: Floats,
    offsets: NDArray,
    lattice: float,
    log_factorial: Table,
) -> Floats:
    tails = np.empty(len(rows))
    score, size = np.empty(len(log_factorial)), np.empty(len(log_factorial))
    count, prepared = 0, -1
    body = mean = sd = skewness = kurtosis = 0.0
    for i, j in enumerate(rows):
        n = n_cases[j] + n_controls[j]
        if j != prepared:
            own, prepared = cumulative[offsets[j] :], j
            count = _distinct_scores(ends[j], n_blocks[j], n, own, lattice, score, size)
            body = -np.inf
            if n_blocks[j] == lattice == 0:
                series = _series(score[:count], size[:count], n_cases[j])
                body, mean, sd, skewness, kurtosis = series
        z = (thresholds[i] - mean) / sd
        if z < body:  # nine features in ten, at a tenth of the cost
            tails[i] = max(0.0, edgeworth_tail(z, skewness, kurtosis))
            continue
        rounding = _ROUNDING * (1 + n * max(score[0], -score[count - 1]))
        tails[i] = sum_tail(
            score[:count],
            size[:count],
            n_cases[j],
            thresholds[i] - (min(rounding, lattice / 4) if lattice else rounding),
            lattice,
            log_factorial,
        )
    return tails


@kernel
def _series(
    score: Floats, size: Floats, k: int
) -> tuple[float, float, float, float, float]:
    """Return the z up to which `edgeworth_tail` serves untied ranks; and moments."""
    n, mean, squares, cubes, fourths = power_sums(score, size)
    sd, skewness, kurtosis = standard_moments(n, k, squares, cubes, fourths)
    body, fewer, share = -np.inf, min(k, n - k), k * (n - k) / n**2
    if fewer >= 5 and is_nearly_normal(skewness, kurtosis):
        body = 1.5
    elif fewer >= 15 and is_nearly_normal(skewness / 2, kurtosis / 2):
        body = 1.0
    weight = np.empty(len(size))
    for b in range(len(size)):
        weight[b] = share * size[b]
    if body > 0 and lumpiness(score, weight, share * n, sd, 2 / sd, 0.0, 0.05) >= 0.05:
        body = -np.inf
    return body, k * mean, sd, skewness, kurtosis
