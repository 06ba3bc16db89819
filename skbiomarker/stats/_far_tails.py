"""Stratified p-values far below any level of interest, where only their order counts.

Following a large stratum's distribution that far out would take a hundred times longer
than combining the strata's own p-values (Stouffer's method).
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from .._typing import Floats, Positions
from ._null._hypergeometric import log_factorials
from ._rank_statistics import RankStatistic
from ._stratum_sums import Layer, stratum_weights

SMALLEST_WITH_FAR_TAIL = 36  # fewer samples have under 1e10 relabellings


def combined_tails(
    statistic: RankStatistic,
    layers: list[Layer],
    raw: list[Floats],
    features: Positions,
) -> tuple[Floats, Floats]:
    """Return the combined p-value, and the smallest of any one stratum."""
    total, variance = np.zeros((2, len(features)))
    least = np.ones(len(features))
    for layer, values in zip(layers, raw, strict=True):
        rows = layer.rows_of(features)
        varies, ties = layer.varies[rows], layer.ranking.ties
        if not varies.any():
            continue
        own, tails = rows[varies], np.ones(rows.shape)
        weight, z = np.zeros((2, *rows.shape))
        n1, n0 = ties.n_cases[own], ties.n_controls[own]
        mean, sd = statistic.null_scale(n1, n0)
        weight[varies] = stratum_weights(statistic, n1, n0)[1] * sd
        highest = -ndtri(np.exp(_log_chance(n1, n0)) / 2)
        z[varies] = np.minimum((values[own] - mean) / np.maximum(sd, 1e-100), highest)
        asked = varies & (z > 1)
        asked[varies] &= n1 + n0 >= SMALLEST_WITH_FAR_TAIL
        if asked.any():
            tails[asked] = statistic.tails(ties, rows[asked], values[rows[asked]])
            z[asked] = -ndtri(np.clip(tails[asked], 1e-308, 0.5))
        total += (weight * z).sum(axis=1)
        variance += (weight**2).sum(axis=1)
        least = np.minimum(least, tails.min(axis=1))
    return ndtr(-total / np.sqrt(variance + 1e-100)), least


def one_relabelling(layers: list[Layer], features: Positions) -> Floats:
    """Return the chance of a single relabelling, which no p-value is below."""
    log_chance = np.zeros(len(features))
    for layer in layers:
        n1, n0 = (sizes[layer.rows_of(features)] for sizes in layer.ranking.ties[2:])
        log_chance += _log_chance(n1, n0).sum(axis=1)
    return np.exp(log_chance)


def _log_chance(n1: NDArray, n0: NDArray) -> Floats:
    table = log_factorials((n1 + n0).max(initial=1))
    return table[n1] + table[n0] - table[n1 + n0]
