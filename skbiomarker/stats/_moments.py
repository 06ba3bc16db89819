"""Counts, means and spreads of the two groups, at any shift and scale."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel, summing_kernel
from ._study import Block, Study


class Moments(NamedTuple):
    """Per feature. `norms` is the root of a group's sum of squared deviations.

    `counts` and `norms` have a row for the cases and one for the controls. A norm is
    exactly 0 if the group is constant, and so is `effect` if the feature is.
    """

    counts: NDArray[np.int64]
    effect: NDArray[np.float64]
    norms: NDArray[np.float64]


def block_moments(study: Study, block: Block, *, spread: bool = True) -> Moments:
    """Summarise a block, and reject infinity; without `spread` the norms are 0."""
    size = len(block.values)
    moments = Moments(
        np.empty((2, size), np.int64), np.empty(size), np.zeros((2, size))
    )
    overflow = _moments(block.values, block.split, block.extra_zeros, spread, *moments)
    if overflow >= 0:
        study.matrix.reject_infinity(block.start + overflow)
    return moments


@summing_kernel
def _offsets(
    row: NDArray, start: int, stop: int, origin: float, scale: float
) -> tuple[int, float, float]:
    """Return the count, sum and sum of squares of the scaled offsets from `origin`."""
    count, total, squares = 0, 0.0, 0.0
    for i in range(start, stop):
        value = row[np.uint64(i)]
        offset = (value - origin) * scale if value == value else 0.0
        count += value == value
        total += offset
        squares += offset * offset
    return count, total, squares


@kernel
def _moments(
    values: NDArray[np.float64],
    split: int,
    extra_zeros: NDArray[np.int64],
    spread: bool,
    counts: NDArray[np.int64],
    effect: NDArray[np.float64],
    norms: NDArray[np.float64],
) -> int:
    """Fill the last three arguments; return the first infinite feature, or -1."""
    for j in range(len(values)):
        row = values[j]
        between_origins = between_offsets = 0.0
        for group in range(2):
            start, stop = (split, len(row)) if group else (0, split)
            # Measured from one of its own values, a constant group sums to exactly 0
            # and a large shift cancels before anything is added up.
            first = start
            while first < stop - 1 and math.isnan(row[first]):
                first += 1
            origin, zeros = row[first], extra_zeros[j, group]
            scale = 1.0
            count, total, squares = _offsets(row, start, stop, origin, scale)
            if count and not math.isfinite(total):
                return j
            counts[group, j] = count = count + zeros
            offset = (total - zeros * origin) / count
            between_origins += -origin if group else origin
            between_offsets += -offset if group else offset
            if spread and count:
                squares += zeros * origin**2 if zeros else 0.0
                if not 1e-200 < squares < 1e200:  # constant, or out of range
                    scale = 1e160 if squares < 1 else 1e-160
                    squares = _offsets(row, start, stop, origin, scale)[2]
                    squares += zeros * (origin * scale) ** 2 if zeros else 0.0
                # The origin is one of the values, so at most log(count) digits cancel.
                squares -= count * (offset * scale) ** 2
                norms[group, j] = math.sqrt(max(squares, 0.0)) / scale
        effect[j] = between_origins + between_offsets
    return -1
