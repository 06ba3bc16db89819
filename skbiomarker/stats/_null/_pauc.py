"""The area under the ROC curve up to `reach` = max_fpr n0 controls, times n0 n1."""

import math

import numpy as np
from numpy.typing import NDArray

from ..._jit import kernel
from .._ranking import EXACT_UP_TO, Ties, group_by_key
from ._hypergeometric import Table, log_factorials, log_pmf
from ._pauc_mixture import mixture_tails
from ._pauc_walk import last_strip, walk_tails
from ._saddlepoint import Vector

# Limits on the steps of the two exact methods; the first admits 500 per group.
_UNTIED_STEPS = 500**3
_WALK_STEPS = 100_000


@kernel
def controls_in_reach(max_fpr: float, n_controls: NDArray) -> Vector:
    """Return max_fpr n0, as a whole number if only rounding keeps it from one."""
    reach = np.empty(len(n_controls))
    for j in range(len(reach)):
        product = max_fpr * n_controls[j]
        is_whole = abs(product - np.rint(product)) < 1e-12 * product
        reach[j] = np.rint(product) if is_whole else product
    return reach


@kernel
def partial_areas(
    ends: NDArray, n_blocks: NDArray, cases: NDArray, reach: Vector
) -> Vector:
    """Return the observed statistic of each feature."""
    observed = np.zeros(len(ends))
    for j in range(len(ends)):
        doubled = 0
        for b in range(n_blocks[j]):
            above, before = cases[j, b], ends[j, b] - cases[j, b]
            tied = cases[j, b + 1] - above
            controls = ends[j, b + 1] - ends[j, b] - tied
            if before + controls >= reach[j]:
                strip = last_strip(reach[j] - before, above, tied, controls)
                observed[j] = doubled / 2 + strip
                break
            doubled += controls * (2 * above + tied)
    return observed


def pauc_tails(ties: Ties, rows: NDArray, thresholds: Vector, max_fpr: float) -> Vector:
    """Use an exact method where it is affordable, and the mixture elsewhere."""
    reach = controls_in_reach(max_fpr, ties.n_controls)
    n1, n0, width = ties.n_cases[rows], ties.n_controls[rows], reach[rows]
    table = log_factorials((n1 + n0).max())
    targets = thresholds - 1e-11 * np.abs(thresholds)
    strips = np.ceil(width)
    height = np.minimum(n1, (2 * strips + 40) * n1 / n0)
    n_blocks = ties.n_blocks[rows]
    by_recurrence = ties.ends[rows, n_blocks] == n_blocks
    by_recurrence &= (strips * height**2 <= _UNTIED_STEPS) | (np.maximum(n1, n0) <= 500)
    depth = 2 * (strips * (n1 + n0) / n0 + targets / width)
    by_walk = (strips * (targets + 1) * depth <= _WALK_STEPS) | (n1 + n0 <= EXACT_UP_TO)
    tails = np.empty(len(rows))
    chosen = np.flatnonzero(by_recurrence)
    for group in group_by_key(strips[chosen]) if chosen.size else ():
        at = chosen[group]
        tails[at] = _untied_tails(n1[at], n0[at], width[at], targets[at], table)
    for method, mask in (walk_tails, by_walk), (mixture_tails, ~by_walk):
        if (at := np.flatnonzero(mask & ~by_recurrence)).size:
            tails[at] = method(*ties, rows[at], targets[at], reach, table)
    return tails


@kernel
def _untied_tails(
    n_cases: NDArray,
    n_controls: NDArray,
    reach: Vector,
    targets: Vector,
    log_factorial: Table,
) -> Vector:
    """Mix over the cases above the last control in reach, which all features share.

    Given `above` of them, the area of the whole strips is a Mann-Whitney statistic,
    whose distribution is the Gaussian binomial coefficient.
    """
    strips = math.ceil(reach[0]) - 1
    tails, chances = np.zeros(len(targets)), np.zeros(len(targets))
    active, n_active = np.arange(len(targets)), len(targets)
    pmf = np.ones(1)
    above = 0
    while n_active:
        most = above * strips
        if above:
            pmf = _next_mann_whitney(pmf, above, strips)
        at_most = np.cumsum(pmf)
        n_before, n_active = n_active, 0
        for slot in range(n_before):
            i = active[slot]
            n1, n0, passed = n_cases[i], n_controls[i], above + strips
            if chances[i] > 1e-250:
                step = passed * (n1 - above + 1) / (above * (n1 + n0 - passed))
                chances[i] *= step
            else:
                chances[i] = math.exp(
                    log_pmf(strips, passed, n0, n1 + n0, log_factorial)
                )
                chances[i] *= (n0 - strips) / (n1 + n0 - passed)
                step = 0.0 if above * n0 > (strips + 1) * n1 and not chances[i] else 1.0
            needed = math.ceil(targets[i] - above * (reach[i] - strips))
            if needed <= most:  # by symmetry, P(U >= needed) = P(U <= most - needed)
                tails[i] += chances[i] * at_most[most - max(needed, 0)]
            is_done = step < 1 and chances[i] <= 1e-13 * (1 - step) * tails[i]
            if above < n1 and not is_done:
                active[n_active] = i
                n_active += 1
        above += 1
    return tails


@kernel
def _next_mann_whitney(pmf: Vector, size: int, other: int) -> Vector:
    """Multiply by (1 - q^(size + other)) / (1 - q^size), and keep the sum at 1."""
    most, scale = size * other, size / (size + other)
    grown = np.empty(most + 1)
    for u in range(most // 2 + 1):
        value = pmf[u] if u < len(pmf) else 0.0
        if u >= size + other:
            value -= pmf[u - size - other]
        grown[u] = value * scale + (grown[u - size] if u >= size else 0.0)
    for u in range(most // 2 + 1, most + 1):
        grown[u] = grown[most - u]
    return grown
