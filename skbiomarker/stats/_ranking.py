"""Each feature's samples from the most to the least extreme, in blocks of ties."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel

# Up to this many samples every p-value is exact, whatever the ties.
EXACT_UP_TO = 30


class Ties(NamedTuple):
    """All that a permutation distribution depends on; one row per feature.

    ``ends[j, b]`` samples lie in the first b blocks of equal values, for b up to
    ``n_blocks[j]``. Any samples after those count as untied.
    """

    ends: NDArray[np.int32]
    n_blocks: NDArray[np.int64]
    n_cases: NDArray[np.int64]
    n_controls: NDArray[np.int64]


class Ranking(NamedTuple):
    """`Ties`, and the labels: ``cases[j, b]`` cases lie in the first b blocks."""

    ties: Ties
    cases: NDArray[np.int32]
    is_tied: NDArray[np.bool_]


def untied(n_cases: NDArray[np.int64], n_controls: NDArray[np.int64]) -> Ties:
    """Describe features that have no ties."""
    size = len(n_cases)
    return Ties(
        np.zeros((size, 1), np.int32), np.zeros(size, np.int64), n_cases, n_controls
    )


@kernel
def block_end(ends: NDArray[np.int32], n_blocks: int, block: int) -> int:
    """Count the samples in the first `block` blocks of one row of `Ties`."""
    return ends[min(block, n_blocks)] + max(0, block - n_blocks)


@kernel
def pattern_keys(
    ends: NDArray, n_blocks: NDArray, n_cases: NDArray, n_controls: NDArray
) -> NDArray[np.uint64]:
    """Hash each row of `Ties`; features with one key have one null distribution."""
    keys = np.empty(len(ends), np.uint64)
    for j in range(len(ends)):
        key = np.uint64(n_cases[j] << 32 | n_controls[j])
        for b in range(1, n_blocks[j] + 1):
            if ends[j, b] - ends[j, b - 1] > 1:
                key *= np.uint64(0x9E3779B97F4A7C15)
                key ^= (key >> np.uint64(29)) + np.uint64(b << 32 | int(ends[j, b]))
        keys[j] = key
    return keys


def group_by_key(keys: NDArray) -> list[NDArray[np.intp]]:
    """Split the positions in `keys` into groups of equal keys."""
    order = np.argsort(keys, kind="stable")
    ranked = keys[order]
    return np.split(order, np.flatnonzero(ranked[1:] != ranked[:-1]) + 1)
