"""The exact tail of the partial AUC under ties, by a walk over the blocks."""

import math

import numpy as np
from numpy.typing import NDArray

from ..._jit import kernel
from ..._typing import Floats
from .._ranking import EXACT_UP_TO, block_end
from ._hypergeometric import Table, log_pmf, pmf_step


@kernel
def last_strip(width: float, above: int, tied_cases: int, tied_controls: int) -> float:
    """Return the area under the first `width` controls of a block's diagonal."""
    return width * (above + tied_cases * width / (2 * tied_controls))


@kernel
def walk_tails(
    ends: NDArray,
    n_blocks: NDArray,
    n_cases: NDArray,
    n_controls: NDArray,
    rows: NDArray,
    targets: Floats,
    reach: Floats,
    log_factorial: Table,
) -> Floats:
    """Follow the chance of each (controls passed, doubled area) that is undecided."""
    tails = np.ones(len(rows))
    most_strips = most_area = 1
    for i, j in enumerate(rows):
        most_strips = max(most_strips, math.ceil(reach[j]))
        most_area = max(most_area, math.ceil(2 * targets[i]) + 1)
    chances, lengths = (
        np.zeros((most_strips, most_area)),
        np.zeros(most_strips, np.int64),
    )
    for i, j in enumerate(rows):
        if targets[i] > 0:
            tails[i] = _walk(
                ends[j],
                n_blocks[j],
                n_cases[j],
                n_controls[j],
                reach[j],
                targets[i],
                log_factorial,
                chances,
                lengths,
            )
    return tails


@kernel
def _walk(
    ends: NDArray,
    n_blocks: int,
    n1: int,
    n0: int,
    reach: float,
    target: float,
    log_factorial: Table,
    chances: NDArray,
    lengths: NDArray,
) -> float:
    """Take and leave `chances` all zero; row c is in use up to ``lengths[c]``."""
    n, strips = n1 + n0, math.ceil(reach)
    chances[0, 0], lengths[0] = 1.0, 1
    tail, undecided = 0.0, 1.0
    negligible = 0.0 if n <= EXACT_UP_TO else 0.002
    b = passed = 0
    while passed < n and undecided > negligible * tail:
        b += 1
        size, left = block_end(ends, n_blocks, b) - passed, n - passed
        per_sample, undecided = 1 / left, 0.0
        # From the last row up, so that a row has moved on before it receives.
        for before in range(strips - 1, -1, -1):
            length, above = lengths[before], passed - before
            if not length:
                continue
            fewest, most = max(0, size - n1 + above), min(size, n0 - before)
            if size == 1:
                chance = 1.0 if fewest else (n1 - above) * per_sample
            else:
                chance = math.exp(
                    log_pmf(fewest, size, n0 - before, left, log_factorial)
                )
            stay = 0.0 if fewest else chance
            at, reached = length, 0.0  # the chance of a doubled area of `at` or more
            for controls in range(fewest, most + 1):
                if controls > fewest and size == 1:
                    chance = 1 - chance
                elif controls > fewest and chance > 1e-250:
                    chance *= pmf_step(controls - 1, size, n0 - before, left)
                elif controls > fewest:
                    chance = math.exp(
                        log_pmf(controls, size, n0 - before, left, log_factorial)
                    )
                after, tied = before + controls, size - controls
                shift = controls * (2 * above + tied)
                if after < strips:
                    certain = shift / 2 + (reach - after) * (above + tied)
                else:
                    certain = last_strip(reach - before, above, tied, controls)
                needed = max(0, math.ceil(2 * (target - certain)))
                if after >= strips and needed >= length:
                    break
                while at > needed:
                    at -= 1
                    reached += chances[before, np.uint64(at)]
                while at < min(needed, length):
                    reached -= chances[before, np.uint64(at)]
                    at += 1
                tail += chance * reached if at < length else 0.0
                if controls == 0:
                    lengths[before] = at
                elif after < strips and at:
                    for area in range(at):
                        moved = chance * chances[before, area]
                        chances[after, np.uint64(area + shift)] += moved
                        undecided += moved
                    lengths[after] = max(lengths[after], at + shift)
            kept = lengths[before] = 0 if fewest else lengths[before]
            for area in range(length):
                chances[before, area] *= stay if area < kept else 0.0
                undecided += chances[before, area]
        passed += size
    for before in range(strips):
        for area in range(lengths[before]):
            chances[before, area] = 0.0
        lengths[before] = 0
    return tail + undecided
