"""Harrell's concordance index."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from .._jit import kernel
from .._validation import check_same_rows
from ._partial_likelihood import index_deaths, risk_order
from ._targets import check_survival


@kernel
def _count_concordant(ranks: NDArray[np.intp], deaths: NDArray[np.intp]) -> float:
    """Count the longer survivors ranked below each death, and half the equal ones."""
    tree = np.zeros(len(ranks) + 1)  # Fenwick tree of the survivors' ranks
    n_added, count = 0, 0.0
    for j in range(len(deaths)):
        while n_added < deaths[j, 1]:
            node = ranks[n_added]
            while node < len(tree):
                tree[node] += 1
                node += node & -node
            n_added += 1
        for offset in range(2):
            node = ranks[deaths[j, 0]] - offset
            while node:
                count += tree[node] / 2
                node -= node & -node
    return count


def concordance(X: Any, y: Any, risk: NDArray[Any]) -> float:
    """Return the share of comparable pairs in which the higher risk dies first.

    `risk` was predicted from `X`, whose rows must match those of `y`.
    Tied deaths are not comparable; a patient censored at a death's time outlived it.
    """
    survival = check_survival(y)
    check_same_rows(X=X, y=y)
    order = risk_order(survival)
    deaths = index_deaths(survival[order])
    n_pairs = deaths[:, 1].sum()
    if not n_pairs:
        raise ValueError(
            "No patient in y outlives another's event, so there is no pair to compare. "
            "Score more patients."
        )
    ranks = rankdata(risk[order], method="dense").astype(np.intp)
    return float(_count_concordant(ranks, deaths) / n_pairs)
