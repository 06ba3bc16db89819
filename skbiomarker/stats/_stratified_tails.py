"""The p-value of a sum over strata, by the cheapest method that serves each feature."""

import math

import numpy as np
from numpy.typing import NDArray

from .._typing import Floats, Positions
from ._far_tails import SMALLEST_WITH_FAR_TAIL, combined_tails, one_relabelling
from ._null._laws import EXACT, FINE, ROUGH, SHARED, Precision
from ._null._score_sums import block_scores
from ._null._stratified_saddlepoint import StratifiedScores
from ._rank_statistics import AUC, KolmogorovSmirnov, RankStatistic, ScoreSum
from ._ranking import EXACT_UP_TO
from ._stratum_sums import Layer, own_tails, stratum_weights, untied_tails


def stratified_tails(
    statistic: RankStatistic, layers: list[Layer], raw: list[Floats], observed: Floats
) -> Floats:
    """Return P(sum over the strata that vary >= `observed`); `raw` has its terms."""
    n_varying, is_plain = _kinds(statistic, layers)
    pvalue, is_small = np.where(n_varying > 0, np.nan, 1.0), n_varying <= EXACT_UP_TO
    # Whether the fine distributions take long, and `combined_tails` can stand in.
    is_costly = min(layer.sizes.min() for layer in layers) >= 200
    if isinstance(statistic, AUC | ScoreSum):
        is_costly = layers[0].sizes.max() >= SMALLEST_WITH_FAR_TAIL
        if (at := np.flatnonzero(~is_plain & ~is_small)).size:
            pvalue[at] = _smooth_tails(statistic, layers, at)

    def convolve(is_wanted: NDArray[np.bool_], precision: Precision) -> None:
        if (at := np.flatnonzero(is_wanted & ~is_plain)).size:
            pvalue[at] = own_tails(statistic, layers, at, observed[at], precision)
        if (at := np.flatnonzero(is_wanted & is_plain)).size:
            pvalue[at] = untied_tails(statistic, layers, observed[at], precision)

    is_open = np.isnan(pvalue) & ~is_small
    convolve(np.isnan(pvalue) & is_small, EXACT)
    convolve(is_open & is_plain, SHARED)
    convolve(is_open & ~is_plain, ROUGH)
    is_open &= pvalue <= np.where(is_plain, SHARED.least, ROUGH.least)
    if not is_open.any():
        return pvalue
    far, least_own = np.ones((2, len(pvalue)))
    if (at := np.flatnonzero(is_open & (pvalue < 1e-7))).size:
        far[at], least_own[at] = combined_tails(statistic, layers, raw, at)
    is_far = (far < 1e-20) & is_costly
    convolve(is_open & ~is_plain & ~is_far, FINE)
    # A distribution that stops short of a stratum's value gives too small a tail.
    least = np.where(is_plain, SHARED.least, FINE.least)
    is_far |= (pvalue < least) & (least_own < least / 10)
    pvalue[is_far] = np.maximum(pvalue, np.minimum(far, least))[is_far]
    at = np.flatnonzero(is_open & (pvalue < least))
    pvalue[at] = np.maximum(pvalue[at], one_relabelling(layers, at))
    return pvalue


def _kinds(statistic: RankStatistic, layers: list[Layer]) -> tuple[NDArray, NDArray]:
    """Count the samples in strata that vary, and flag features without ties or gaps."""
    n_full = sum(int(layer.sizes.sum()) for layer in layers)
    n_varying = n_blocks = lag = np.zeros(())
    for layer in layers:
        ties = layer.ranking.ties
        n = ties.n_cases + ties.n_controls
        n_varying = n_varying + layer.total(n * layer.varies)
        n_blocks = n_blocks + layer.total(ties.n_blocks)
        if isinstance(statistic, KolmogorovSmirnov):
            longest = n - ties.n_blocks + 1
            lag = lag + layer.total(longest * (np.sqrt(longest) - 1) / np.maximum(n, 1))
    is_plain = n_blocks == n_full
    if isinstance(statistic, KolmogorovSmirnov) and n_full > EXACT_UP_TO:
        # A tie of t lowers the lead by up to sqrt(t) - 1 cases, if the largest falls
        # in it. Within this bound the untied tail is under 5% too large at 1e-8.
        is_plain |= (lag <= 0.004 * math.sqrt(n_full)) & (n_varying == n_full)
    return n_varying, is_plain


def _smooth_tails(
    statistic: AUC | ScoreSum, layers: list[Layer], features: Positions
) -> Floats:
    n_strata = sum(len(layer.n_cases) for layer in layers)
    n_samples = sum(int(layer.sizes.sum()) for layer in layers)
    if n_samples < 4 * n_strata + 12:  # too few free counts for any feature
        return np.full(len(features), np.nan)
    scores = StratifiedScores(len(features), n_samples, n_strata)
    for layer in layers:
        ties, cases, _ = layer.ranking
        rows = layer.rows_of(features)
        rows[~layer.varies[rows]] = -1
        per_raw = stratum_weights(statistic, *ties[2:])[1]
        own = block_scores(ties.ends, ties.n_blocks, *statistic._scores(ties))
        scores.add(rows, *ties[:2], cases, per_raw, own)
    return scores.tails()
