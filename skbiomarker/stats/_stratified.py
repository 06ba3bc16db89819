"""Rank tests whose labels are permuted within strata only.

The statistic is a weighted sum over strata. Its p-value is exact if there are few
relabellings. Otherwise it comes from a saddlepoint or from a convolution on a grid.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .._typing import Floats
from ._block import dense_block
from ._null._hypergeometric import log_factorials
from ._null._stratified_saddlepoint import StratifiedScores
from ._rank_statistics import AUC, RankStatistic, ScoreSum
from ._ranking import Ranking
from ._sorting import SortedBlock
from ._stratum_sums import Term, enumerated_tails, gridded_tails, stratum_weights
from ._study import Study

_MOST_RELABELLINGS = 100_000
_COARSE, _FINE = 7.9, 31.9  # points per SD; not whole, so that no value is on a border
_WORTH_REFINING = 0.1


def stratified_tests(
    study: Study, statistics: Sequence[RankStatistic], values: Floats, strata: NDArray
) -> Floats:
    """Return raw values and p-values, with the axes (2, statistic, sign, feature)."""
    blocks, sizes = [], []
    for stratum in np.intersect1d(strata[: study.n_cases], strata[study.n_cases :]):
        samples = np.flatnonzero(strata == stratum)
        split = int(np.searchsorted(samples, study.n_cases))
        own = values.take(samples, axis=1)
        counts = _count_values(own, split)
        rows = np.flatnonzero(counts.all(axis=0))
        sizes.append((split, len(samples) - split))
        if rows.size:
            block = dense_block(own[rows], split)
            blocks.append((rows, SortedBlock(block, counts.take(rows, axis=1))))
    tests = np.full((2, len(statistics), len(study.signs), len(values)), np.nan)
    if not blocks:
        return tests
    totals = _count_values(values, study.n_cases)
    for side, sign in enumerate(study.signs):
        ranked = [(rows, block.rank(sign)) for rows, block in blocks]
        is_small, is_plain = _kinds(ranked, totals.sum(axis=0), len(strata))
        for which, statistic in enumerate(s.for_strata() for s in statistics):
            terms = [
                Term(*stratum, statistic.observe(stratum[1])) for stratum in ranked
            ]
            value = _weighted_sum(statistic, terms, len(values))
            pvalue = _tails(
                statistic, terms, sizes, ~np.isnan(value), is_small, is_plain
            )
            tests[:, which, side] = value * statistic.unit(*totals), pvalue
    return tests


def _count_values(values: Floats, split: int) -> NDArray[np.int64]:
    return np.add.reduceat(~np.isnan(values), [0, split], axis=1).T


def _kinds(
    ranked: list[tuple[NDArray[np.intp], Ranking]], n_values: NDArray, n_samples: int
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Flag the features with few relabellings, and those without ties or gaps."""
    log_ways, is_plain = np.zeros(len(n_values)), n_values == n_samples
    table = log_factorials(n_samples)
    for rows, ranking in ranked:
        n1, n0 = ranking.ties[2:]
        own = table[n1 + n0] - table[n1] - table[n0]
        is_listable = own + np.log(n1 + n0) <= math.log(_MOST_RELABELLINGS)
        log_ways[rows] += np.where(is_listable, own, np.inf)
        is_plain[rows] &= ~ranking.is_tied
    return log_ways <= math.log(_MOST_RELABELLINGS), is_plain


def _weighted_sum(statistic: RankStatistic, terms: list[Term], size: int) -> Floats:
    value, total_weight = np.zeros((2, size))
    for rows, ranking, raw in terms:
        weight, per_raw = stratum_weights(statistic, *ranking.ties[2:])
        value[rows] += per_raw * raw
        total_weight[rows] += weight
    total_weight[total_weight == 0] = np.nan
    return value / (np.sign(total_weight) if statistic.is_additive else total_weight)


def _tails(
    statistic: RankStatistic,
    terms: list[Term],
    sizes: list[tuple[int, int]],
    is_tested: NDArray[np.bool_],
    is_small: NDArray[np.bool_],
    is_plain: NDArray[np.bool_],
) -> Floats:
    """Plain features share one null distribution; the others try cheaper ways first."""
    pvalue = np.full(len(is_tested), np.nan)
    if (wanted := is_tested & is_small).any():
        pvalue[wanted] = enumerated_tails(statistic, terms, wanted)
    wanted = is_tested & ~is_small & ~is_plain
    if isinstance(statistic, AUC | ScoreSum) and wanted.any():
        pvalue[wanted] = _smooth_tails(statistic, terms, wanted)
    # The grid depends on the design alone, so that features do not affect each other.
    n1, n0 = np.array(sizes).T
    spreads = stratum_weights(statistic, n1, n0)[1] * statistic.null_scale(n1, n0)[1]
    sd, left = float(np.sqrt(np.mean(spreads**2))), is_tested & np.isnan(pvalue)
    if (wanted := left & ~is_plain).any():
        pvalue[wanted] = gridded_tails(statistic, terms, wanted, sd, _COARSE)
    if (wanted := left & ~(pvalue > _WORTH_REFINING)).any():
        pvalue[wanted] = gridded_tails(statistic, terms, wanted, sd, _FINE)
    return pvalue


def _smooth_tails(
    statistic: AUC | ScoreSum, terms: list[Term], wanted: NDArray[np.bool_]
) -> Floats:
    width = sum(term.ranking.cases.shape[1] for term in terms)
    scores = StratifiedScores(len(wanted), width, len(terms))
    for rows, (ties, cases, _), _ in terms:
        per_raw = stratum_weights(statistic, *ties[2:])[1]
        scores.add(rows, *ties[:2], cases, per_raw, *statistic._scores(ties))
    return scores.tails(np.flatnonzero(wanted))
