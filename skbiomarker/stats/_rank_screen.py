"""Apply rank statistics to every feature of a study."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._parallel import map_column_ranges
from .._typing import Floats
from ._block import Block, dense_block
from ._moments import block_moments
from ._rank_statistics import HEAVY, SLIGHT, RankStatistic
from ._ranking import Ties
from ._regression import fit_label
from ._scores import Scores
from ._sorting import SortedBlock
from ._stratified import stratified_tests
from ._study import Study
from ._subclasses import comparisons
from ._untied import untied_tails

_QUERIES_AT_ONCE = 20_000  # bounds the memory


class RankResults(NamedTuple):
    """`raw` and `pvalue` have the axes (statistic, sign, feature)."""

    counts: NDArray[np.int64]
    effect: Floats
    raw: Floats
    pvalue: Floats


def rank_scores(study: Study, statistic: RankStatistic, *, raw: bool = False) -> Scores:
    """Run one test; unless `raw`, report its statistic as a share."""
    results = screen_ranks(study, [statistic])
    value, pvalue = stronger_side(results.raw[0], results.pvalue[0])
    n1, n0 = results.counts
    if not raw:
        value = value / statistic.unit(n1, n0)
    return Scores(value, pvalue, effect=results.effect, n_cases=n1, n_controls=n0)


def stronger_side(value: Floats, pvalue: Floats) -> tuple[Floats, Floats]:
    """Reduce the axis of the signs, doubling the p-value if there are two."""
    if len(value) == 1:
        return value[0], pvalue[0]
    is_level = np.isclose(pvalue[0], pvalue[1], rtol=1e-9, atol=0)
    second = np.where(is_level, value[1] > value[0], pvalue[1] < pvalue[0])
    return np.where(second, value[1], value[0]), np.minimum(2 * pvalue.min(axis=0), 1)


def screen_ranks(study: Study, statistics: Sequence[RankStatistic]) -> RankResults:
    """Run several tests on one ranking."""
    work = partial(rank_one_block, study, statistics)
    fields = study.map_blocks(work, cell_bytes=24 if study.is_adjusted else 12)
    return finish_untied(statistics, RankResults(*fields), study.n_jobs)


def rank_one_block(
    study: Study, statistics: Sequence[RankStatistic], block: Block
) -> RankResults:
    """Test a block, leaving the p-values of untied features to `finish_untied`."""
    counts, effect, _ = block_moments(study, block, spread=False)
    if not study.is_adjusted:
        return RankResults(
            counts, effect, *_pooled_tests(study, statistics, block, counts)
        )
    fit = fit_label(study, block.values)
    tests = np.empty((2, len(statistics), len(study.signs), len(effect)))
    for rows, values, strata in comparisons(study, block.values, fit):
        own = counts.take(rows, axis=1)
        if strata.any():
            tests[..., rows] = stratified_tests(study, statistics, values, strata, own)
        else:
            part = dense_block(values, block.split)
            tests[..., rows] = _pooled_tests(study, statistics, part, own)
    tests[..., np.isnan(fit.effect)] = np.nan
    return RankResults(counts, fit.effect, *tests)


def _pooled_tests(
    study: Study, statistics: Sequence[RankStatistic], block: Block, counts: NDArray
) -> Floats:
    top = max(statistic.top for statistic in statistics)
    signs, ordered = study.signs, SortedBlock(block, counts)
    raw, pvalue = tests = np.full((2, len(statistics), len(signs), block.size), np.nan)
    for side, sign in enumerate(signs):
        ranking = ordered.rank(sign, top)
        (tied,) = ranking.is_tied.nonzero()
        for which, statistic in enumerate(statistics):
            raw[which, side] = observed = statistic.observe(ranking)
            if tied.size and statistic.has_pvalue:
                tails = _tied_tails(statistic, ranking.ties, tied, observed[tied])
                pvalue[which, side, tied] = tails
    return tests


def _tied_tails(
    statistic: RankStatistic, ties: Ties, rows: NDArray[np.intp], raw: Floats
) -> Floats:
    """Return NaN, for `finish_untied`, where ties are too light to matter."""
    weight = statistic.weigh_ties(ties, rows)
    if weight.min() == HEAVY:
        return statistic.tails(ties, rows, raw)
    n1, n0 = ties.n_cases[rows], ties.n_controls[rows]
    n, fewer = n1 + n0, np.minimum(n1, n0)
    # In small groups a far tail holds only a few relabellings, so any tie can move it.
    is_own = (weight > SLIGHT) | (fewer < 15) | (n < 50)
    tails = np.full(len(rows), np.nan)
    is_light = is_own & (weight < HEAVY) & (fewer >= 5) & (n > statistic.exact_up_to)
    if (light := is_light.nonzero()[0]).size:
        tails[light] = untied_tails(statistic, n1[light], n0[light], raw[light])
        is_own &= ~(tails > 0.05)
    if (own := is_own.nonzero()[0]).size:
        tails[own] = statistic.tails(ties, rows[own], raw[own])
    return tails


def finish_untied(
    statistics: Sequence[RankStatistic], results: RankResults, n_jobs: int | None
) -> RankResults:
    """Fill in the p-values that depend only on the group sizes."""
    counts, _, raw, pvalue = results
    if not counts.all():
        raw[..., ~counts.all(axis=0)] = np.nan

    def fill(start: int, stop: int) -> None:
        for which, side in np.ndindex(pvalue.shape[:2]):
            values, tails = (
                raw[which, side, start:stop],
                pvalue[which, side, start:stop],
            )
            if (at := (np.isnan(tails) > np.isnan(values)).nonzero()[0]).size:
                n1, n0 = counts[:, start:stop].take(at, axis=1)
                tails[at] = untied_tails(statistics[which], n1, n0, values[at])
            np.minimum(tails, 1, out=tails)

    shape = 1, counts.shape[1]
    map_column_ranges(fill, shape, n_jobs=n_jobs, cells=_QUERIES_AT_ONCE)
    return results
