"""The tail of a sum of rank scores, which are given as in `_score_sums`."""

import numpy as np
from numpy.typing import NDArray

from ..._jit import kernel
from ..._typing import Floats
from .._ranking import EXACT_UP_TO, Ties, block_end, pattern_keys
from ._conditioning import sum_tail
from ._enumeration import enumerated_tails, lattice_tails
from ._hypergeometric import Table, log_factorials
from ._pieces import power_sums
from ._saddlepoint import edgeworth_tail, is_nearly_normal, lumpiness, standard_moments
from ._score_sums import mean_score

_ROUNDING = 1e-12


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
        mean = mean_score(cumulative, start, stop, lattice)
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
