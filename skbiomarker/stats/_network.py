"""Sort many short features at once, one to each lane of a vector.

A sorting network makes the same comparisons whatever the values, so one instruction
serves eight features. Up to a few thousand samples that takes under half the time of
NumPy's sort. The network is Batcher's (1968) bitonic sort, three stages at a time.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import for_range
from numba.extending import intrinsic
from numpy.typing import NDArray

from .._jit import kernel

LANES = 32
_VECTOR = 8


def empty_tiles(n_tiles: int, n_rows: int, lanes: int) -> NDArray[np.int32]:
    """Allocate keys whose vectors do not straddle cache lines."""
    size = n_tiles * n_rows * lanes
    memory = np.empty(size + 16, np.int32)
    skip = -memory.__array_interface__["data"][0] % 64 // 4
    return memory[skip : skip + size].reshape(n_tiles, n_rows, lanes)


@lru_cache(maxsize=64)
def network(n: int) -> NDArray[np.uint16]:
    """List sets of eight rows; putting each in order, in turn, sorts `n` rows.

    The first sets hold each row once. Every later one is bitonic by its turn: some
    rotation of it falls and then rises. Row `n` pads them, and holds the largest key.
    """
    places = np.arange(max(8, 1 << (n - 1).bit_length()))
    passes = [places.reshape(-1, 8, 1)]
    for level in range(4, len(places).bit_length()):
        halves = places.reshape(-1, 2, 4, 2 ** (level - 3))
        passes.append(np.hstack([halves[:, 0, ::-1], halves[:, 1, :, ::-1]]))
        for left in range(level - 3, 0, -3):
            passes.append(places.reshape(-1, 8, 2 ** max(left - 3, 0)))
    row_in, sets = np.minimum(places, n), []
    for each in passes:
        chosen = each.mT.reshape(-1, 8)
        chosen = np.take_along_axis(chosen, (chosen >= n).argsort(stable=True), 1)
        row_in[np.sort(chosen)] = rows = row_in[chosen]
        sets.append(rows[rows[:, 0] < n])
    # Name each row after the place in which it ends up.
    return np.append(row_in[:n].argsort(), n).astype(np.uint16)[np.concatenate(sets)]


def _comparing(pairs: str) -> Any:
    """Compile comparisons of whole vectors, which numba would not find by itself."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        keys, chosen = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip(signature.args, arguments, strict=True)
        )
        index, vector = ir.IntType(64), ir.VectorType(ir.IntType(32), _VECTOR)
        keys, per_row = builder.bitcast(keys, vector.as_pointer()), LANES // _VECTOR
        rows = (builder.load(builder.gep(chosen, [index(i)])) for i in range(8))
        starts = [builder.mul(builder.zext(row, index), index(per_row)) for row in rows]
        with for_range(builder, index(per_row)) as loop:
            first = builder.gep(keys, [loop.index])
            places = [builder.gep(first, [start]) for start in starts]
            values = [builder.load(place, align=4) for place in places]
            for low, high in (map(int, pair) for pair in pairs.split()):
                a, b = values[low], values[high]
                is_ordered = builder.icmp_signed("<", a, b)
                values[low] = builder.select(is_ordered, a, b)
                values[high] = builder.select(is_ordered, b, a)
            for value, place in zip(values, places, strict=True):
                builder.store(value, place, align=4)

    return intrinsic(lambda _, tile, rows: (types.void(tile, rows), generate))


# The shortest way to sort eight values is from Knuth, TAOCP 3, section 5.3.4.
_sort_rows = _comparing("02 13 46 57 04 15 26 37 01 23 45 67 24 35 14 36 12 34 56")
_merge_rows = _comparing("04 15 26 37 02 13 46 57 01 23 45 67")


@kernel
def sort_lanes(tile: NDArray[np.int32], sets: NDArray[np.uint16]) -> None:
    """Sort each of the `LANES` columns of a C-ordered tile, given its `network`."""
    for i in range(len(sets)):
        if i * 8 < len(tile) - 1:
            _sort_rows(tile, sets[i])
        else:
            _merge_rows(tile, sets[i])
