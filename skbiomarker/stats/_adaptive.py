"""The tail test, and the adaptive test that is built on it."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._docstrings import shared_docs
from .._typing import Floats
from .._validation import check_count, check_number
from ._factor_step import SUSPECT_Q, FactorStep
from ._fdr import adjust_pvalues
from ._rank_scores import TailScores
from ._rank_screen import rank_scores
from ._rank_statistics import ScoreSum
from ._rescaling import choose_rescaling
from ._scores import Scores
from ._study import Study, check_study
from ._weighted_screen import WeightedScreen, example_features, weighted_screen
from ._weights import Marker


@dataclass(frozen=True, eq=False)
class AdaptiveScores(Scores):
    """`Scores`, and how the adaptive test came by them.

    Attributes
    ----------
    pvalue_shift, pvalue_tail : ndarray of shape (n_features,)
        Each test's own p-value on the data as given. These are valid one by one.
    weight : ndarray of shape (n_features,)
        The feature's share of the error budget. The weights average 1.
    pattern : ndarray of shape (n_features,)
        ``"subset"`` if the tail test won and under three quarters of the cases
        respond, else ``"shift"``. Empty for a feature that could not be tested.
    responder_share : ndarray of shape (n_features,)
        The cases beyond 85% of the controls, less those expected there by chance. It
        estimates the share of responders if they stand well clear of the controls,
        and falls short of it otherwise.
    factors_removed : bool ndarray of shape (n_features,)
        Whether the winning test ran on what the hidden factors leave.
    n_factors : int
        Hidden factors removed.

    Examples
    --------
    >>> X, y = [[9], [8], [7], [6], [4], [3], [2], [1]], [1, 1, 1, 1, 0, 0, 0, 0]
    >>> scores = adaptive_test(X, y)
    >>> print(scores.pvalue_tail.round(4), scores.weight, scores.pvalue.round(4))
    [0.0143] [1.] [0.0286]
    """

    pvalue_shift: Floats = field(kw_only=True)
    pvalue_tail: Floats = field(kw_only=True)
    weight: Floats = field(kw_only=True)
    pattern: NDArray[np.str_] = field(kw_only=True)
    responder_share: Floats = field(kw_only=True)
    factors_removed: NDArray[np.bool_] = field(kw_only=True)
    n_factors: int = field(kw_only=True)


@shared_docs
def tail_test(
    X: ArrayLike,
    y: ArrayLike,
    *,
    prevalence: float = 0.2,
    shift: float = 2.5,
    alternative: str = "greater",
    pos_label: object = None,
    n_jobs: int | None = None,
    covariates: ArrayLike | None = None,
    strata: ArrayLike | None = None,
) -> Scores:
    """Test each feature by the ranks that a subset of responders would take.

    Each rank scores the log likelihood ratio of a mixture of normal responders and
    non-responders at that quantile. The p-value holds whatever the true distribution.

    Parameters
    ----------
    {data}
    {marker}
    {options}
    {confounders}

    Returns
    -------
    Scores
        The sum of the cases' scores, and its permutation p-value.

    Examples
    --------
    >>> X = [[20], [21], [22], [23]] + [[i] for i in range(16)]
    >>> y = [1] * 4 + [1, 0, 0, 0] * 4
    >>> print(tail_test(X, y).pvalue.round(3))
    [0.011]
    """
    study = check_study(X, y, alternative, pos_label, covariates, strata, n_jobs)
    return rank_scores(study, ScoreSum(TailScores(*_check_marker(prevalence, shift))))


@shared_docs
def adaptive_test(
    X: ArrayLike,
    y: ArrayLike,
    *,
    prevalence: float = 0.2,
    shift: float = 2.5,
    n_factors: int | Literal["auto"] = "auto",
    alternative: str = "greater",
    pos_label: object = None,
    n_jobs: int | None = None,
    covariates: ArrayLike | None = None,
    strata: ArrayLike | None = None,
) -> AdaptiveScores:
    """Test each feature for a shift in all cases or in a subset of them.

    A shift test and `tail_test` are joined by weights that are learned from the pooled
    values of all features, without the labels. If the features share hidden factors,
    both tests also run on what those leave.

    With under 50 features there is nothing to learn from: all weights are 1, no
    factor is found, and the p-value is twice the smaller of the two tests'.

    Parameters
    ----------
    {data}
    {marker}
    {n_factors}
    {options}
    {confounders}

    Returns
    -------
    AdaptiveScores
        The p-values are *weighted*: valid as a set, for a correction over all of
        them, and not one by one. The statistic is -log10 of that p-value before it
        is capped at 1.

    Examples
    --------
    >>> from skbiomarker.datasets import make_screening_data
    >>> study = make_screening_data(64, n_features=2000, n_markers=10, random_state=0)
    >>> best = adaptive_test(study.data, study.target).statistic.argsort()[-5:]
    >>> bool(study.support[best].all())
    True
    """
    study = check_study(X, y, alternative, pos_label, covariates, strata, n_jobs)
    marker, count = _check_marker(prevalence, shift), _check_factors(n_factors, study)
    examples = example_features(study)
    rescale = choose_rescaling(study, examples)
    raw = weighted_screen(study, marker, rescale, examples=examples)
    del examples  # to make room
    step = FactorStep(study, raw, marker, rescale, count)
    if not len(factors := step.estimate()):
        return _best_tests(raw, raw, 0)
    tests, factor_q = step.screen(factors), step.label_qvalues(factors)
    # A test for any signal at all, valid since no factor has seen the labels yet.
    feature_q = adjust_pvalues(_best_tests(raw, tests, len(factors)).pvalue)
    least_q = min(np.nanmin(feature_q) / 0.9, np.fmin.reduce(factor_q, initial=1) / 0.1)
    if least_q <= SUSPECT_Q:
        blind, factors = factors, step.refine(factors, factor_q <= SUSPECT_Q)
        if factors is not blind:
            del tests  # to make room
            tests = step.screen(factors) if len(factors) else raw
    return _best_tests(raw, tests, len(factors), least_q)


def _check_marker(prevalence: float, shift: float) -> Marker:
    return Marker(
        check_number("prevalence", prevalence, 0, 1, closed="right"),
        check_number("shift", shift, 0, 20, closed="right"),
    )


def _check_factors(n_factors: object, study: Study) -> int | None:
    if isinstance(n_factors, str):
        if n_factors == "auto":
            return None
        raise ValueError(f"n_factors must be 'auto' or an integer; got {n_factors!r}.")
    count, most = check_count("n_factors", n_factors, 0), len(study.order) // 2
    if count > most:
        raise ValueError(
            f"n_factors={count} would leave too little of {len(study.order)} samples "
            f"to test. Ask for at most {most}."
        )
    return count


def _best_tests(
    raw: WeightedScreen, tests: WeightedScreen, n_factors: int, least_q: float = 0.0
) -> AdaptiveScores:
    """Take each feature's best test, each being charged for its share of the budget.

    No q-value falls below `least_q`. Factors that were refined with the labels thus
    find nothing unless those that never saw the labels find something.
    """
    n_sides, size = tests.pvalue.shape[1:]
    with np.errstate(divide="ignore"):
        charged = np.maximum(tests.pvalue, 1e-300) * n_sides / tests.weight
    pvalue, features = charged.min(axis=(0, 1)), np.arange(size)
    strength = np.subtract(tests.z, np.log10(charged, out=charged), out=charged)
    test, side = np.divmod(strength.reshape(-1, size).argmax(axis=0), n_sides)
    statistic = strength[test, side, features]
    del charged, strength
    is_tested = ~np.isnan(pvalue)
    if least_q:
        ranks = np.searchsorted(np.sort(pvalue), pvalue, "right")
        pvalue = np.maximum(pvalue, least_q * ranks / is_tested.sum())
    responders = tests.responder_share[test, side, features]
    is_subset = (test % 2 == 1) & (responders < 0.75)
    own = np.minimum(n_sides * raw.pvalue.min(axis=1), 1)
    return AdaptiveScores(
        statistic,
        np.minimum(pvalue, 1),
        effect=raw.effect,
        n_cases=raw.counts[0],
        n_controls=raw.counts[1],
        pvalue_shift=own[0],
        pvalue_tail=own[1],
        weight=tests.weight.sum(axis=0).mean(axis=0),
        pattern=np.array(["", "shift", "subset"])[is_tested * (1 + is_subset)],
        responder_share=responders,
        factors_removed=is_tested & (test >= 2),
        n_factors=n_factors,
    )
