"""Many tails of one stratum's Kolmogorov-Smirnov lead, in one walk over its blocks."""

import math

import numpy as np
from numpy.typing import NDArray

from ..._jit import kernel, summing_kernel
from ..._typing import Floats
from .._ranking import EXACT_UP_TO
from ._stratum_walk import likely_hits


@kernel
def lead_tails(
    ends: NDArray[np.int64],
    n_cases: NDArray[np.int64],
    starts: NDArray[np.int64],
    thresholds: Floats,
    depths: Floats,
) -> Floats:
    """Return row j's tails at the rising ``thresholds[starts[j]:starts[j + 1]]``.

    The first threshold of a row stands for 0. Paths are followed up to ``depths[j]`` SDs.
    """
    tails = np.empty(len(thresholds))
    for j in range(len(ends)):
        n1, n, levels = n_cases[j], ends[j, -1], thresholds[starts[j] : starts[j + 1]]
        width, share, z, pmf = len(levels), n1 / n, depths[j], np.empty(n + 1)
        # reached[(c - low) * width + k]: the chance of c cases so far, labels being
        # drawn independently, and of a lead that has reached level k.
        reached, low, high = np.zeros(width), 0, 0
        reached[0] = 1.0
        for b in range(1, ends.shape[1]):
            passed, size = ends[j, b], ends[j, b] - ends[j, b - 1]
            if not size:
                break
            fewest, most = likely_hits(size, share, math.exp(-z * z / 2 - 3), pmf)
            sd = math.sqrt(share * (1 - share) * passed * (n - passed) / n)
            lag = 4.2 * sd + 2 if n > EXACT_UP_TO else n
            first = max(low + fewest, passed - n + n1, int(share * passed - lag))
            last = min(high + most, n1, int(share * passed + z * (sd + z / 8) + 1))
            moved = np.zeros((last - first + 1) * width)
            for hits in range(max(fewest, first - high), min(most, last - low) + 1):
                start, stop = max(low + hits, first), min(high + hits, last) + 1
                to, since = (start - first) * width, (start - hits - low) * width
                _add_share(moved, to, reached, since, (stop - start) * width, pmf[hits])
            count = 0
            for cases in range(max(first, int(share * passed)), last + 1):
                while count < width and levels[count] <= cases * n - passed * n1:
                    count += 1
                at = (cases - first) * width
                whole = moved[at]
                for k in range(at, at + count):
                    moved[np.uint64(k)] = whole
            reached, low, high = moved, first, last
        for k in range(width):
            tails[starts[j] + k] = reached[k] / reached[0]
    return tails


@summing_kernel
def _add_share(
    target: Floats, to: int, source: Floats, since: int, count: int, share: float
) -> None:
    for i in range(count):
        target[np.uint64(to + i)] += share * source[np.uint64(since + i)]
