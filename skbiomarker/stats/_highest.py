"""Keep the highest values of each feature, to spare sorting the others."""

import numpy as np
from numpy.typing import NDArray

from .._jit import summing_kernel
from .._typing import Floats
from ._study import Block


def highest_third(block: Block, sign: int) -> tuple[Floats, NDArray, NDArray]:
    """Return ``sign * values`` above a level of each row's own, padded with NaN.

    Also return how many of them are cases, which come first, and how many there are.
    A row that has too many keeps none.
    """
    size, n = block.values.shape
    kept = np.empty((size, (n + 4) // 24 * 8))
    splits, counts = np.empty(size, np.int64), np.empty(size, np.int64)
    _keep_highest(block.values, block.split, sign, kept, splits, counts)
    return kept, splits, counts


@summing_kernel
def _keep_highest(
    values: Floats,
    split: int,
    sign: int,
    kept: Floats,
    splits: NDArray,
    counts: NDArray,
) -> None:
    n, width = values.shape[1], kept.shape[1]
    buffer, half = np.empty(n + 1), n // 2
    for j in range(len(values)):
        # The mean of the larger of two values has about 28% of the values above it.
        level = 0.0
        for i in range(half):
            first, second = values[j, i], values[j, np.uint64(half + i)]
            level += sign * (first + second) + abs(first - second)
        level /= 2 * half
        count = np.uint64(0)
        for group in range(2):
            splits[j] = count
            for i in range(split * group, n if group else split):
                buffer[count] = value = sign * values[j, np.uint64(i)]
                count += np.uint64(value > level)
        counts[j] = filled = np.int64(count) * (count <= width)
        for i in range(width):
            value = buffer[i]
            kept[j, i] = value if i < filled else np.nan
