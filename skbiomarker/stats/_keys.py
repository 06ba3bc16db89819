"""Sorted 32-bit keys that stand for a block's values.

A key is a rounded value whose last bit is its label. Keys sort many times faster than
a permutation is found. Rounding keeps the order but can make ties, so features that
show any are checked against their true values.
"""

import numpy as np
from numba.extending import is_jitted
from numpy.typing import NDArray

from .._jit import kernel
from .._typing import Floats
from ._block import Block, first_value
from ._network import LANES, empty_tiles, network, sort_lanes

Int32s = NDArray[np.int32]
MISSING = 2**31 - 1
_LONGEST_IN_LANES = 4096 if is_jitted(sort_lanes) else 0  # as with NUMBA_DISABLE_JIT
_SCRAMBLE = np.uint32(0x9E3779B1)


class Keys:
    """Feature j's keys rise along ``tiles[j // lanes, :, j % lanes]``, NaN last.

    ``zero[j]`` is the key of 0, which the zeros that a sparse block leaves out take.
    """

    def __init__(self, block: Block) -> None:
        self._block, size, n = block, block.size, block.width
        lanes = LANES if n <= _LONGEST_IN_LANES and size >= LANES // 2 else 1
        self.tiles = empty_tiles(-(-size // lanes), n + 1, lanes)
        self.zero = np.empty(size, np.int32)
        sets = network(n if lanes > 1 else 0)
        _encode(*block.cells, block.split, sets, self.tiles, self.zero)
        if lanes == 1:
            self.tiles.sort(axis=1)

    def part_false_ties(self, features: NDArray[np.intp]) -> NDArray[np.intp]:
        """Give ranks as keys to those features whose keys join values that differ."""
        block = self._block
        features = features[_joins_distinct_values(*block.cells, features)]
        if features.size:
            values = np.fmin(block.rows(features), np.inf)  # NaN slows argsort down
            order = values.argsort()
            _rank_keys(values, order, block.split, features, self.tiles, self.zero)
        return features


@kernel
def _key(bits: np.int32) -> np.int32:
    """Turn the bits of a float32 into an even number that sorts as it does."""
    size = np.int32(bits & 0x7FFFFFFE)
    return np.int32(-size) if bits < 0 else size


@kernel
def _key_of(value: float) -> np.int32:
    return _key(np.float32(value).view(np.int32))


@kernel
def _encode(
    flat: NDArray,
    offsets: NDArray,
    step: int,
    split: int,
    sets: NDArray[np.uint16],
    tiles: Int32s,
    zero: Int32s,
) -> None:
    """Fill `tiles` and `zero`, and sort each tile by `sets` while it is in cache."""
    n, lanes = len(offsets), tiles.shape[2]
    origins = np.empty(lanes)
    for t in range(len(tiles)):
        keys, start = tiles[t].reshape(-1), t * lanes
        rounded, used = keys.view(np.float32), min(lanes, len(zero) - start)
        # Measured from a value of its own, a feature wastes no bits on its level.
        for lane in range(used):
            origins[lane] = origin = first_value(flat, (start + lane) * step, offsets)
            zero[start + lane] = _key_of(-origin)
        if step == 1 and used == LANES:
            for i in range(n):
                source, target = offsets[i] + np.uint64(start), np.uint64(i * LANES)
                for lane in range(used):
                    at = np.uint64(lane)
                    rounded[target + at] = flat[source + at] - origins[lane]
        else:
            for lane in range(used):
                first, origin = np.uint64((start + lane) * step), origins[lane]
                for i in range(n):
                    value = flat[first + offsets[i]]
                    rounded[np.uint64(i * lanes + lane)] = value - origin
        for label in range(2):
            group = keys[: split * lanes] if label else keys[split * lanes : n * lanes]
            for i in range(len(group)):
                is_missing = np.int32(group[i] & 0x7FFFFFFF) > 0x7F800000
                group[i] = MISSING if is_missing else np.int32(_key(group[i]) | label)
        for lane in range(lanes):
            tiles[t, n, lane] = MISSING
        sort_lanes(tiles[t], sets)


@kernel
def _joins_distinct_values(
    flat: NDArray, offsets: NDArray, step: int, features: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """Store each value under a hash of its key, and see whether it is still there.

    Values that another key displaced go again, under another hash.
    """
    n, bits = len(offsets), 6
    while 1 << bits < min(16 * n, max(4096, 4 * n)):
        bits += 1
    table, values, slots = np.empty(1 << bits), np.empty(n), np.empty(n, np.uint32)
    joins = np.zeros(len(features), np.bool_)
    for k in range(len(features)):
        first, left, factor = features[k] * step, n, _SCRAMBLE
        origin = first_value(flat, first, offsets)
        for i in range(n):
            values[i] = flat[np.uint64(first) + offsets[i]]
        while left and not joins[k]:
            for i in range(left):
                hashed = np.uint32(np.uint32(_key_of(values[i] - origin)) * factor)
                slots[i] = hashed >> np.uint32(32 - bits)
            for i in range(left):
                table[slots[i]] = values[i]
            stored, left, factor = left, 0, np.uint32(factor * _SCRAMBLE)
            for i in range(stored):
                value, found = values[i], table[slots[i]]
                if value != found and value == value:
                    joins[k] |= _key_of(value - origin) == _key_of(found - origin)
                    values[left] = value
                    left += 1
    return joins


@kernel
def _rank_keys(
    values: Floats,
    order: NDArray[np.intp],
    split: int,
    features: NDArray[np.intp],
    tiles: Int32s,
    zero: Int32s,
) -> None:
    for k in range(len(features)):
        tile, lane = divmod(features[k], tiles.shape[2])
        rank, previous = 0, -np.inf
        for i in range(values.shape[1]):
            value = values[k, order[k, i]]
            rank += value > previous
            tiles[tile, i, lane], previous = 2 * rank + (order[k, i] < split), value
            if value == 0:
                zero[features[k]] = 2 * rank
