"""Counts, means and spreads of the two groups, at any shift and scale."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel, summing_kernel
from .._typing import Floats
from ._block import Block, first_value
from ._study import Study

_RUN = 1024  # features whose running sums stay in the fastest cache


class Moments(NamedTuple):
    """Per feature. `norms` is the root of a group's sum of squared deviations.

    `counts` and `norms` have a row for the cases and one for the controls. A norm is
    exactly 0 if the group is constant, and so is `effect` if the feature is.
    """

    counts: NDArray[np.int64]
    effect: Floats
    norms: Floats


def block_moments(study: Study, block: Block, *, spread: bool = True) -> Moments:
    """Summarise a block, and reject infinity; without `spread` the norms are 0."""
    size = block.size
    moments = Moments(
        np.zeros((2, size), np.int64), np.empty(size), np.zeros((2, size))
    )
    overflow = _moments(*block.cells, block.split, block.extra_zeros, spread, *moments)
    if overflow >= 0:
        study.matrix.reject_infinity(block.start + overflow)
    return moments


@kernel
def hypot(first: float, second: float) -> float:
    """Combine two norms without overflow; unlike `math.hypot`, this vectorises."""
    total = first + second
    scale = 1e-160 if total > 1e100 else 1e160 if total < 1e-100 else 1.0
    return math.sqrt((first * scale) ** 2 + (second * scale) ** 2) / scale


@kernel
def _from(origin: float, value: float) -> float:
    return value - origin if value == value else 0.0


@summing_kernel
def _sums_of_one(
    flat: NDArray, first: int, offsets: NDArray, origin: float, scale: float
) -> tuple[int, float, float]:
    """Return the count, sum and sum of squares of a feature's scaled deviations."""
    count, total, squares = 0, 0.0, 0.0
    for i in range(len(offsets)):
        value = flat[np.uint64(first) + offsets[i]]
        deviation = _from(origin, value) * scale
        count += value == value
        total += deviation
        squares += deviation * deviation
    return count, total, squares


@kernel
def _add_four_samples(
    flat: NDArray,
    offsets: NDArray,
    origins: Floats,
    counts: NDArray,
    totals: Floats,
    squares: Floats,
) -> None:
    """Do as `_sums_of_one` does, for many features that lie side by side."""
    rows = offsets[0], offsets[1], offsets[2], offsets[3]
    for j in range(len(origins)):
        at, origin = np.uint64(j), origins[j]
        a, b = flat[rows[0] + at], flat[rows[1] + at]
        c, d = flat[rows[2] + at], flat[rows[3] + at]
        counts[j] += int(a == a) + int(b == b) + int(c == c) + int(d == d)
        p, q = _from(origin, a), _from(origin, b)
        r, s = _from(origin, c), _from(origin, d)
        totals[j] += (p + q) + (r + s)
        squares[j] += (p * p + q * q) + (r * r + s * s)


@kernel
def _moments(
    flat: NDArray,
    offsets: NDArray,
    step: int,
    split: int,
    extra_zeros: NDArray[np.int64],
    spread: bool,
    counts: NDArray[np.int64],
    effect: Floats,
    norms: Floats,
) -> int:
    """Fill the last three arguments; return the first infinite feature, or -1."""
    size = len(effect)
    origins, means = np.empty((2, size)), np.zeros((2, size))
    squares, overflow = np.zeros((2, size)), size
    for group in range(2):
        own = offsets[split:] if group else offsets[:split]
        origin, count = origins[group], counts[group]
        total, square = means[group], squares[group]
        # Measured from one of its own values, a constant group sums to exactly 0 and a
        # large shift cancels before anything is added up.
        for j in range(size):
            origin[j] = first_value(flat, j * step, own)
        done = len(own) // 4 * 4 if step == 1 else 0
        for start in range(0, size, _RUN):
            run = slice(start, start + _RUN)
            sums = origin[run], count[run], total[run], square[run]
            for i in range(0, done, 4):
                _add_four_samples(flat[start:], own[i:], *sums)
        rest = own[done:]
        for j in range(size):
            more = _sums_of_one(flat, j * step, rest, origin[j], 1.0)
            n, zeros = count[j] + more[0], extra_zeros[j, group]
            if n and not math.isfinite(total[j] + more[1]):
                overflow = min(overflow, j)
            count[j] = n = n + zeros
            total[j] = (total[j] + more[1] - zeros * origin[j]) / n
            if spread and n:
                scale, summed = 1.0, square[j] + more[2]
                summed += zeros * origin[j] ** 2 if zeros else 0.0
                if not 1e-200 < summed < 1e200:  # constant, or out of range
                    scale = 1e160 if summed < 1 else 1e-160
                    summed = _sums_of_one(flat, j * step, own, origin[j], scale)[2]
                    summed += zeros * (origin[j] * scale) ** 2 if zeros else 0.0
                # The origin is one of the values, so at most log(n) digits cancel.
                summed -= n * (total[j] * scale) ** 2
                norms[group, j] = math.sqrt(max(summed, 0.0)) / scale
    for j in range(size):
        effect[j] = (origins[0, j] - origins[1, j]) + (means[0, j] - means[1, j])
    return overflow if overflow < size else -1
