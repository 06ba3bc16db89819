"""The number of cases above a high-ranking control: exact, ties or not."""

import math

import numpy as np
from numpy.typing import NDArray

from ..._jit import kernel
from .._ranking import block_end
from ._hypergeometric import Table, at_least, log_pmf


@kernel
def allowed_controls(fpr: float, n_controls: int) -> int:
    """Count the controls that may lie above the cut-off; (1 - 0.9) * 10 is 1."""
    return min(int(fpr * n_controls + 1e-9), n_controls - 1)


@kernel
def cases_above_cutoff(
    ends: NDArray, n_blocks: NDArray, n_controls: NDArray, cases: NDArray, fpr: float
) -> NDArray[np.float64]:
    """Return the observed statistic of each feature."""
    observed = np.empty(len(ends))
    for j in range(len(ends)):
        allowed, b = allowed_controls(fpr, n_controls[j]), 0
        while b < n_blocks[j] and ends[j, b + 1] - cases[j, b + 1] <= allowed:
            b += 1
        observed[j] = cases[j, b]
    return observed


@kernel
def sensitivity_tails(
    ends: NDArray,
    n_blocks: NDArray,
    n_cases: NDArray,
    n_controls: NDArray,
    rows: NDArray,
    thresholds: NDArray,
    fpr: float,
    log_factorial: Table,
) -> NDArray[np.float64]:
    """Only the block that holds rank ``needed + allowed`` matters.

    Enough cases lie above the cut-off if at most `allowed` controls come up to that
    block's end, or if the cases needed all come before its start.
    """
    tails = np.empty(len(rows))
    for i, j in enumerate(rows):
        n1, n0, needed = n_cases[j], n_controls[j], math.ceil(thresholds[i] - 1e-9)
        if needed <= 0 or needed > n1:
            tails[i] = needed <= 0
            continue
        n, allowed, b = n1 + n0, allowed_controls(fpr, n0), 0
        while block_end(ends[j], n_blocks[j], b + 1) < needed + allowed:
            b += 1
        start = block_end(ends[j], n_blocks[j], b)
        size = block_end(ends[j], n_blocks[j], b + 1) - start
        tail = at_least(start + size - allowed, start + size, n1, n, log_factorial)
        fewest = max(0, start - n1, allowed - size + 1)
        for before in range(min(allowed, start - needed), fewest - 1, -1):
            weight = math.exp(log_pmf(before, start, n0, n, log_factorial))
            if weight > 1e-14 * tail:
                crossing = allowed - before + 1
                tail += weight * at_least(
                    crossing, size, n0 - before, n - start, log_factorial
                )
        tails[i] = tail
    return tails
