"""The tail of the partial AUC in large samples, as a mixture of Mann-Whitney tails.

Condition on the block in which the last control in reach falls, and on the controls
before it and in it. That fixes the last strip, and the area before it is the
Mann-Whitney statistic of the samples passed.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..._jit import kernel
from ..._typing import Floats
from .._ranking import block_end
from ._conditioning import sum_tail
from ._hypergeometric import Table, log_pmf, pmf_step
from ._pauc_walk import last_strip
from ._saddlepoint import (
    edgeworth_tail,
    is_nearly_normal,
    normal_tail,
    standard_moments,
)


def mixture_tails(
    ends: NDArray,
    n_blocks: NDArray,
    n_cases: NDArray,
    n_controls: NDArray,
    rows: NDArray,
    targets: Floats,
    reach: Floats,
    log_factorial: Table,
) -> Floats:
    """Guess each tail, to know which terms matter; repeat if it is much smaller."""
    tails = np.ones(len(rows))
    score, size = np.empty((2, len(log_factorial)))
    for i, j in enumerate(rows):
        feature = ends[j], n_blocks[j], n_cases[j], n_controls[j], reach[j], targets[i]
        guess = 0.2
        while targets[i] > 0 and guess > 0:
            tails[i], pending = _mixture(*feature, guess, log_factorial, score, size)
            for chance, above, before, seen, area in pending:
                # The area is 0 when the cases take the last `above` of the ranks.
                total = area - above * (before + (above + 1) / 2)
                tails[i] += chance * sum_tail(
                    score[:seen], size[:seen], above, total, 0.5, log_factorial
                )
            if tails[i] >= guess / 5:
                break
            guess = max(tails[i], guess**2 / 100)
    return tails


@kernel
def _mixture(
    ends: NDArray,
    n_blocks: int,
    n1: int,
    n0: int,
    reach: float,
    target: float,
    guess: float,
    log_factorial: Table,
    score: Floats,
    size: Floats,
) -> tuple[float, list[tuple[float, int, int, int, float]]]:
    """Sum the terms that a series gives well enough, and list the others.

    `score` and `size` receive the blocks passed, scored by minus their mean rank.
    """
    n, strips = n1 + n0, math.ceil(reach)
    cutoff = math.log(guess) - 12
    pending = [(0.0, 0, 0, 0, 0.0) for _ in range(0)]
    tail = s2 = s3 = s4 = 0.0  # with the sums of the scores' powers
    b = passed = largest = runner_up = 0
    while passed < n1 + strips and passed < n:
        members, left = block_end(ends, n_blocks, b + 1) - passed, n - passed
        mean, t = -(passed + 1) / 2, max(passed, 1)
        squares = s2 - t * mean**2
        cubes = s3 - 3 * mean * s2 + 2 * t * mean**3
        fourths = s4 - 4 * mean * s3 + 6 * mean**2 * s2 - 3 * t * mean**4
        most_before, is_live = min(strips - 1, passed), False
        for before in range(most_before, max(0, strips - members, passed - n1) - 1, -1):
            log_chance = log_pmf(before, passed, n0, n, log_factorial)
            if log_chance < cutoff:
                if before * n < passed * n0:
                    break
                continue
            is_live = True
            above, width, marked = passed - before, reach - before, n0 - before
            sd = skewness = kurtosis = 0.0
            if b > 1 and above and before:
                sd, skewness, kurtosis = standard_moments(
                    passed, above, squares, cubes, fourths
                )
            is_regular = is_nearly_normal(skewness, kurtosis) and (
                (6 * largest <= passed and min(above, before) >= 8)
                or (passed - largest) * above * before >= 25 * t * t
            )
            window = 0.05 * sd * is_regular
            controls = max(strips - before, members - n1 + above)
            most, typical = min(members, marked), members * marked / left
            stride = 1 + members // 64
            while controls + stride < typical and cutoff - 6 > log_chance + log_pmf(
                controls + stride, members, marked, left, log_factorial
            ):
                controls += stride
            chance = pooled = pooled_area = first_area = 0.0
            smallest = math.exp(cutoff - 6)
            while controls <= most:
                if chance < 1e-250:
                    chance = math.exp(
                        log_chance
                        + log_pmf(controls, members, marked, left, log_factorial)
                    )
                area = target - last_strip(width, above, members - controls, controls)
                if not pooled:
                    first_area = area
                pooled += chance
                pooled_area += chance * (area - first_area)
                chance *= pmf_step(controls, members, marked, left)
                controls += 1
                is_last = controls > most or (controls > typical and chance <= smallest)
                following = target - last_strip(
                    width, above, members - controls, controls
                )
                # Terms whose thresholds barely differ share one evaluation.
                if pooled and (is_last or following - first_area > window):
                    area = first_area + pooled_area / pooled
                    excess = area - above * before / 2
                    if sd == 0 or area <= 0 or area > above * before:
                        tail += pooled * (excess <= 0)
                    else:
                        lattice = 0.5 if largest > 1 else 1.0
                        z = (
                            excess - area + (math.ceil(area / lattice) - 0.5) * lattice
                        ) / sd
                        doubt = (
                            normal_tail(abs(z)) if is_regular else math.exp(-z * z / 4)
                        )
                        # Blocks of like size make the area move in steps of that size.
                        lumps = (runner_up - 1) * max(0.0, z + 0.8) / (2 * sd)
                        if is_regular and z < 2.5 and lumps < 0.05:
                            tail += pooled * edgeworth_tail(z, skewness, kurtosis)
                        elif pooled * doubt < 0.0003 * guess or guess < 1e-14:
                            tail += pooled * normal_tail(z)
                        else:
                            pending.append((pooled, above, before, b, area))
                    pooled = pooled_area = 0.0
                if is_last or first_area > above * before:
                    break
        if not is_live and passed * n0 > strips * n:
            break
        score[b], size[b] = -(passed + (members + 1) / 2), members
        s2 += members * score[b] ** 2
        s3 += members * score[b] ** 3
        s4 += members * score[b] ** 4
        runner_up = max(runner_up, min(largest, members))
        b, passed, largest = b + 1, passed + members, max(largest, members)
    return tail, pending
