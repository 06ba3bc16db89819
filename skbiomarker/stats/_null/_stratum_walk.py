"""The whole null distribution of one stratum, by a walk over its blocks of ties.

An atom's state counts the controls passed. Labels are drawn independently, so that all
states move alike; a path that ends is weighted by the chance that the rest adds up.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..._jit import kernel
from ..._typing import Floats
from ._atoms import (
    CHANCE,
    COLUMNS,
    STATE,
    VALUE,
    VARIANCE,
    ZOOM,
    put,
    thin,
    useful_width,
    with_room,
)
from ._hypergeometric import Table, log_choose
from ._pauc_walk import last_strip

# What is summed: the cases' scores; or, until `reach` controls have passed, the area
# under the curve, or the cases in whole blocks.
SCORES, AREA, CASES = range(3)


@kernel
def walk_laws(
    kind: int,
    sizes: NDArray[np.int64],
    scores: Floats,
    n_cases: NDArray[np.int64],
    n_controls: NDArray[np.int64],
    reach: Floats,
    widths: Floats,
    budget: float,
    floor: float,
    log_factorial: Table,
) -> tuple[Floats, NDArray[np.int64]]:
    """Return the fields of `Laws`, without the paths whose chance is below `floor`."""
    lengths, pmf = np.empty(len(sizes), np.int64), np.empty(len(log_factorial))
    rest = np.empty(len(log_factorial))
    laws, done = np.empty((64, COLUMNS)), 0
    atoms, moved = np.empty((64, COLUMNS)), np.empty((64, COLUMNS))
    for j in range(len(sizes)):
        n1, n0, finest = n_cases[j], n_controls[j], widths[j]
        logs = math.log(n0 / (n1 + n0)), math.log(n1 / (n1 + n0))
        whole = _binomial(n0, n1 + n0, logs, log_factorial)
        smallest, width = floor * whole, finest / ZOOM
        put(atoms, 0, 1.0, 0.0, 0.0, 0.0)
        count, ended, passed, highest = 1, done, 0, 0
        for b in range(sizes.shape[1]):
            size = sizes[j, b]
            left = n1 + n0 - passed - size
            fewest, most = likely_hits(size, n0 / (n1 + n0), smallest, pmf)
            first_end = math.ceil(reach[j]) if left else 0
            for after in range(max(first_end, n0 - left), min(n0, highest + most) + 1):
                rest[after] = _binomial(n0 - after, left, logs, log_factorial) / whole
            room = count * (min(most - fewest, left) + 1)
            moved, laws = (
                with_room(moved, 0, room),
                with_room(laws, ended, ended + room),
            )
            score = scores[j, b] if kind == SCORES else 0.0
            n_moved = highest = int(np.int64(0))  # a literal 0 compiles `thin` twice
            for i in range(count):
                weight, before = atoms[i, CHANCE], int(atoms[i, STATE])
                so_far, variance = atoms[i, VALUE], atoms[i, VARIANCE]
                above, missing = passed - before, n0 - before
                for controls in range(
                    max(fewest, missing - left), min(most, missing) + 1
                ):
                    chance = weight * pmf[np.uint64(controls)]
                    if chance <= smallest:
                        continue
                    after, tied = before + controls, size - controls
                    value = so_far + score * tied
                    if after < first_end:
                        if kind == AREA:
                            value += controls * (above + tied / 2)
                        put(moved, n_moved, chance, value, variance, after)
                        n_moved, highest = n_moved + 1, max(highest, after)
                        continue
                    if kind == AREA:
                        value += last_strip(reach[j] - before, above, tied, controls)
                    elif kind == CASES:
                        value = above
                    chance *= rest[np.uint64(after)]
                    put(laws, ended, chance, value, variance, 0.0)
                    ended += chance > 1e-305
            if not n_moved:
                break
            count, width = thin(moved, n_moved, width, finest, budget)
            atoms, moved, passed = moved, atoms, passed + size
            if width >= finest and b % 4 == 3:
                width = useful_width(atoms, count, finest, 3 * finest)
        widest = finest / 2.5
        width = min(width, finest) / 2.5
        lengths[j] = thin(laws[done:], ended - done, width, widest, 2 * budget)[0]
        done += lengths[j]
    return laws[:done], lengths


@kernel
def _binomial(
    hits: int, size: int, logs: tuple[float, float], log_factorial: Table
) -> float:
    ways = log_choose(size, hits, log_factorial)
    return math.exp(ways + hits * logs[0] + (size - hits) * logs[1])


@kernel
def likely_hits(
    size: int, share: float, smallest: float, pmf: Floats
) -> tuple[int, int]:
    """Fill in the binomial chances down to `smallest`, and return their range."""
    fewest = most = int(share * (size + 1))
    pmf[most] = total = 1.0
    odds = share / (1 - share)
    while most < size and pmf[most] > smallest:
        pmf[most + 1] = pmf[most] * odds * (size - most) / (most + 1)
        most += 1
        total += pmf[most]
    while fewest and pmf[fewest] > smallest:
        pmf[fewest - 1] = pmf[fewest] * fewest / (odds * (size - fewest + 1))
        fewest -= 1
        total += pmf[fewest]
    for hits in range(fewest, most + 1):
        pmf[hits] /= total
    return fewest, most
