"""The tail of a sum of independent draws from lists of atoms.

The lists are tilted until their sum is centred near the threshold. There, merging and
dropping atoms costs the same small relative error however far out the tail is.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..._jit import kernel
from ..._typing import Floats
from ._atoms import CHANCE, COLUMNS, VALUE, VARIANCE, ZOOM, put, thin, useful_width
from ._saddlepoint import normal_tail

_NEGLIGIBLE = 3e-7
_UNMERGED = 100  # a finished sum with up to this many atoms over `step` stays as it is


@kernel
def convolved_tails(
    atoms: Floats,
    starts: NDArray[np.int64],
    members: NDArray[np.int64],
    centres: Floats,
    thresholds: Floats,
    step: float,
) -> Floats:
    """Apply `convolve` and `sum_tails` to each row of `members`."""
    results = np.empty((2, len(members)))
    summed = np.empty((0, COLUMNS)), 0.0, 0.0
    for j in range(len(members)):
        changes = j == 0 or centres[j] != centres[j - 1]
        for s in range(members.shape[1]):
            changes |= members[j, s] != members[j - 1, s]
        if changes:
            summed = convolve(atoms, starts, members[j], centres[j], step)
        own = sum_tails(*summed, thresholds[j : j + 1])
        results[0, j], results[1, j] = own[0, 0], own[1, 0]
    return results


@kernel
def sum_tails(total: Floats, scale: float, bound: float, thresholds: Floats) -> Floats:
    """Return the tails, and the share of each that is in doubt.

    That is what was merged at the threshold, or all if the tail is too far out.
    """
    results = np.empty((2, len(thresholds)))
    depth = 49 - 2 * math.log(max(bound, 1e-300))  # far out, lower atoms weigh more
    for j in range(len(thresholds)):
        tail = doubt = 0.0
        for i in range(len(total)):
            chance, variance = total[i, CHANCE], total[i, VARIANCE]
            gap = thresholds[j] - total[i, VALUE]
            if gap * gap >= (depth if gap > 0 else 12) * variance:
                tail += chance * (gap <= 0)
                continue
            # The observed sum is one of the values merged, and must count in full.
            sd = math.sqrt(variance)
            tail += chance * normal_tail((gap - min(0.7 * sd, scale / 28)) / sd)
            if gap * gap < 4 * variance:
                doubt += chance * min(1.0, scale / (25 * sd))
        results[0, j] = min(tail, 1.0)
        results[1, j] = 1.0 if tail < 3e-5 * bound else doubt / max(tail, 1e-300)
    return results


@kernel
def convolve(
    atoms: Floats, starts: NDArray, members: NDArray, centre: float, step: float
) -> tuple[Floats, float, float]:
    """Return a sum's atoms near `centre`, and its tail's scale and upper bound there.

    `members` lists the laws in rising order, with -1 for none. A bin is meant to hold
    a share `step` of the tail, and 0 asks for exact sums.
    """
    laws, copies = np.empty(len(members), np.int64), np.zeros(len(members), np.int64)
    n_laws = room = 0
    for law in members:
        if law >= 0:
            if not n_laws or law != laws[n_laws - 1]:
                laws[n_laws], n_laws = law, n_laws + 1
                room += starts[law + 1] - starts[law]
            copies[n_laws - 1] += 1
    tilted = np.empty((room, COLUMNS))
    tilt, low, high, slope = 0.0, 0.0, np.inf, 1.0
    for attempt in range(40):
        log_scale = mean = variance = 0.0
        at = 0
        for s in range(n_laws):
            own = atoms[starts[laws[s]] : starts[laws[s] + 1]]
            moments = _tilt(own, tilt, tilted[at:])
            log_scale += copies[s] * moments[0]
            mean += copies[s] * moments[1]
            variance += copies[s] * moments[2]
            at += len(own)
        sd = math.sqrt(variance)
        if attempt == 0:  # the tail's relative slope, per SD, if it needs no tilt
            slope = 1.5 if centre >= mean else 1.0
        if abs(centre - mean) < 0.3 * sd or (attempt == 0 and centre < mean + 0.7 * sd):
            break
        if attempt == 39 or not sd > 0:  # the centre is beyond the atoms listed
            return tilted[:0], 0.0, 0.0
        low, high = (tilt, high) if mean < centre else (low, tilt)
        tilt += min((centre - mean) / variance, tilt if tilt else 2 / sd)
        if not low < tilt < high:
            tilt = (low + high) / 2
    scale = sd / min(tilt * sd + slope, 8)  # over which the tail falls e-fold
    finest, coarsest, floor = step * scale, sd / 2, _NEGLIGIBLE
    if not finest > 0:
        finest = coarsest = 1e-11
        floor = 0.0
    total = np.empty((1, COLUMNS))
    count, at = len(total), 0
    put(total, 0, 1.0, 0.0, 0.0, 0.0)
    width, budget = finest / (ZOOM if floor else 1), 6 * sd / finest
    for s in range(n_laws):
        length, left = starts[laws[s] + 1] - starts[laws[s]], copies[s]
        power, at = tilted[at:], at + length
        size, width = thin(power, length, width, finest, budget)
        while left:  # by repeated squaring
            if left & 1:
                total, count = _add(total, count, power, size, floor)
                if left == 1 and s == n_laws - 1 and 0 < count * step <= _UNMERGED:
                    break
                count, width = thin(total, count, width, finest, budget)
                if width >= finest:
                    width = useful_width(total, count, finest, coarsest)
            left >>= 1
            if left:
                power, size = _add(power, size, power, size, floor)
                size, width = thin(power, size, width, finest, budget)
    for i in range(count if tilt else 0):
        value, variance = total[i, VALUE], total[i, VARIANCE]
        exponent = log_scale - tilt * (value - tilt * variance / 2)
        total[i, CHANCE] *= math.exp(min(exponent, 600.0))
        total[i, VALUE] -= tilt * variance
    return total[:count], scale, math.exp(log_scale - tilt * mean)


@kernel
def _tilt(atoms: Floats, tilt: float, tilted: Floats) -> tuple[float, float, float]:
    """Weight atoms by exp(tilt * value); return the log scale, mean and variance."""
    top = -np.inf
    for i in range(len(atoms)):
        value, variance = atoms[i, VALUE], atoms[i, VARIANCE]
        exponent = tilt * (value + tilt * variance / 2)
        put(tilted, i, exponent, value + tilt * variance, variance, 0.0)
        top = max(top, exponent)
    top -= min(top, 300.0)  # only to keep the weights finite
    total = mean = squares = 0.0
    for i in range(len(atoms)):
        factor = math.exp(tilted[i, CHANCE] - top) if tilt else 1.0
        tilted[i, CHANCE] = weight = atoms[i, CHANCE] * factor
        total += weight
        mean += weight * tilted[i, VALUE]
    mean /= total
    for i in range(len(atoms)):
        tilted[i, CHANCE] = weight = max(tilted[i, CHANCE] / total, 1e-100)
        squares += weight * ((tilted[i, VALUE] - mean) ** 2 + tilted[i, VARIANCE])
    return top + math.log(total), mean, squares


@kernel
def _add(
    first: Floats, count: int, second: Floats, size: int, floor: float
) -> tuple[Floats, int]:
    sums, at = np.empty((count * size, COLUMNS)), 0
    for k in range(size):
        share, shift, spread = second[k, CHANCE], second[k, VALUE], second[k, VARIANCE]
        for i in range(count if share > floor else 0):
            chance, value = share * first[i, CHANCE], shift + first[i, VALUE]
            put(sums, at, chance, value, spread + first[i, VARIANCE], 0.0)
            at += chance > floor
    return sums, at
