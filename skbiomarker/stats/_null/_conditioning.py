"""The tail of a sum of k scores drawn without replacement, however lumpy.

Where a smooth approximation cannot be trusted (mostly zeros, few levels, the edge of
the support), condition on how many samples the most telling block supplies, and treat
what remains in the same way.
"""

import math
from typing import NamedTuple

import numpy as np

from ..._jit import kernel, summing_kernel
from ..._typing import Floats
from ._hypergeometric import Table, at_least, log_choose, log_pmf
from ._saddlepoint import (
    edgeworth_tail,
    is_nearly_normal,
    lumpiness,
    saddlepoint_tail,
    standard_moments,
)

_TOLERANCE = 0.04  # relative error of each smooth piece
_SLACK = 0.0005  # further error of a piece, as a share of the whole tail
_BODY, _SLACK_IN_BODY = 0.15, 0.004  # a tail that large decides nothing
_MANY_PIECES = 1000  # beyond these the slack grows, so that the work has an end
_BEYOND_INTEREST = 1e-14


class _Urn(NamedTuple):
    """The samples left: their lattice, and the central sums of their scores' powers."""

    n: int
    span: float
    is_even: bool  # untied, and evenly spaced
    mean: float
    squares: float
    cubes: float
    fourths: float


@kernel
def sum_tail(
    score: Floats,
    size: Floats,
    k: int,
    threshold: float,
    lattice: float,
    log_factorial: Table,
) -> float:
    """Return P(sum >= threshold), with ``size[b]`` samples of score ``score[b]``.

    Scores fall strictly with b, and are multiples of `lattice` unless that is 0. The
    threshold has been lowered by more than any rounding error.
    """
    tail, guess = _sum_pieces(score, size, k, threshold, lattice, 1.0, log_factorial)
    while 0 < tail < guess / 20:  # the slack was measured against far too large a tail
        tail, guess = _sum_pieces(
            score, size, k, threshold, lattice, tail, log_factorial
        )
    return tail


@kernel
def _sum_pieces(
    score: Floats,
    size: Floats,
    k: int,
    threshold: float,
    lattice: float,
    guess: float,
    log_factorial: Table,
) -> tuple[float, float]:
    """Return the tail, and the first guess at it, which is at most `guess`."""
    n_blocks = len(score)
    work = np.empty((5, n_blocks))
    left = work[0]
    kept_score, kept_size, centred, weight = work[1], work[2], work[3], work[4]
    for b in range(n_blocks):
        left[b] = size[b]
    # One level per block conditioned on: the block, the draws from it, and the
    # samples, draws, threshold and log chance before it.
    counts, reals = np.empty((n_blocks, 4), np.int64), np.empty((n_blocks, 2))
    depth, chance, tail, slack = 0, 1.0, 0.0, 0.0
    log_chance = log_negligible = 0.0
    is_stale, urn = True, _Urn(0, 0.0, False, 0.0, 0.0, 0.0, 0.0)
    for piece in range(2**62):
        if is_stale:  # pieces that differ only in their draws share one urn
            kept, is_stale = 0, False
            for b in range(n_blocks):
                if left[b]:
                    work[1, kept], work[2, kept] = score[b], left[b]
                    kept += 1
            kept_score, kept_size = work[1, :kept], work[2, :kept]
            centred, weight = work[3, :kept], work[4, :kept]
            urn = _describe(kept_score, kept_size, lattice, centred)
        n, split = urn.n, -1
        estimate = _exact_piece(kept_score, kept_size, n, k, threshold, log_factorial)
        if math.isnan(estimate):
            spare = slack / chance * (1 + (piece / _MANY_PIECES) ** 2)
            estimate, split = _smooth_piece(
                kept_score, kept_size, urn, k, threshold, spare, centred, weight
            )
        elif depth and not estimate and score[counts[depth - 1, 0]] < kept_score[-1]:
            counts[depth - 1, 1] = len(log_factorial)  # more draws only lower the sum
        if piece == 0:
            guess = min(guess, estimate)
            slack = guess * (_SLACK if guess < _BODY else _SLACK_IN_BODY)
            log_negligible = math.log(0.1 * slack)
        if split < 0 or (piece == 0 and estimate < _BEYOND_INTEREST):
            tail += chance * estimate
        else:
            block = 0
            while score[block] != kept_score[split]:
                block += 1
            counts[depth, 0] = block
            counts[depth, 1] = max(0, k - n + int(size[block])) - 1
            counts[depth, 2], counts[depth, 3] = n, k
            reals[depth, 0], reals[depth, 1] = threshold, log_chance
            left[block], is_stale = 0, True
            depth += 1
        while depth:
            level = depth - 1
            counts[level, 1] += 1
            block, drawn = counts[level, 0], counts[level, 1]
            n, k, members = counts[level, 2], counts[level, 3], int(size[block])
            log_chance = -np.inf
            if drawn <= min(k, members):
                log_chance = reals[level, 1] + log_pmf(
                    drawn, k, members, n, log_factorial
                )
            if log_chance > log_negligible:
                k, threshold = k - drawn, reals[level, 0] - drawn * score[block]
                chance = math.exp(log_chance)
                break
            if drawn * n > k * members:  # past the mode
                left[block], is_stale = size[block], True
                depth -= 1
        if not depth:
            break
    return min(1.0, tail), guess


@kernel
def _exact_piece(
    score: Floats, size: Floats, n: int, k: int, threshold: float, log_factorial: Table
) -> float:
    """Return the tail if it has a closed form, else NaN."""
    last = len(score) - 1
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
def _describe(score: Floats, size: Floats, lattice: float, centred: Floats) -> _Urn:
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
    return _Urn(int(n), span, is_ladder and span > 0, mean, squares, cubes, fourths)


@kernel
def _smooth_piece(
    score: Floats,
    size: Floats,
    urn: _Urn,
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
    return (tail if tail > 0 else _BEYOND_INTEREST), split
