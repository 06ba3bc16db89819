"""One pass of the adaptive test: two rank tests, and the weights that join them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._typing import Floats
from ._block import Block, dense_block
from ._profiles import Profiles, describe
from ._rank_scores import TailScores, normal_scores
from ._rank_screen import RankResults, finish_untied, rank_one_block
from ._rank_statistics import ScoreSum, Sensitivity
from ._ranking import EXACT_UP_TO
from ._regression import residualize
from ._study import Study
from ._weights import FEWEST_FEATURES, Marker, learn_weights

Edit = Callable[[Block], None]


@dataclass(frozen=True)
class _CasesAbove(Sensitivity):
    """Serves only to estimate the share of responders."""

    has_pvalue = False


_CASES_ABOVE = _CasesAbove(top=0.15)


class WeightedScreen(NamedTuple):
    """The first four arrays have the axes (test, sign, feature).

    The tests are shift and tail, in turn. `z` is 0 unless the p-value underflows; it
    then holds the standardised statistic, by which such features can still be ranked.
    """

    pvalue: Floats
    weight: Floats
    z: Floats
    responder_share: Floats
    effect: Floats
    counts: NDArray[np.int64]
    tied_share: Floats


def unchanged(block: Block) -> None:
    """Leave a block as it is."""


def spread_evenly(features: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    """Pick at most `count` of `features`, evenly spaced."""
    if len(features) <= count:
        return features
    return features[np.linspace(0, len(features) - 1, count).astype(np.intp)]


def example_features(study: Study) -> Floats:
    """Return, as rows, the features from which the weights are learned, if any."""
    n_samples, n_features = study.matrix.shape
    if n_features < FEWEST_FEATURES:
        return np.empty((0, n_samples))
    count = min(1000, max(200, 2**18 // n_samples))
    return study.subset(spread_evenly(np.arange(n_features), count)).values()


def without_confounders(study: Study, values: Floats) -> Floats:
    """Return what the covariates and strata leave of each row."""
    if not study.is_adjusted:
        return values
    residuals = residualize(values, study.covariates, study.strata)
    return residuals.values * residuals.scale[:, None]


def weighted_screen(
    study: Study,
    marker: Marker,
    rescale: Edit,
    adjust: Edit | None = None,
    examples: Floats | None = None,
) -> WeightedScreen:
    """Test every feature. `rescale` keeps the order of values; `adjust` need not.

    `examples` saves reading the `example_features` again, and is overwritten.
    """
    # Enumeration at 30 samples would take seconds for each of the several passes.
    exact = 18 if study.matrix.shape[1] >= FEWEST_FEATURES else EXACT_UP_TO
    tests = [
        ScoreSum(s, exact_up_to=exact) for s in (normal_scores, TailScores(*marker))
    ]
    statistics = [*tests, _CASES_ABOVE]

    def prepare(block: Block) -> None:
        rescale(block)
        if adjust:
            adjust(block)

    def in_order(block: Block) -> Floats:
        values = without_confounders(study, block.values)
        values.sort()
        return values

    def work(block: Block) -> tuple[NDArray[Any], ...]:
        if adjust:
            prepare(block)
        results = rank_one_block(study, statistics, block)
        if not adjust:
            prepare(block)
        return *results, *describe(in_order(block), block.extra_zeros.sum(axis=1))

    arrays = study.map_blocks(work, dense=adjust is not None)
    counts, effect, raw, pvalue = arrays[:4]
    results = RankResults(counts, effect, raw[:2], pvalue[:2])
    pvalue = finish_untied(tests, results, study.n_jobs).pvalue
    profiles = Profiles(*arrays[4:])
    weight = np.full_like(pvalue, 0.5)
    tested = ~np.isnan(pvalue[0, 0])
    if np.count_nonzero(tested) >= FEWEST_FEATURES:
        examples = example_features(study) if examples is None else examples
        block = dense_block(examples, study.n_cases)
        prepare(block)
        examples = in_order(block)
        own = profiles if tested.all() else profiles.take(tested)
        for side, sign in enumerate(study.signs):
            seen = (own, examples) if sign > 0 else (own.mirrored(), np.sort(-examples))
            weight[:, side, tested] = learn_weights(*seen, study.n_cases, marker)
    weight[..., ~tested] = np.nan
    n1, n0 = np.maximum(counts, 1)
    z = np.broadcast_to(0.0, weight.shape)
    if (far := (pvalue < 1e-300).any(axis=(0, 1))).any():
        z = z.copy()
        for which, test in enumerate(tests):
            mean, sd = test.null_scale(n1[far], n0[far])
            z[which][:, far] = (raw[which][:, far] - mean) / sd
        z[~(pvalue < 1e-300)] = 0
    by_chance, _ = _CASES_ABOVE.null_scale(1, n0)
    share = np.clip((raw[2] / n1 - by_chance) / (1 - by_chance), 0, 1)
    share[:, ~tested] = np.nan
    return WeightedScreen(
        pvalue,
        weight,
        z,
        np.broadcast_to(share, pvalue.shape),
        effect,
        counts,
        profiles.tied_share,
    )
