"""A distribution as a short list of atoms: rows of chance, value and variance.

Values that are close get merged into one atom, which keeps their mean and variance and
then stands for a small normal distribution. A value with no close neighbour stays
exact. So one list serves both a lumpy distribution and a smooth one.
"""

import math

import numpy as np

from ..._jit import kernel
from ..._typing import Floats

# Atoms merge only if their STATE agrees. The last two columns are `merge`'s own.
CHANCE, VALUE, VARIANCE, STATE, _BIN, _OFFSET = range(6)
COLUMNS = 6
ZOOM = 32  # how much narrower than its widest `thin` should start


@kernel
def put(
    atoms: Floats, at: int, chance: float, value: float, variance: float, state: float
) -> None:
    """Write one atom."""
    i = np.uint64(at)
    atoms[i, CHANCE], atoms[i, VALUE] = chance, value
    atoms[i, VARIANCE], atoms[i, STATE] = variance, state


@kernel
def with_room(atoms: Floats, count: int, room: int) -> Floats:
    """Return `atoms`, or a copy of the first `count`, with at least `room` rows."""
    if room <= len(atoms):
        return atoms
    grown = np.empty((2 * room, COLUMNS))
    for i in range(count):
        for column in range(STATE + 1):
            grown[i, column] = atoms[i, column]
    return grown


@kernel
def merge(atoms: Floats, count: int, width: float) -> int:
    """Merge, in place, the first `count` atoms by bins of `width`; count those left."""
    size = 8
    while size < 2 * count:
        size *= 2
    slots, mask = np.zeros(size, np.uint32), np.uint64(size - 1)
    kept, per_width = 0, 1 / width
    for i in range(count):
        chance, value, state = atoms[i, CHANCE], atoms[i, VALUE], atoms[i, STATE]
        squares, own = chance * atoms[i, VARIANCE], np.rint(value * per_width)
        slot = np.uint64(np.int64(own + 1021 * state) * 0x2545F4914F6CDD1D >> 40) & mask
        while True:
            at = np.uint64(slots[slot]) - np.uint64(1)
            if not slots[slot]:
                put(atoms, kept, chance, value, squares, state)
                atoms[kept, _BIN], atoms[kept, _OFFSET] = own, 0.0
                slots[slot] = kept = kept + 1
                break
            if atoms[at, _BIN] == own and atoms[at, STATE] == state:
                offset = value - atoms[at, VALUE]
                atoms[at, CHANCE] += chance
                atoms[at, _OFFSET] += chance * offset
                atoms[at, VARIANCE] += squares + chance * offset * offset
                break
            slot = (slot + np.uint64(1)) & mask
    for i in range(kept):
        per_chance = 1 / atoms[i, CHANCE]
        offset = atoms[i, _OFFSET] * per_chance
        atoms[i, VALUE] += offset
        atoms[i, VARIANCE] = max(0.0, atoms[i, VARIANCE] * per_chance - offset**2)
    return kept


@kernel
def thin(
    atoms: Floats, count: int, width: float, widest: float, budget: float
) -> tuple[int, float]:
    """Merge by `width`, and widen it up to `widest` while too many atoms are left.

    Clustered values fill few bins, and so keep the detail that their tails need.
    """
    count = merge(atoms, count, width)
    while count > budget and width < widest:
        width = min(widest, width * max(2, count / budget))
        count = merge(atoms, count, width)
    return count, width


@kernel
def useful_width(atoms: Floats, count: int, finest: float, coarsest: float) -> float:
    """Return a width for `merge`: atoms that already overlap have no detail to lose."""
    total = detail = 0.0
    for i in range(count):
        total += atoms[i, CHANCE]
        detail += atoms[i, CHANCE] / math.sqrt(max(finest**2, 9 * atoms[i, VARIANCE]))
    return min(coarsest, total / detail)
