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
def _offsets(row: NDArray, start: int, stop: int, origin: float) -> tuple[int, float]:
    count, total = 0, 0.0
    for i in range(start, stop):
        value = row[np.uint64(i)]
        count += value == value
        total += value - origin if value == value else 0.0
    return count, total


@summing_kernel
def _powers(
    row: NDArray, start: int, stop: int, centre: float, scale: float
) -> tuple[float, float]:
    absolute = squares = 0.0
    for i in range(start, stop):
        value = row[np.uint64(i)]
        deviation = abs(value - centre) * scale if value == value else 0.0
        absolute += deviation
        squares += deviation * deviation
    return absolute, squares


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
            count, total = _offsets(row, start, stop, origin)
            if count and not math.isfinite(total):
                return j
            counts[group, j] = count = count + zeros
            offset = (total - zeros * origin) / count
            between_origins += -origin if group else origin
            between_offsets += -offset if group else offset
            if spread and count:
                mean, scale = origin + offset, 1.0
                absolute, squares = _powers(row, start, stop, mean, scale)
                absolute += zeros * abs(mean)
                if absolute > 1e120 or 0 < absolute < 1e-120:  # squares out of range
                    scale = 1 / max(absolute, 1e-300)
                    _, squares = _powers(row, start, stop, mean, scale)
                if zeros:
                    squares += zeros * (mean * scale) ** 2
                norms[group, j] = math.sqrt(squares) / scale
        effect[j] = between_origins + between_offsets
    return -1
