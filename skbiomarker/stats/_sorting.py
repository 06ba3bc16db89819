"""From a block's values to its `Ranking`.

Each value is rounded to a 32-bit key whose last bit is its label. NumPy sorts those
many times faster than it finds a permutation. Rounding keeps the order but can make
ties, so features that show any are checked against their true values.
"""

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel
from ._highest import highest_third
from ._ranking import EXACT_UP_TO, Ranking, Ties
from ._study import Block

Keys = NDArray[np.int32]
_MISSING = 2**31 - 1


class SortedBlock:
    """The features of a block, sorted once for either direction."""

    def __init__(
        self, block: Block, counts: NDArray[np.int64], highest: int = 0
    ) -> None:
        """With a sign as `highest`, sort only that end, and rank it with sign 1."""
        self._counts, self._extra_zeros = counts, block.extra_zeros
        if highest:
            self._values, self._splits, self._stored = highest_third(block, highest)
        else:
            self._values = block.values
            self._splits = np.full(len(block.values), block.split)
            self._stored = (counts - block.extra_zeros.T).sum(axis=0)
        self._keys = np.empty(self._values.shape, np.int32)
        self._zero_keys = np.empty(len(self._values), np.int32)
        self._is_checked = np.zeros(len(self._values), dtype=bool)
        _encode(self._values, self._splits, self._keys, self._zero_keys)
        self._keys.sort()

    def rank(self, sign: int, top: float = 1.0) -> Ranking:
        """Rank from the highest value, or from the lowest if `sign` is -1.

        A statistic that ends after a share `top` of the controls needs only the start
        of the ranking: twice what the observed labels take to get there, and a
        margin. Relabellings that go further are too rare to move its p-value. A row
        whose sorted end is too short for that is left with no blocks.
        """
        size, width = self._values.shape
        ends = np.empty((size, width + 1), np.int32)
        cases = np.empty_like(ends)
        ties = Ties(ends, np.empty(size, np.int64), self._counts[0], self._counts[1])
        is_tied = np.empty(size, np.bool_)
        keys = self._keys, self._zero_keys, self._extra_zeros, self._stored
        arguments = (*keys, sign, top, *ties, cases, is_tied)
        if _scan(*arguments) and self._part_false_ties(is_tied):
            _scan(*arguments)
        return Ranking(ties, cases, is_tied)

    def _part_false_ties(self, is_tied: NDArray[np.bool_]) -> bool:
        """Replace the keys by ranks where they join values that differ."""
        (rows,) = (is_tied > self._is_checked).nonzero()
        self._is_checked |= is_tied
        ordered = self._values[rows]
        ordered.sort()
        rows = rows[_joins_distinct_values(self._keys, rows, ordered)]
        if not rows.size:
            return False
        values = np.fmin(self._values[rows], np.inf)  # NaN slows argsort down
        order = values.argsort()
        _rank_keys(values, order, self._splits, rows, self._keys, self._zero_keys)
        return True


@kernel
def _key(value: float) -> np.int32:
    bits = np.float32(value).view(np.int32)
    size = bits & 0x7FFFFFFE
    return -size if bits < 0 else size


@kernel
def _encode(
    values: NDArray[np.float64], splits: NDArray, keys: Keys, zero_keys: Keys
) -> None:
    for j in range(len(values)):
        # Measured from a value of its own, a feature wastes no bits on its level.
        origin = values[j, 0] if values[j, 0] == values[j, 0] else 0.0
        zero_keys[j], split = _key(-origin), splits[j]
        for i in range(values.shape[1]):
            value = values[j, i]
            keys[j, i] = (
                _key(value - origin) | (i < split) if value == value else _MISSING
            )


@kernel
def _joins_distinct_values(
    keys: Keys, rows: NDArray[np.intp], ordered: NDArray[np.float64]
) -> NDArray[np.bool_]:
    joins = np.empty(len(rows), np.bool_)
    for at, j in enumerate(rows):
        count = 0
        for i in range(keys.shape[1] - 1):
            is_joined = keys[j, i] >> 1 == keys[j, i + 1] >> 1
            count += is_joined & (ordered[at, i] < ordered[at, i + 1])
        joins[at] = count > 0
    return joins


@kernel
def _rank_keys(
    values: NDArray[np.float64],
    order: NDArray[np.intp],
    splits: NDArray,
    rows: NDArray[np.intp],
    keys: Keys,
    zero_keys: Keys,
) -> None:
    for at, j in enumerate(rows):
        rank, previous = 0, -np.inf
        for i in range(values.shape[1]):
            value = values[at, order[at, i]]
            rank += value > previous
            keys[j, i], previous = 2 * rank + (order[at, i] < splits[j]), value
            if value == 0:
                zero_keys[j] = 2 * rank


@kernel
def _scan(
    keys: Keys,
    zero_keys: Keys,
    extra_zeros: NDArray[np.int64],
    stored: NDArray[np.int64],
    sign: int,
    top: float,
    ends: NDArray[np.int32],
    n_blocks: NDArray[np.int64],
    n_cases: NDArray[np.int64],
    n_controls: NDArray[np.int64],
    cases: NDArray[np.int32],
    is_tied: NDArray[np.bool_],
) -> bool:
    """Fill `ends`, `n_blocks`, `cases` and `is_tied`; tell whether any row is tied."""
    any_tied = False
    for j in range(len(keys)):
        row, row_ends, row_cases = keys[j], ends[j], cases[j]
        case_zeros, zeros = extra_zeros[j, 0], extra_zeros[j, 0] + extra_zeros[j, 1]
        n = limit = n_cases[j] + n_controls[j]
        enough_controls = int(top * n_controls[j]) + 1 if n > EXACT_UP_TO else n + 1
        row_ends[0] = row_cases[0] = b = passed = cases_passed = 0
        at, previous = (stored[j] - 1 if sign > 0 else 0), _MISSING
        available = stored[j] + zeros
        while passed < available:
            key = row[np.uint64(at)]
            at -= sign
            is_new = key >> 1 != previous
            if passed >= limit and is_new:
                break
            previous = key >> 1
            b += is_new
            passed += 1
            cases_passed += key & 1
            if zeros and previous == zero_keys[j] >> 1:
                passed += zeros
                cases_passed += case_zeros
                zeros = 0
            row_ends[np.uint64(b)], row_cases[np.uint64(b)] = passed, cases_passed
            if passed - cases_passed >= enough_controls:
                limit, enough_controls = 2 * passed + 4 * n // n_controls[j], n + 1
        if passed < min(n, limit):
            b = passed = 0
        n_blocks[j] = b
        is_tied[j] = b < passed and n_cases[j] > 0 and n_controls[j] > 0
        any_tied |= is_tied[j]
    return any_tied
