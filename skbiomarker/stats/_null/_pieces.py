"""The tail of a sum of k scores in one step: exact, or smooth if that will do."""

import math
from typing import NamedTuple

import numpy as np

from ..._jit import kernel, summing_kernel
from ..._typing import Floats
from ._hypergeometric import Table, at_least, log_choose
from ._saddlepoint import (
    edgeworth_tail,
    is_nearly_normal,
    lumpiness,
    saddlepoint_tail,
    standard_moments,
)

_TOLERANCE = 0.04  # relative error of each smooth piece
BEYOND_INTEREST = 1e-14


class Urn(NamedTuple):
    """The samples left: their lattice, and the central sums of their scores' powers."""

    n: int
    span: float
    is_even: bool  # untied, and evenly spaced
    mean: float
    squares: float
    cubes: float
    fourths: float


@kernel
def exact_piece(
    score: Floats, size: Floats, n: int, k: int, threshold: float, log_factorial: Table
) -> float:
    """Return the tail if it has a closed form, else NaN."""
    last = len(score) - 1
    if not k * score[last] < threshold <= k * score[0]:
        return 1.0 if threshold <= k * score[last] else 0.0
    smallest = largest = 0.0
    b, needed = last, float(k)
    while needed > size[b]:
        smallest += size[b] * score[b]
        needed -= size[b]
        b -= 1
    smallest += needed * score[b]
    b, needed = 0, float(k)
    while needed > size[b]:
        largest += size[b] * score[b]
        needed -= size[b]
        b += 1
    largest += needed * score[b]
    if threshold <= smallest or threshold > largest:
        return 1.0 if threshold <= smallest else 0.0
    if last == 1:
        hits = math.ceil((threshold - k * score[1]) / (score[0] - score[1]))
        return at_least(hits, k, int(size[0]), n, log_factorial)
    if k == 1 or k == n - 1:
        ways = 0.0
        for b in range(last + 1):
            total = score[b] if k == 1 else largest + score[last] - score[b]
            ways += size[b] * (total >= threshold)
        return ways / n
    least_loss = score[b] - score[b + 1] if b < last else np.inf
    if b and needed < size[b]:
        least_loss = min(least_loss, score[b - 1] - score[b])
    if threshold > largest - least_loss:  # only the largest sum reaches it
        ways = log_choose(int(size[b]), int(needed), log_factorial)
        return math.exp(ways - log_choose(n, k, log_factorial))
    return np.nan


@summing_kernel
def power_sums(
    score: Floats, weight: Floats
) -> tuple[float, float, float, float, float]:
    """Return the total weight, the mean, and the central sums of powers 2 to 4."""
    total = mean = squares = cubes = fourths = 0.0
    for b in range(len(score)):
        total += weight[b]
        mean += weight[b] * score[b]
    mean /= total
    for b in range(len(score)):
        deviation = score[b] - mean
        term = weight[b] * deviation * deviation
        squares += term
        cubes += term * deviation
        fourths += term * deviation * deviation
    return total, mean, squares, cubes, fourths


@kernel
def measure_urn(score: Floats, size: Floats, lattice: float, centred: Floats) -> Urn:
    span, unevenness = 0.0, 0
    for b in range(1, len(score)):
        unevenness += (score[b - 1] - score[b] != score[0] - score[1]) | (size[b] != 1)
    is_ladder = unevenness == 0 and size[0] == 1
    if lattice:
        steps = 0
        for b in range(1, min(2, len(score)) if is_ladder else len(score)):
            gap = round((score[b - 1] - score[b]) / lattice)
            steps = steps if gap == steps else math.gcd(steps, gap)
            if steps == 1:
                break
        span = steps * lattice
    n, mean, squares, cubes, fourths = power_sums(score, size)
    for b in range(len(score)):
        centred[b] = score[b] - mean
    return Urn(int(n), span, is_ladder and span > 0, mean, squares, cubes, fourths)


@kernel
def smooth_piece(
    score: Floats,
    size: Floats,
    urn: Urn,
    k: int,
    threshold: float,
    slack: float,
    centred: Floats,
    weight: Floats,
) -> tuple[float, int]:
    """Return an estimate of the tail, and the block to condition on or -1."""
    n, span, is_even, mean, squares, cubes, fourths = urn
    if span:
        steps = math.floor((k * score[0] - threshold) / span)
        threshold = k * score[0] - (steps + 0.5) * span
    sd, skewness, kurtosis = standard_moments(n, k, squares, cubes, fourths)
    total = threshold - k * mean
    z = total / sd
    # Bernstein's inequality settles pieces that are all but impossible or certain.
    reach = max(centred[0], -centred[-1]) * abs(total) / 3
    if math.exp(-(total**2) / (2 * (min(k, n - k) * squares / n + reach))) < slack / 10:
        return (1.0 if z < 0 else 0.0), -1
    # The cheap series serves the body, and covers the saddlepoint's pole at the mean.
    is_regular = is_nearly_normal(skewness, kurtosis)
    far = min(1.0, max(0.0, 2 * (z - 1.5))) if is_regular else 1.0 * (abs(z) > 0.02)
    if slack > 0.001 and is_nearly_normal(skewness / 2, kurtosis / 2):
        far = 0.0
    tail = tilt = correction = 0.0
    if far:
        tail, tilt, correction = saddlepoint_tail(
            centred, size, n, k, total, span, weight
        )
    else:
        for b in range(len(score)):
            weight[b] = size[b] * (k * (n - k) / n**2)
    if far < 1:
        tail = far * tail + (1 - far) * max(0.0, edgeworth_tail(z, skewness, kurtosis))
    freedom, centre, variance, _, fourths = power_sums(score, weight)
    sd = math.sqrt(variance)
    hazard = max(0.0, tilt, z / sd * (not far)) + 0.8 / sd
    # A large correction means that the estimate may be far too small.
    tolerance = _TOLERANCE + slack / (tail if abs(correction) < 1 else 1.0)
    if tolerance > 3:
        return tail, -1
    # The approximation needs enough counts that are free to vary, and no single block
    # that dominates. Evenly spaced untied ranks are smooth as soon as the first holds.
    error = 0.1 / freedom**2 + 0.3 * correction**2 + 0.05 * (span / sd) ** 4
    if not is_even:
        error += 0.01 * (fourths / variance**2 - 1 / freedom) ** 2
    if tail > 0.5:
        error, hazard = error * (1 - tail) / tail, hazard * min(1.0, 3 * (1 - tail))
    error += 0.3 * (min(k, n - k) <= 3 and len(score) <= 100 and not is_even)
    lumps = 0.0
    if error < tolerance and not is_even:
        allowed = tolerance - error / 2
        lumps = lumpiness(centred, weight, freedom, sd, hazard, span, allowed)
    if error + lumps < tolerance:
        # An observed sum sits on a lump, which a smooth tail counts only by half.
        return min(1.0, tail * (1 + 0.75 * min(lumps, 1.0))), -1
    split, most = 0, 0.0
    for b in range(len(score)):
        explained = weight[b] * (score[b] - centre) ** 2
        explained /= max(freedom - weight[b], 1e-300)
        if explained > most:
            split, most = b, explained
    return (tail if tail > 0 else BEYOND_INTEREST), split
