"""The one-sided Kolmogorov-Smirnov distance times n0 n1: exact, ties or not."""

import math

import numpy as np
from numpy.typing import NDArray

from ..._jit import kernel, summing_kernel
from .._ranking import EXACT_UP_TO, block_end


@kernel
def largest_lead(
    ends: NDArray,
    n_blocks: NDArray,
    n_cases: NDArray,
    n_controls: NDArray,
    cases: NDArray,
) -> NDArray[np.float64]:
    """Return the observed statistic of each feature."""
    observed = np.empty(len(ends))
    for j in range(len(ends)):
        # Products of two 32-bit numbers vectorise.
        n1, n, lead = np.int32(n_cases[j]), np.int32(n_cases[j] + n_controls[j]), 0
        for b in range(n_blocks[j] + 1):
            lead = max(lead, cases[j, b] * n - ends[j, b] * n1)
        observed[j] = lead
    return observed


@summing_kernel
def hidden_lead(ends: NDArray, n_blocks: NDArray, rows: NDArray) -> NDArray[np.float64]:
    """Estimate how much of the largest lead lies within ties, in SDs of the walk.

    A walk that is seen every m steps falls short of its maximum by a multiple of the
    root of m (Siegmund 1979). A tail of 0.05 shrinks by about 3 times the result.
    """
    hidden = np.empty(len(rows))
    for i, j in enumerate(rows):
        total, row, n = 0.0, ends[j], float(ends[j, n_blocks[j]])
        for b in range(n_blocks[j]):
            start, stop = float(row[b]), float(row[b + 1])
            # A large lead is likeliest halfway.
            weight = max(1.0, 2.5 - abs(start + stop - n) * (3 / n))
            total += weight * (stop - start) * (math.sqrt(stop - start) - 1)
        hidden[i] = total / (n * math.sqrt(n))
    return hidden


@kernel
def ks_tails(
    ends: NDArray,
    n_blocks: NDArray,
    n_cases: NDArray,
    n_controls: NDArray,
    rows: NDArray,
    thresholds: NDArray,
) -> NDArray[np.float64]:
    """Walk the lattice of (samples, cases) passed, absorbing paths that lead enough."""
    tails = np.empty(len(rows))
    longest = 0
    for j in rows:
        longest = max(longest, n_cases[j] + n_controls[j])
    is_end = np.empty(longest + 1, np.bool_)
    paths = np.zeros(2 * (longest + 20))
    ramp = np.arange(longest + 20.0)
    for i, j in enumerate(rows):
        n, lead = n_cases[j] + n_controls[j], math.ceil(thresholds[i] - 1e-7)
        last = n_blocks[j] + n - ends[j, n_blocks[j]]
        first_size = block_end(ends[j], n_blocks[j], 1)
        last_size = n - block_end(ends[j], n_blocks[j], last - 1)
        # The last block need not be walked. Reversing the order and swapping the
        # groups keeps the statistic, so let that be the larger of the outer two.
        reverse = first_size > last_size
        for passed in range(n + 1):
            is_end[passed] = last == n
        for b in range(0 if last == n else last):
            end = block_end(ends[j], n_blocks[j], b)
            is_end[n - end if reverse else end] = True
        n1 = n_controls[j] if reverse else n_cases[j]
        steps = n - max(first_size, last_size)
        # A rare path that lags behind carries a still smaller share of the tail.
        negligible = 1e-5 if EXACT_UP_TO < n > last else 1e-10
        tails[i] = (
            _absorbed(is_end, steps, n1, n, lead, negligible, paths, ramp)
            if lead > 0
            else 1.0
        )
    return tails


@summing_kernel
def _absorbed(
    is_end: NDArray,
    steps: int,
    n1: int,
    n: int,
    lead: int,
    negligible: float,
    paths: NDArray,
    ramp: NDArray,
) -> float:
    # paths[now + a] is the chance of a cases so far, for a from low to high.
    now, after = 1, len(paths) // 2 + 1
    paths[now] = 1.0
    low = high = 0
    absorbed = 0.0
    for passed in range(steps):
        source, target = np.uint64(now + low - 1), np.uint64(after + low)
        paths[source] = paths[np.uint64(now + high + 1)] = 0.0
        high = min(high + 1, n1)
        per_sample = 1 / (n - passed)
        of_case = (n1 - low + 1) * per_sample
        of_control = (n - n1 - passed + low) * per_sample
        for k in range((high - low + 4) & -4):  # whole vectors; the excess is not read
            at = np.uint64(k)
            change = ramp[at] * per_sample
            paths[target + at] = paths[source + at] * (of_case - change) + paths[
                source + at + np.uint64(1)
            ] * (of_control + change)
        now, after = after, now
        if is_end[passed + 1]:
            while high >= low and high * n - (passed + 1) * n1 >= lead:
                absorbed += paths[np.uint64(now + high)]
                high -= 1
        if passed & 7 and low <= high:  # trimming the band costs more than a step
            continue
        while high >= low and paths[now + high] < 1e-300:
            high -= 1
        while low <= high and (
            (paths[now + low] < negligible and low * n < (passed + 1) * n1)
            or (n - n1 - (passed + 1 - low)) * n1 < lead
        ):
            low += 1
        if low > high:
            break
    return absorbed
