"""The null distribution of each stratum's statistic, as a list of atoms."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._typing import Floats
from ._null._atoms import CHANCE, COLUMNS, VALUE, VARIANCE, Laws
from ._null._hypergeometric import log_factorials
from ._null._pauc import controls_in_reach
from ._null._sensitivity import allowed_controls
from ._null._stratified_saddlepoint import block_scores
from ._null._stratum_leads import lead_tails
from ._null._stratum_walk import AREA, CASES, SCORES, walk_laws
from ._rank_statistics import AUC, PartialAUC, RankStatistic, ScoreSum, Sensitivity
from ._ranking import Ties

Integers = NDArray[np.int64]


class Precision(NamedTuple):
    """The smallest chance that a law must hold, and its bins to an SD."""

    floor: float
    per_sd: float

    @property
    def z(self) -> float:
        """The SDs above its mean at which a normal tail is below the floor."""
        return math.sqrt(-2 * math.log(self.floor))

    @property
    def budget(self) -> float:
        """The atoms that a walk may keep before it starts to widen its bins."""
        return 3.0 * self.per_sd**2


EXACT = Precision(1e-300, 1e9)


def stratum_laws(statistic: RankStatistic, ties: Ties, precision: Precision) -> Laws:
    """Return the law of the raw value for each row of `ties`, which must be whole."""
    n = ties.n_cases + ties.n_controls
    columns = np.arange(ties.n_blocks.max() + 1)
    is_filled = columns <= ties.n_blocks[:, None]
    ends = np.where(is_filled, ties.ends[:, : len(columns)], n[:, None])
    if isinstance(statistic, AUC | ScoreSum):
        return _score_sums(statistic, ties, np.diff(ends), precision)
    if isinstance(statistic, PartialAUC | Sensitivity):
        return _tops(statistic, ties, np.diff(ends), precision)
    return _leads(ties, ends, precision)


def _tops(
    statistic: PartialAUC | Sensitivity,
    ties: Ties,
    sizes: Integers,
    precision: Precision,
) -> Laws:
    n1, n0 = ties[2:]
    if isinstance(statistic, PartialAUC):
        kind, reach = AREA, controls_in_reach(statistic.top, n0)
    else:
        distinct, which = np.unique(n0, return_inverse=True)
        allowed = [allowed_controls(statistic.top, n) for n in distinct.tolist()]
        kind, reach = CASES, np.take(allowed, which) + 1.0
    # A first block that is longer than the reach averages over more samples.
    narrowing = np.sqrt(np.minimum(1, reach * (n1 + n0) / n0 / sizes[:, 0]))
    widths = statistic.null_scale(n1, n0)[1] * narrowing / precision.per_sd
    rest = (
        reach,
        widths,
        precision.budget,
        precision.floor,
        log_factorials((n1 + n0).max()),
    )
    return Laws(*walk_laws(kind, sizes, np.empty((0, 0)), n1, n0, *rest))


def _score_sums(
    statistic: AUC | ScoreSum, ties: Ties, sizes: Integers, precision: Precision
) -> Laws:
    """Walk if few samples lie outside the largest block; else the sum is smooth."""
    (n1, n0), n = ties[2:], sizes.sum(axis=1)
    *table, lattice = statistic._scores(ties)
    scores = block_scores(*ties[:2], *table, lattice)[:, : sizes.shape[1]]
    if isinstance(statistic, AUC):
        scores = scores + (n0 + (n1 + 1) / 2)[:, None]
    # Running sums, unlike others, do not round differently in a wider array.
    mean = (scores * sizes).cumsum(axis=1)[:, -1] / n
    squares = ((scores - mean[:, None]) ** 2 * sizes).cumsum(axis=1)[:, -1]
    sd = np.sqrt(squares * n1 * n0 / (n * (n - 1)))
    widths = np.maximum(sd, lattice) / precision.per_sd
    others = n - sizes.max(axis=1)
    is_short = others < np.clip(4 * precision.per_sd, 30, 48)
    if precision.z > 6:  # far tails of short strata lie where every step counts
        widths[is_short] = lattice / 2
    is_walked = is_short | ((others <= 200) & (4 * others <= n))
    is_walked |= (ties.n_blocks == 2) | ((ties.n_blocks == 3) & (others <= 400))
    parts = []
    if (rows := np.flatnonzero(is_walked)).size:
        # The largest block goes last, where it takes whichever labels are left. Low
        # scores go first, since theirs are the sums that spread least.
        place = np.where(sizes, -np.arange(sizes.shape[1]), 2)
        place[np.arange(len(n)), sizes.argmax(axis=1)] = 1
        order = place[rows].argsort(axis=1)
        blocks = sizes[rows[:, None], order], scores[rows[:, None], order]
        rest = (
            n0[rows] + 1.0,
            widths[rows],
            precision.budget,
            precision.floor,
            log_factorials(n.max()),
        )
        parts.append(Laws(*walk_laws(SCORES, *blocks, n1[rows], n0[rows], *rest)))
    if (rows := np.flatnonzero(~is_walked)).size:
        taken = np.diff(np.minimum(sizes.cumsum(axis=1), n1[:, None]), prepend=0)
        largest = (scores * taken).cumsum(axis=1)[:, -1]
        own = (field[rows] for field in (n1 * mean, sd, largest))
        row, at, edges, following = _grid(*own, lattice, precision)
        tails = np.where(at, statistic.tails(ties, rows[row], edges), 1)
        variances = ((following - edges) ** 2 - lattice**2) / 12
        parts.append(
            _from_tails(tails, (edges + following - lattice) / 2, variances, at)
        )
    atoms, lengths = map(np.concatenate, zip(*parts, strict=True))
    owners = np.argsort(~is_walked, kind="stable")
    order = owners.repeat(lengths).argsort(kind="stable")
    return Laws(atoms[order], lengths[owners.argsort()])


def _grid(
    mean: Floats, sd: Floats, largest: Floats, lattice: float, precision: Precision
) -> tuple[Integers, Integers, Floats, Floats]:
    """Return the row, place and edges of bins, which narrow towards the largest sum."""
    step, bend = np.maximum(sd / precision.per_sd, lattice), 6 * precision.per_sd
    range_ = mean + np.outer([-5, 1.6 * precision.z], sd)
    steps = np.maximum(largest - range_, 0) / step
    first, last = np.ceil((steps + np.sqrt(steps * (steps + 4 * bend))) / 2)
    row, at = _ragged((first - last).astype(np.int64) + 1)
    left = first[row] - at - np.array([[0], [1]])
    below = np.ceil(step[row] / lattice * left * np.abs(left) / (left + bend) - 1e-9)
    edges, following = largest[row] - lattice * np.where(left < 0, -1, below)
    kept = (edges < following) | (at == 0)
    return row[kept], at[kept], edges[kept], following[kept]


def _ragged(lengths: Integers) -> tuple[Integers, Integers]:
    """Return the row and the place in it of each item, for rows of these lengths."""
    row = np.arange(len(lengths)).repeat(lengths)
    return row, np.arange(len(row)) - (lengths.cumsum() - lengths)[row]


def _from_tails(tails: Floats, values: Floats, variances: Floats, at: Integers) -> Laws:
    """Make an atom of each bin, given the tail at its lower edge and its place."""
    chances = tails - np.append(tails[1:] * (at[1:] > 0), 0)
    kept = np.flatnonzero(chances > 1e-13 * tails)
    atoms = np.zeros((len(kept), COLUMNS))
    for column, field in (CHANCE, chances), (VALUE, values), (VARIANCE, variances):
        atoms[:, column] = field[kept]
    return Laws(atoms, np.bincount((at == 0).cumsum()[kept] - 1))


def _leads(ties: Ties, ends: Integers, precision: Precision) -> Laws:
    """Ask for few tails of the Kolmogorov-Smirnov lead, and interpolate the others.

    One more case adds n to the lead, so its values recur at the same *phases* in each
    period of n. The tail is a staircase, but at one phase it is smooth.
    """
    n1, n0 = ties[2:]
    n = n1 + n0
    shares = ends / n[:, None]
    spreads = shares * (1 - shares)
    sd = np.sqrt(spreads.max(axis=1) * n1 * n0 / (n - 1))  # in periods
    n_bins = (
        np.ceil(np.minimum(3 / sd, 0.7) * precision.per_sd / 2).astype(np.int64) * 2
    )
    n_bins[sd > 2 * precision.per_sd] = 1
    has_few = ties.n_blocks * np.maximum(1, sd / 2) <= 3 * precision.per_sd
    n_bins = np.where(has_few, n, np.minimum(n_bins, n))
    n_phases, *phases = _phases(ends, spreads, n1, n, n_bins)
    full = (np.minimum(ends, n1[:, None]) - shares * n1[:, None]).max(axis=1) + 1e-9
    last = np.minimum(full, precision.z * sd + precision.z**2 / 8).astype(np.int64)
    stride = np.maximum(1, sd * max(1, precision.z / 8)).astype(np.int64)
    # The curve bends where the lead runs out of room, so there all tails are asked for.
    last_node = np.minimum(np.ceil(last / stride), full // stride - 2).astype(np.int64)
    stride[last_node < 2] = 1
    last = np.maximum(last, last_node * stride)

    # Each row starts with the atom at 0, as the last phase of period -1.
    row, at = _ragged((last + 1) * n_phases + 1)
    count, step = n_phases[row], stride[row]
    period, phase = np.divmod(at - 1, count)
    edges, values, variances = np.take(
        phases, phase + n_phases.cumsum()[row] - count, 1
    )
    last_node = last_node[row]
    is_node = (period % step == 0) | (period > last_node * step)
    tails, asked = np.ones(len(at)), np.flatnonzero(is_node | (at == 0))
    base, starts = period * n[row], np.append(0, np.bincount(row[asked]).cumsum())
    depth = precision.z + 0.3 + (stride > 1) * stride / sd
    tails[asked] = lead_tails(ends, n1, starts, (base + edges)[asked], depth)
    if (between := np.flatnonzero(~is_node & (at > 0))).size:
        period, step, count = period[between], step[between], count[between]
        node = np.clip(np.rint(period / step), 1, last_node[between] - 1).astype(int)
        middle, x = between + (node * step - period) * count, period / step - node
        logs = np.log(np.maximum(tails, 1e-305))
        low, mid, high = (logs[middle + side * step * count] for side in (-1, 0, 1))
        curve = mid + x * (high - low) / 2 + x * x * (high + low - 2 * mid) / 2
        tails[between] = np.exp(np.clip(curve, high, low))
    return _from_tails(tails, (base + values) * (at > 0), variances * (at > 0), at)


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
