"""The exact tail of a sum of k scores out of a few, which fall from first to last."""

import math

import numpy as np
from numpy.typing import NDArray

from ..._jit import kernel
from ..._typing import Floats


@kernel
def lattice_tails(items: Floats, k: int, thresholds: Floats, lattice: float) -> Floats:
    """Do as `enumerated_tails` does, far faster, for multiples of `lattice`."""
    n, most, width = len(items), 0.0, 1
    losses = np.empty(n, np.int64)
    for i in range(n):
        losses[i] = round((items[0] - items[i]) / lattice)
    for i in range(k):
        most += items[i]
        width += losses[n - 1 - i] - losses[i]
    # ways[c, u] sets of c items so far fall u steps short of the c highest.
    ways, lengths = np.zeros((k + 1, width), np.int32), np.ones(k + 1, np.int64)
    ways[0, 0] = 1
    for i in range(n):
        for c in range(min(k, i + 1), max(0, k - n + i), -1):
            shift, length = losses[i] - losses[c - 1], lengths[c - 1]
            for u in range(length):
                ways[c, np.uint64(u + shift)] += ways[c - 1, u]
            lengths[c] = length + shift
    for u in range(1, width):
        ways[k, u] += ways[k, u - 1]
    tails = np.empty(len(thresholds))
    for i in range(len(thresholds)):
        steps = min(math.floor((most - thresholds[i]) / lattice), width - 1)
        tails[i] = ways[k, steps] / ways[k, width - 1] if steps >= 0 else 0.0
    return tails


@kernel
def enumerated_tails(items: Floats, k: int, thresholds: Floats) -> Floats:
    """Return P(sum of k of the `items` >= threshold), for each threshold.

    The subset sums of one part are indexed, and looked up once per threshold and sum
    of the other. The more thresholds, the larger the indexed part.
    """
    n = len(items)
    indexed = min(n, 20, (n + 1 + int(math.log2(len(thresholds)))) // 2)
    tolerance = 1e-14 * n * max(items[0], -items[-1])
    first = _subset_sums(items[:indexed], k, tolerance)
    second = _subset_sums(items[indexed:], k, tolerance)
    total = 1
    for i in range(k):
        total = total * (n - i) // (i + 1)
    return _count_pairs(*first, *second, thresholds) / total


@kernel
def _subset_sums(
    items: Floats, most: int, tolerance: float
) -> tuple[Floats, Floats, NDArray[np.int64]]:
    """List the distinct sums of c items, rising, at ``starts[c]:starts[c + 1]``."""
    room = 2 ** len(items)
    work = np.empty((4, room))
    sums, ways, new_sums, new_ways = work[0], work[1], work[2], work[3]
    starts, new_starts = np.ones(most + 2, np.int64), np.ones(most + 2, np.int64)
    sums[0], ways[0], starts[0], new_starts[0] = 0.0, 1.0, 0, 0
    for item in items:
        at = 0
        for count in range(most + 1):
            without, without_end = starts[count], starts[count + 1]
            within, within_end = starts[max(count - 1, 0)], starts[count]
            previous = -np.inf
            while without < without_end or within < within_end:
                if within == within_end or (
                    without < without_end and sums[without] < sums[within] + item
                ):
                    value, number = sums[without], ways[without]
                    without += 1
                else:
                    value, number = sums[within] + item, ways[within]
                    within += 1
                if value - previous <= tolerance:
                    new_ways[at - 1] += number
                else:
                    new_sums[at], new_ways[at], previous = value, number, value
                    at += 1
            new_starts[count + 1] = at
        sums, new_sums, ways, new_ways = new_sums, sums, new_ways, ways
        starts, new_starts = new_starts, starts
    return sums, ways, starts


@kernel
def _count_pairs(
    sums: Floats,
    ways: Floats,
    starts: NDArray[np.int64],
    other_sums: Floats,
    other_ways: Floats,
    other_starts: NDArray[np.int64],
    thresholds: Floats,
) -> Floats:
    k = len(starts) - 2
    counts = np.zeros(len(thresholds))
    bucket_starts = np.empty(starts[-1] + 2, np.int64)
    for count in range(k + 1):
        first, last = starts[count], starts[count + 1] - 1
        others = range(other_starts[k - count], other_starts[k - count + 1])
        if last < first or not len(others):
            continue
        for at in range(last - 1, first - 1, -1):
            ways[at] += ways[at + 1]
        low, high = sums[first], sums[last]
        scale = (last - first) / (high - low) if high > low else 0.0
        bucket = 0
        for at in range(first, last + 1):
            while bucket <= int((sums[at] - low) * scale):
                bucket_starts[bucket] = at
                bucket += 1
        bucket_starts[bucket] = last
        for other in others:
            for i in range(len(thresholds)):
                needed = max(low, thresholds[i] - other_sums[other])
                if needed > high:
                    continue
                bucket = int((needed - low) * scale)
                at, stop = bucket_starts[bucket], bucket_starts[bucket + 1]
                while at < stop:
                    middle = (at + stop) // 2
                    at, stop = (
                        (middle + 1, stop) if sums[middle] < needed else (at, middle)
                    )
                counts[i] += ways[at] * other_ways[other]
    return counts
