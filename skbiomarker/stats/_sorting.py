"""From a block's values to its `Ranking`."""

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel
from ._block import Block
from ._keys import MISSING, Int32s, Keys
from ._ranking import EXACT_UP_TO, Ranking, Ties


class SortedBlock:
    """The features of a block, sorted once for either direction."""

    def __init__(self, block: Block, counts: NDArray[np.int64]) -> None:
        self._block, self._counts, self._keys = block, counts, Keys(block)
        self._is_checked = np.zeros(block.size, dtype=bool)

    def rank(self, sign: int, top: float = 1.0) -> Ranking:
        """Rank from the highest value, or from the lowest if `sign` is -1.

        A statistic that ends after a share `top` of the controls needs only the start
        of the ranking: twice what the observed labels take to get there, and a
        margin. Relabellings that go further are too rare to move its p-value.
        """
        block, keys = self._block, self._keys
        ends, cases = np.empty((2, block.size, block.width + 1), np.int32)
        n_blocks, is_tied = np.empty(block.size, np.int64), np.empty(block.size, bool)
        ties = Ties(ends, n_blocks, self._counts[0], self._counts[1])
        arguments = keys.tiles, keys.zero, block.extra_zeros, sign, top, *ties, cases
        if _scan(np.arange(block.size), *arguments, is_tied):
            (unchecked,) = (is_tied > self._is_checked).nonzero()
            self._is_checked |= is_tied
            if (parted := keys.part_false_ties(unchecked)).size:
                _scan(parted, *arguments, is_tied)
        return Ranking(ties, cases, is_tied)


@kernel
def _scan(
    features: NDArray[np.intp],
    tiles: Int32s,
    zero_keys: Int32s,
    extra_zeros: NDArray[np.int64],
    sign: int,
    top: float,
    ends: Int32s,
    n_blocks: NDArray[np.int64],
    n_cases: NDArray[np.int64],
    n_controls: NDArray[np.int64],
    cases: Int32s,
    is_tied: NDArray[np.bool_],
) -> bool:
    """Fill `ends`, `n_blocks`, `cases` and `is_tied`; tell whether any is tied."""
    keys, lanes, any_tied = tiles.reshape(-1), tiles.shape[2], False
    stride = np.uint64(np.int64(-sign * lanes))
    for j in features:
        n, zeros = n_cases[j] + n_controls[j], extra_zeros[j, 0] + extra_zeros[j, 1]
        lane, row = j & lanes - 1, (sign > 0) * (n - zeros - 1)
        at = np.uint64((j - lane) * tiles.shape[1] + row * lanes + lane)
        controls, margin = int(top * n_controls[j]) + 1, 4 * n / max(n_controls[j], 1)
        wanted = n if n <= EXACT_UP_TO or controls >= n_controls[j] else 0
        b, previous, zero = np.uint64(0), MISSING, zero_keys[j] >> 1
        ends[j, 0] = cases[j, 0] = passed = n_above = 0
        for _ in range(2):
            while passed < wanted or (
                passed < n
                and (passed - n_above < controls or keys[at] >> 1 == previous)
            ):
                key = keys[at]
                b += np.uint64(key >> 1 != previous)
                at, previous = at + stride, key >> 1
                passed, n_above = passed + 1, n_above + (key & 1)
                if zeros and previous == zero:
                    n_above += extra_zeros[j, 0]
                    passed, zeros = passed + zeros, 0
                ends[j, b], cases[j, b] = passed, n_above
            wanted = min(n, 2 * passed + int(margin))
        n_blocks[j] = b
        is_tied[j] = n_blocks[j] < passed and n_cases[j] > 0 and n_controls[j] > 0
        any_tied |= is_tied[j]
    return any_tied
