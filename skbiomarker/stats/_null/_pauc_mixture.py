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
from ._saddlepoint import is_nearly_normal, normal_tail, standard_moments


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
    cutoff, share = math.log(guess) - 10, n0 / n
    smallest, spread = math.exp(cutoff - 3), share * (1 - share)
    pending = [(0.0, 0, 0, 0, 0.0) for _ in range(0)]
    tail = s2 = s3 = s4 = 0.0  # with the sums of the scores' powers
    b = passed = largest = runner_up = 0
    while passed < n1 + strips and passed < n:
        members, left = block_end(ends, n_blocks, b + 1) - passed, n - passed
        mean, t = -(passed + 1) / 2, max(passed, 1)
        squares = s2 - t * mean**2
        cubes = s3 - 3 * mean * s2 + 2 * t * mean**3
        fourths = s4 - 4 * mean * s3 + 6 * mean**2 * s2 - 3 * t * mean**4
        sd_before = math.sqrt(spread * passed * left / n)
        sd_controls = math.sqrt(spread * members * (left - members) / left)
        most_before, is_live = min(strips - 1, passed), False
        # A control fewer before the block adds at most this to the area.
        slope = passed / 2 + max(0.0, reach - share * passed) / share
        scale = min(math.sqrt(spread * max(squares, 0.0)) / slope, members**0.5 / 3)
        leap = _stride(sd_before, most_before - share * passed, scale)
        fewest_before = max(0, strips - members, passed - n1)
        for before in range(most_before - leap // 2, fewest_before - 1, -leap):
            log_chance = log_pmf(before, passed, n0, n, log_factorial) + math.log(leap)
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
            is_regular = is_nearly_normal(skewness / 1.5, kurtosis / 1.5) and (
                (6 * largest <= passed and min(above, before) >= 5)
                or (passed - largest) * above * before >= 4 * t * t
            )
            window = 0.15 * sd * is_regular
            controls = max(strips - before, members - n1 + above)
            most, typical = min(members, marked), members * marked / left
            slope = width**2 * members / (2 * max(typical, width) ** 2)
            scale = sd / slope / (1 if is_regular else 4)
            stride = _stride(sd_controls, typical - controls, scale)
            # Blocks of like size make the area move in steps of that size, but the
            # more thresholds the mixture has, the more such lumps average out.
            lumps = (runner_up - 1) / (2 * sd * max(1.0, sd_before / 1.5))
            lumps /= 1 + min(4.0, 8 * slope * sd_controls / max(runner_up, 1))
            rare = math.sqrt(2 * (log_chance - cutoff + 3))
            skipped = typical - rare * (sd_controls + rare / 6) - controls
            controls += max(0, int(skipped)) // stride * stride + stride // 2
            chance = pooled = pooled_area = first_area = 0.0
            following = target - last_strip(width, above, members - controls, controls)
            while controls <= most:
                if chance < 1e-250 or stride > 1:
                    chance = stride * math.exp(
                        log_chance
                        + log_pmf(controls, members, marked, left, log_factorial)
                    )
                if not pooled:
                    first_area = following
                pooled += chance
                pooled_area += chance * (following - first_area)
                if stride == 1:
                    chance *= pmf_step(controls, members, marked, left)
                controls += stride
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
                        rounded = (math.ceil(area / lattice) - 0.5) * lattice
                        z = (excess - area + rounded) / sd
                        own, is_close = _series(z, skewness, kurtosis)
                        error = lumps * max(0.0, z + 0.8)
                        if is_regular and is_close and error < 0.1:
                            tail += pooled * min(1.0, own * (1 + error / 2))
                        elif guess < 1e-14 or 0.001 * guess > pooled * (
                            normal_tail(abs(z)) if is_regular else math.exp(-z * z / 4)
                        ):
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


@kernel
def _stride(sd: float, room: float, scale: float) -> int:
    """Return how many counts one term may stand for, as in the midpoint rule.

    The count has this `sd` and is cut off at `room` from its mean, and the tail that it
    leads to changes over `scale` counts. The rule is all but exact away from a cut.
    """
    longest = min(sd / (1.5 if room > 6 * sd else 3.0), 1.2 * scale)
    return int((longest - 1) / 2) * 2 + 1 if longest >= 3 else 1


@kernel
def _series(z: float, skewness: float, kurtosis: float) -> tuple[float, bool]:
    """Return the tail by a Cornish-Fisher series, and whether its terms are small."""
    first, second = skewness * (z * z - 1) / 6, kurtosis * z * (z * z - 3) / 24
    shifted = z - first - second + skewness**2 * z * (4 * z * z - 7) / 36
    is_close = abs(z) < 2.5 or abs(first) + abs(second) < 0.04 * abs(z)
    return normal_tail(shifted), is_close
