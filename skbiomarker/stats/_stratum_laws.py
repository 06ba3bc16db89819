"""The null distribution of each stratum's statistic, as a list of atoms."""

import numpy as np

from .._typing import Floats
from ._null._hypergeometric import log_factorials
from ._null._laws import (
    EXACT,
    ROUGH,
    SHARED,
    Integers,
    Laws,
    Precision,
    from_tails,
    ragged,
)
from ._null._pauc import controls_in_reach
from ._null._score_sums import block_scores
from ._null._sensitivity import allowed_controls
from ._null._stratum_leads import lead_laws
from ._null._stratum_walk import AREA, CASES, SCORES, walk_laws
from ._rank_statistics import (
    AUC,
    KolmogorovSmirnov,
    PartialAUC,
    RankStatistic,
    ScoreSum,
    Sensitivity,
)
from ._ranking import Ties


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
    if isinstance(statistic, KolmogorovSmirnov):
        return lead_laws(ties, ends, precision)
    raise NotImplementedError(f"{statistic} has no null distribution within strata.")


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
    if kind == CASES:  # whole numbers, and few of them
        widths = np.minimum(widths, 1)
    elif precision is not EXACT:  # many strips leave no lumps to resolve
        widths *= np.clip(reach / (8 if precision is ROUGH else 60), 1, 2.5)
    return _walk(kind, sizes, np.empty((0, 0)), n1, n0, reach, widths, precision)


def _walk(
    kind: int,
    sizes: Integers,
    scores: Floats,
    n1: Integers,
    n0: Integers,
    reach: Floats,
    widths: Floats,
    precision: Precision,
) -> Laws:
    budget, table = 3.0 * precision.per_sd**2, log_factorials((n1 + n0).max())
    limits = widths, budget, precision.floor
    return Laws(*walk_laws(kind, sizes, scores, n1, n0, reach, *limits, table))


def _score_sums(
    statistic: AUC | ScoreSum, ties: Ties, sizes: Integers, precision: Precision
) -> Laws:
    """Walk if few samples or labels are free to move; else the sum is smooth."""
    (n1, n0), n = ties[2:], sizes.sum(axis=1)
    table = statistic._scores(ties)
    lattice = table[2]
    scores = block_scores(ties.ends, ties.n_blocks, *table)[:, : sizes.shape[1]]
    if isinstance(statistic, AUC):
        scores = scores + (n0 + (n1 + 1) / 2)[:, None]
    # Running sums, unlike others, do not round differently in a wider array.
    mean = (scores * sizes).cumsum(axis=1)[:, -1] / n
    squares = ((scores - mean[:, None]) ** 2 * sizes).cumsum(axis=1)[:, -1]
    sd = np.sqrt(squares * n1 * n0 / (n * (n - 1)))
    widths = np.maximum(sd, lattice) / precision.per_sd
    others = n - sizes.max(axis=1)
    is_short = others * np.minimum(n1, n0) <= (10_000 if precision is SHARED else 4000)
    if precision is not ROUGH:  # far tails of short strata lie where every step counts
        widths[is_short & (sd <= 110 * lattice)] = lattice / 2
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
        design, never = (n1[rows], n0[rows]), np.full(len(rows), n.max() + 1.0)
        parts.append(_walk(SCORES, *blocks, *design, never, widths[rows], precision))
    if (rows := np.flatnonzero(~is_walked)).size:
        taken = np.diff(np.minimum(sizes.cumsum(axis=1), n1[:, None]), prepend=0)
        largest = (scores * taken).cumsum(axis=1)[:, -1]
        own = (n1 * mean)[rows], sd[rows], largest[rows]
        row, at, edges, following = _grid(*own, lattice, precision)
        tails = np.where(at, statistic.tails(ties, rows[row], edges), 1)
        variances = ((following - edges) ** 2 - lattice**2) / 12
        values = (edges + following - lattice) / 2
        parts.append(from_tails(tails, values, variances, at))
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
    row, at = ragged((first - last).astype(np.int64) + 1)
    left = first[row] - at - np.array([[0], [1]])
    below = np.ceil(step[row] / lattice * left * np.abs(left) / (left + bend) - 1e-9)
    edges, following = largest[row] - lattice * np.where(left < 0, -1, below)
    kept = (edges < following) | (at == 0)
    return row[kept], at[kept], edges[kept], following[kept]
