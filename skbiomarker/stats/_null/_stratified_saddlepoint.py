"""The tail of a sum of rank scores over strata, where it is smooth.

This is Skovgaard's (1987) double saddlepoint with one constraint per stratum. It
spares a feature with ties the null distribution of each of its strata.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._jit import kernel
from ..._typing import Floats
from ._pieces import power_sums
from ._saddlepoint import (
    alignment,
    edgeworth_tail,
    is_nearly_normal,
    normal_tail,
    standard_moments,
)

_LUMPS = 0.08  # the largest relative error accepted from clustered sums


class StratifiedScores:
    """The blocks of every stratum, side by side; one row per feature."""

    def __init__(self, n_features: int, n_samples: int, n_strata: int) -> None:
        self._blocks = np.empty((2, n_features, n_samples))  # centred score, size
        self._strata = np.zeros((n_features, n_strata + 1, 3), np.int64)  # end, n1, n
        self._n_strata = np.zeros(n_features, np.int64)
        self._totals = np.zeros(n_features)

    def add(self, *strata: Any) -> None:
        """Add strata to every feature; see `_add` for what describes them."""
        _add(self._blocks, self._strata, self._n_strata, self._totals, *strata)

    def tails(self) -> Floats:
        """Return P(sum >= the observed one), or NaN if it cannot be trusted."""
        return _tails(self._blocks, self._strata, self._n_strata, self._totals)


@kernel
def _add(
    blocks: NDArray,
    strata: NDArray,
    n_strata: NDArray,
    totals: Floats,
    rows: NDArray,
    ends: NDArray,
    n_blocks: NDArray,
    cases: NDArray,
    factors: Floats,
    scores: Floats,
) -> None:
    """Feature j gets the rows ``rows[j]`` of the later arguments, except for -1."""
    for j in range(len(rows)):
        for i in rows[j]:
            if i < 0:
                continue
            count, first = n_blocks[i], strata[j, n_strata[j], 0]
            score, size = blocks[0, j, first:], blocks[1, j, first:]
            mean, total, n = 0.0, 0.0, ends[i, count]
            for b in range(count):
                size[b] = ends[i, b + 1] - ends[i, b]
                mean += scores[i, b] * size[b]
            mean /= n
            for b in range(count):
                score[b] = factors[i] * (scores[i, b] - mean)
                total += score[b] * (cases[i, b + 1] - cases[i, b])
            totals[j] += total
            n_strata[j] += 1
            own = strata[j, n_strata[j]]
            own[0], own[1], own[2] = first + count, cases[i, count], n


@kernel
def _tails(
    blocks: NDArray, strata: NDArray, n_strata: NDArray, totals: Floats
) -> Floats:
    tails, weight = np.empty(len(totals)), np.empty(blocks.shape[2])
    for j in range(len(totals)):
        own = strata[j, : n_strata[j] + 1]
        tails[j] = _body(blocks[0, j], blocks[1, j], own, totals[j], weight)
        if math.isnan(tails[j]):
            tails[j] = _tail(blocks[0, j], blocks[1, j], own, totals[j], weight)
    return tails


@kernel
def _body(
    score: Floats, size: Floats, strata: NDArray, total: float, weight: Floats
) -> float:
    """Use a series, which serves nine features in ten at a fraction of the cost."""
    variance = third = fourth = freedom = 0.0
    for s in range(1, len(strata)):
        start, stop, k, n = strata[s - 1, 0], strata[s, 0], strata[s, 1], strata[s, 2]
        sums = power_sums(score[start:stop], size[start:stop])
        sd, skewness, kurtosis = standard_moments(n, k, sums[2], sums[3], sums[4])
        if sd > 0:
            variance += sd**2
            third += skewness * sd**3
            fourth += kurtosis * sd**4
        for b in range(start, stop):
            weight[b] = size[b] * (k * (n - k) / n**2)
        freedom += k * (n - k) / n
    sd = math.sqrt(variance)
    z, skewness, kurtosis = total / sd, third / sd**3, fourth / sd**4
    if not (
        z < 1.3 and freedom >= 2 + len(strata) and is_nearly_normal(skewness, kurtosis)
    ):
        return np.nan
    lumps = _lumps(score, weight, strata, freedom, sd, max(0.3, z + 0.8) / sd)
    tail = edgeworth_tail(z, skewness, kurtosis) * (1 + lumps)
    return min(tail, 1.0) if lumps < _LUMPS else np.nan


@kernel
def _tail(
    score: Floats, size: Floats, strata: NDArray, total: float, weight: Floats
) -> float:
    """Find by Newton's method the log odds ``level[s] + tilt * score`` of a case."""
    count = len(strata) - 1
    level, lag, centre = np.empty(count), np.empty(count), np.empty(count)
    null_gain = tilt = 0.0
    for s in range(count):
        k, n = strata[s + 1, 1], strata[s + 1, 2]
        level[s] = math.log(k / (n - k))
        null_gain += k * level[s] + n * math.log1p(-k / n)
    for step in range(12):
        gain, shortfall = total * tilt - null_gain, total
        variance = fourths = freedom = decrement = log_ratio = 0.0
        for s in range(count):
            k, n = strata[s + 1, 1], strata[s + 1, 2]
            drawn = w0 = w1 = w2 = 0.0
            gain += k * level[s]
            for b in range(strata[s, 0], strata[s + 1, 0]):
                odds = math.exp(level[s] + tilt * score[b])
                gain -= size[b] * math.log1p(odds)
                expected = size[b] * odds / (1 + odds)
                weight[b] = expected / (1 + odds)
                drawn += expected
                shortfall -= expected * score[b]
                w0 += weight[b]
                w1 += weight[b] * score[b]
                w2 += weight[b] * score[b] ** 2
            lag[s], centre[s] = (k - drawn) / w0, w1 / w0
            for b in range(strata[s, 0], strata[s + 1, 0]):
                fourths += weight[b] * (score[b] - centre[s]) ** 4
            shortfall -= w1 * lag[s]
            variance += w2 - w1 * centre[s]
            decrement += w0 * lag[s] ** 2
            freedom += w0
            log_ratio += math.log(w0 * n / (k * (n - k)))
        # Each constraint costs accuracy, unless enough counts are free to vary.
        if not (freedom >= 3 + count and fourths < variance**2):
            return np.nan
        if step == 0 and total**2 < 0.0025 * variance:  # the formula's pole
            total = -0.06 * math.sqrt(variance)
            shortfall = total
        decrement += shortfall**2 / variance
        if decrement < 1e-7 * gain**2 / (1 + gain**2):
            if gain > 4 and freedom < 3 + 2.5 * count:  # and costs more far out
                return np.nan
            root = math.copysign(math.sqrt(2 * gain + decrement), tilt)
            wald = (tilt + shortfall / variance) * math.sqrt(variance)
            tail = normal_tail(root + (math.log(wald / root) + log_ratio / 2) / root)
            sd = math.sqrt(variance)
            hazard = max(0.3, wald + 0.8) / sd
            lumps = _lumps(score, weight, strata, freedom, sd, hazard)
            # The constraints make far tails a few percent too small.
            tail *= 1 + 0.012 * gain * (tilt > 0) * count / freedom
            return tail * (1 + lumps) if lumps < _LUMPS else np.nan
        tilt += shortfall / variance
        for s in range(count):
            level[s] += lag[s] - centre[s] * shortfall / variance
    return np.nan


@kernel
def _lumps(
    score: Floats,
    weight: Floats,
    strata: NDArray,
    freedom: float,
    sd: float,
    hazard: float,
) -> float:
    """Do as `lumpiness` does, with the strata's characteristic functions multiplied."""
    unit = 1 / (2 * math.pi * sd)
    frequency, lowest, error = 1.5 * unit, 1.0, 0.0
    while frequency < hazard / _LUMPS and error < _LUMPS:
        decay = freedom
        for s in range(len(strata) - 1):
            start, stop = strata[s, 0], strata[s + 1, 0]
            decay -= alignment(score[start:stop], weight[start:stop], frequency)
        decay = max(decay, 0.0)
        lowest = min(lowest, math.exp(-decay))
        error = max(error, (math.exp(-decay) - lowest) * hazard / (2 * frequency))
        harmless = math.log(2 * hazard / (_LUMPS * frequency))
        frequency += unit * max(0.7, math.sqrt(2 * decay) - math.sqrt(2 * harmless))
    return error
