"""Groups of hits that are positive in the same cases."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, leaves_list, linkage
from scipy.spatial.distance import pdist

_LEAST_CORRELATION = 0.3
_LEAST_CASES = 3  # on each side of the cut-off; one odd sample is no subtype
_CHANCE = 0.001


def group_hits(
    positive: NDArray[np.bool_],
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return each column's subtype or -1, and an order that keeps like ones together.

    The rows are cases. Subtypes are numbered from the one with the most hits.
    """
    n_hits = positive.shape[1]
    subtypes = np.full(n_hits, -1, dtype=np.intp)
    if n_hits < 2:
        return subtypes, np.arange(n_hits)
    centred = positive.T - positive.mean(axis=0)[:, None]
    counts = positive.sum(axis=0)
    centred[np.minimum(counts, len(positive) - counts) < _LEAST_CASES] = 0
    unit = centred / np.fmax(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)
    # A hit that does not divide the cases is at distance 1 from every other.
    distances = np.nan_to_num(pdist(unit, "cosine"), copy=False, nan=1.0)
    tree = linkage(np.maximum(distances, 0, out=distances), "average")
    clusters = fcluster(tree, 1 - _LEAST_CORRELATION, "distance")
    sizes = np.bincount(clusters)
    for cluster in np.argsort(-sizes, stable=True)[: np.count_nonzero(sizes > 1)]:
        if _beats_chance(unit[clusters == cluster], n_hits):
            subtypes[clusters == cluster] = subtypes.max() + 1
    order = leaves_list(tree)
    rank = np.where(subtypes < 0, n_hits, subtypes)
    return subtypes, order[np.argsort(rank[order], stable=True)]


def _beats_chance(unit: NDArray[np.float64], n_hits: int) -> bool:
    """Tell whether unrelated hits would hardly hold so close a group of this size.

    For independent hits the mean correlation r of a group of m gives roughly a
    chi-square, 1 + (m - 1) r per degree of freedom. Its Chernoff bound is multiplied
    by the number of such groups.
    """
    size, n_cases = unit.shape
    ratio = np.square(unit.sum(axis=0)).sum() / size
    evidence = (n_cases - 1) / 2 * (ratio - 1 - math.log(ratio))
    return evidence > math.log(math.comb(n_hits, size)) - math.log(_CHANCE)


def order_samples(positive: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Put like rows together, the groups with more positives first."""
    counts = positive.sum(axis=1)
    order = np.argsort(-counts, stable=True)
    active = order[: min(np.count_nonzero(counts), 2_000)]
    if len(active) > 2:
        leaves = active[
            leaves_list(linkage(pdist(positive[active], "jaccard"), "average"))
        ]
        half = len(leaves) // 2
        is_rising = counts[leaves[:half]].sum() < counts[leaves[-half:]].sum()
        order[: len(leaves)] = leaves[::-1] if is_rising else leaves
    return order
