"""The area under the ROC curve up to `reach` = max_fpr n0 controls, times n0 n1."""

import math

import numpy as np
from numpy.typing import NDArray

from ..._jit import kernel
from ..._typing import Floats
from .._ranking import EXACT_UP_TO, Ties, group_by_key
from ._hypergeometric import Table, log_choose, log_factorials, log_pmf
from ._pauc_mixture import mixture_tails
from ._pauc_walk import last_strip, walk_tails

_RECURRENCE, _WALK, _MIXTURE = range(3)
# Limits on the steps of the two exact methods. From 500 samples on the mixture is good
# enough to take over as soon as it is the faster one.
_UNTIED_STEPS, _WALK_STEPS, _LARGE_WALK_STEPS = 2e6, 2e6, 5e4
# With so few controls in reach no series holds, and the mixture is the slower one.
_FEW_STRIPS, _NARROW_WALK_STEPS = 12, 2e8
_BITS = 60
_LOG_BASE = _BITS * math.log(2)


@kernel
def controls_in_reach(max_fpr: float, n_controls: NDArray) -> Floats:
    """Return max_fpr n0, as a whole number if only rounding keeps it from one."""
    reach = np.empty(len(n_controls))
    for j in range(len(reach)):
        product = max_fpr * n_controls[j]
        is_whole = abs(product - np.rint(product)) < 1e-12 * product
        reach[j] = np.rint(product) if is_whole else product
    return reach


@kernel
def partial_areas(
    ends: NDArray, n_blocks: NDArray, cases: NDArray, reach: Floats
) -> Floats:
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


def pauc_tails(ties: Ties, rows: NDArray, thresholds: Floats, max_fpr: float) -> Floats:
    """Use an exact method where it is affordable, and the mixture elsewhere."""
    reach = controls_in_reach(max_fpr, ties.n_controls)
    table = log_factorials((ties.n_cases + ties.n_controls).max())
    targets = thresholds - 1e-11 * np.abs(thresholds)
    methods, tails = _choose_methods(*ties, rows, targets, reach), np.empty(len(rows))
    (chosen,) = (methods == _RECURRENCE).nonzero()
    for group in group_by_key(np.ceil(reach[rows[chosen]])) if chosen.size else ():
        at = chosen[group]
        n1, n0 = ties.n_cases[rows[at]], ties.n_controls[rows[at]]
        tails[at] = _untied_tails(n1, n0, reach[rows[at]], targets[at], table)
    for code, method in (_WALK, walk_tails), (_MIXTURE, mixture_tails):
        if (at := (methods == code).nonzero()[0]).size:
            tails[at] = method(*ties, rows[at], targets[at], reach, table)
    return tails


@kernel
def _choose_methods(
    ends: NDArray,
    n_blocks: NDArray,
    n_cases: NDArray,
    n_controls: NDArray,
    rows: NDArray,
    targets: Floats,
    reach: Floats,
) -> NDArray[np.int64]:
    methods = np.empty(len(rows), np.int64)
    for i, j in enumerate(rows):
        n1, n0, passed = n_cases[j], n_controls[j], ends[j, n_blocks[j]]
        strips, above = math.ceil(reach[j]), targets[i] / reach[j]
        height = min(n1, max((2 * strips + 40) * n1 / n0, 2 * above))
        is_affordable = strips * height**2 <= _UNTIED_STEPS or max(n1, n0) <= 500
        depth = 2 * (strips * (n1 + n0) / n0 + above) * (n_blocks[j] + 1) / (passed + 1)
        budget = _WALK_STEPS if n1 + n0 < 500 else _LARGE_WALK_STEPS
        budget = _NARROW_WALK_STEPS if strips <= _FEW_STRIPS else budget
        if passed == n_blocks[j] and is_affordable:
            methods[i] = _RECURRENCE
        elif strips * (targets[i] + 1) * depth <= budget or n1 + n0 <= EXACT_UP_TO:
            methods[i] = _WALK
        else:
            methods[i] = _MIXTURE
    return methods


@kernel
def _untied_tails(
    n_cases: NDArray,
    n_controls: NDArray,
    reach: Floats,
    targets: Floats,
    log_factorial: Table,
) -> Floats:
    """Mix over the cases above the last control in reach, which all features share.

    Given `above` of them, the area of the whole strips is a Mann-Whitney statistic,
    whose distribution is the Gaussian binomial coefficient.
    """
    strips = math.ceil(reach[0]) - 1
    tails, chances = np.zeros(len(targets)), np.zeros(len(targets))
    active, n_active = np.arange(len(targets)), len(targets)
    ways, at_most = np.ones((1, 1), np.int64), np.ones(1)
    above = int(np.int64(0))  # a literal would compile the next step twice
    while n_active:
        most = above * strips
        if above:
            ways, at_most = _next_mann_whitney(ways, above, strips, log_factorial)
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
def _next_mann_whitney(
    ways: NDArray[np.int64], size: int, other: int, log_factorial: Table
) -> tuple[NDArray[np.int64], Floats]:
    """Multiply by (1 - q^(size + other)) / (1 - q^size); also return P(U <= u).

    In floats the recurrence magnifies rounding errors 1e30 times by 500 per group. So
    the counts are whole numbers, with a row for every `_BITS` of their bits.
    """
    most, half = size * other, size * other // 2 + 1
    log_total = log_choose(size + other, size, log_factorial)
    grown = np.zeros((int(log_total / _LOG_BASE + 1.001), most + 1), np.int64)
    carry, at_most = np.zeros(half, np.int64), np.zeros(most + 1)
    for digit in range(len(grown)):
        row, unit = grown[digit], math.exp(digit * _LOG_BASE - log_total)
        if digit < len(ways):
            for u in range(min(half, ways.shape[1])):
                carry[u] += ways[digit, u]
            for u in range(half - size - other):
                carry[u + size + other] -= ways[digit, u]
        for u in range(half):
            value = carry[u] + (row[u - size] if u >= size else 0)
            row[u] = row[most - u] = value & (2**_BITS - 1)
            carry[u] = value >> _BITS
            at_most[u] += row[u] * unit
    total = 0.0
    for u in range(half):
        at_most[most - u] = at_most[u]
    for u in range(most + 1):
        total += at_most[u]
        at_most[u] = total
    return grown, at_most
