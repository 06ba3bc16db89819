"""The whole null distribution of one stratum's Kolmogorov-Smirnov lead."""

import math

import numpy as np
from numpy.typing import NDArray

from ..._jit import kernel, summing_kernel
from ..._typing import Floats
from .._ranking import EXACT_UP_TO, Ties
from ._laws import Integers, Laws, Precision, from_tails, ragged
from ._stratum_walk import likely_hits


def lead_laws(ties: Ties, ends: Integers, precision: Precision) -> Laws:
    """Ask for few tails of the Kolmogorov-Smirnov lead, and interpolate the others.

    One more case adds n to the lead, so its values recur at the same *phases* in each
    period of n. The tail is a staircase, but at one phase it is smooth.
    """
    n1, n0 = ties[2:]
    n = n1 + n0
    shares = ends / n[:, None]
    spreads = shares * (1 - shares)
    sd = np.sqrt(spreads.max(axis=1) * n1 * n0 / (n - 1))  # in periods
    n_bins = 2 * np.ceil(np.minimum(4.5 / sd, 1) * precision.phases / 2).astype(
        np.int64
    )
    # The wider the distribution, the less a fraction of a case matters.
    n_bins[sd > 5] = 2 * math.ceil(precision.phases / 4)
    n_bins[sd > 8] = math.ceil(precision.phases / 10)
    full = (np.minimum(ends, n1[:, None]) - shares * n1[:, None]).max(axis=1) + 1e-9
    # With few values, or little room above the mean, each value gets its own bin.
    has_few = ties.n_blocks * np.maximum(1, sd / 2) <= 3 * precision.per_sd
    has_few |= ties.n_blocks * full <= 5 * precision.per_sd**2
    n_bins = np.where(has_few, n, np.minimum(n_bins, n))
    n_phases, *phases = _phases(ends, spreads, n1, n, n_bins)
    last = np.minimum(full, precision.z * sd + precision.z**2 / 8).astype(np.int64)
    stride = np.maximum(1, sd).astype(np.int64)
    # The curve bends where the lead runs out of room, so there all tails are asked for.
    last_node = np.minimum(np.ceil(last / stride), full // stride - 2).astype(np.int64)
    stride[last_node < 2] = 1
    last = np.maximum(last, last_node * stride)

    # Each row starts with the atom at 0, as the last phase of period -1.
    row, at = ragged((last + 1) * n_phases + 1)
    count, step = n_phases[row], stride[row]
    period, phase = np.divmod(at - 1, count)
    phase += n_phases.cumsum()[row] - count
    edges, values, variances = (field[phase] for field in phases)
    last_node = last_node[row]
    is_node = (period % step == 0) | (period > last_node * step)
    tails, asked = np.ones(len(at)), np.flatnonzero(is_node | (at == 0))
    base, starts = period * n[row], np.append(0, np.bincount(row[asked]).cumsum())
    depth = precision.z + 0.3 + (stride > 1) * stride / sd
    tails[asked] = _tails(ends, n1, starts, (base + edges)[asked], depth)
    if (between := np.flatnonzero(~is_node & (at > 0))).size:
        period, step, count = period[between], step[between], count[between]
        node = np.clip(np.rint(period / step), 1, last_node[between] - 1).astype(int)
        middle, x = between + (node * step - period) * count, period / step - node
        logs = np.log(np.maximum(tails, 1e-305))
        low, mid, high = (logs[middle + side * step * count] for side in (-1, 0, 1))
        curve = mid + x * (high - low) / 2 + x * x * (high + low - 2 * mid) / 2
        tails[between] = np.exp(np.clip(curve, high, low))
    return from_tails(tails, (base + values) * (at > 0), variances * (at > 0), at)


def _phases(
    ends: Integers, spreads: Floats, n1: Integers, n: Integers, n_bins: Integers
) -> tuple[Integers, Floats, Floats, Floats]:
    """Bin the leads modulo n; count the used bins, and give edge, mean, variance."""
    row, block = np.nonzero(spreads)
    period, most = n[row], n_bins.max()
    lead = (-ends[row, block] * n1[row] - 1) % period + 1
    # Roughly the chance that the lead is largest at the end of this block.
    weight = spreads[row, block] * np.sqrt(ends[row, block + 1] - ends[row, block - 1])
    code = row * most + (lead - 1) * n_bins[row] // period
    total = np.bincount(code, weight)
    used = np.flatnonzero(total)
    mean = np.bincount(code, weight * lead) / np.maximum(total, 1e-300)
    variance = np.bincount(code, weight * (lead - mean[code]) ** 2)[used] / total[used]
    row, phase = np.divmod(used, most)
    edge = np.ceil(phase * n[row] / n_bins[row]) + 1
    return np.bincount(row), edge, mean[used], variance


@kernel
def _tails(
    ends: NDArray[np.int64],
    n_cases: NDArray[np.int64],
    starts: NDArray[np.int64],
    thresholds: Floats,
    depths: Floats,
) -> Floats:
    """Walk row j once for all its rising `thresholds`, from ``starts[j]`` on.

    The first threshold of a row stands for 0. Paths are followed to ``depths[j]`` SDs.
    """
    tails = np.empty(len(thresholds))
    for j in range(len(ends)):
        n1, n, levels = n_cases[j], ends[j, -1], thresholds[starts[j] : starts[j + 1]]
        width, share, z, pmf = len(levels), n1 / n, depths[j], np.empty(n + 1)
        # reached[(c - low) * width + k]: the chance of c cases so far, labels being
        # drawn independently, and of a lead that has reached level k.
        reached, moved = np.empty((n1 + 1) * width), np.empty((n1 + 1) * width)
        for k in range(width):
            reached[k] = k == 0
        smallest, low, high = math.exp(-z * z / 2 - 3), 0, 0
        fewest = most = previous = 0
        for b in range(1, ends.shape[1]):
            passed, size = ends[j, b], ends[j, b] - ends[j, b - 1]
            if not size:
                break
            if size != previous:
                (fewest, most), previous = likely_hits(size, share, smallest, pmf), size
            sd = math.sqrt(share * (1 - share) * passed * (n - passed) / n)
            lag = 4.2 * sd + 2 if n > EXACT_UP_TO else n
            first = max(low + fewest, passed - n + n1, int(share * passed - lag))
            last = min(high + most, n1, int(share * passed + z * (sd + z / 8) + 1))
            for k in range((last - first + 1) * width):
                moved[k] = 0.0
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
            reached, moved, low, high = moved, reached, first, last
        for k in range(width):
            tails[starts[j] + k] = reached[k] / reached[0]
    return tails


@summing_kernel
def _add_share(
    target: Floats, to: int, source: Floats, since: int, count: int, share: float
) -> None:
    for i in range(count):
        target[np.uint64(to + i)] += share * source[np.uint64(since + i)]
