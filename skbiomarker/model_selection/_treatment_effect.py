"""An honest p-value for a treatment signature."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._parallel import run_tasks, spawn_seeds
from .._typing import Mask
from .._validation import RandomState, check_count, check_option, make_rng
from ..survival._contrasts import compare_benefit, compare_groups
from ._cohort import Cohort, check_signature

CONTRASTS = ("interaction", "positive", "signature")
_ROUNDING = 1e-9  # statistics this close count as tied


@dataclass(frozen=True, eq=False)
class TreatmentEffectResult:
    """The result of `cross_validated_treatment_effect`. All p-values are one-sided.

    Attributes
    ----------
    labels : ndarray of shape (n_samples,)
        1 for a patient called positive by the fit that held them out, else 0.
    statistic : float
        z of the contrast on those labels, positive for benefit; 0 if a cell is empty
        or the model cannot be fitted.
    pvalue : float
        The permutation p-value: the one to report.
    naive_pvalue : float
        From the usual table for z. Too small, as held-out labels are dependent.
    resubstitution_pvalue : float
        From fitting and testing on the same patients. Far too small.

    Examples
    --------
    >>> TreatmentEffectResult(np.array([0, 1]), 1.9, 0.08, 0.03, 1e-6).pvalue
    0.08
    """

    labels: NDArray[np.int64] = field(repr=False)
    statistic: float
    pvalue: float
    naive_pvalue: float
    resubstitution_pvalue: float


def compare(cohort: Cohort, contrast: str, positive: Mask) -> tuple[float, float]:
    """Return z and the one-sided p-value of one of `CONTRASTS`, or of "negative"."""
    y, treated, outcome = cohort.response, cohort.treated, cohort.outcome
    if contrast == "interaction":
        return compare_benefit(y, positive, treated, outcome)
    if contrast == "signature":
        return compare_groups(y[treated], positive[treated], outcome)
    members = positive if contrast == "positive" else ~positive
    return compare_groups(y[members], treated[members], outcome)


def _held_out_labels(cohort: Cohort, n_splits: int, rng: np.random.Generator) -> Mask:
    folds = cohort.deal(n_splits, rng)
    positive = np.empty(len(cohort.y), dtype=bool)
    for fold in range(n_splits):
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        positive[test] = cohort.label(train, test)
    return positive


def _permuted_statistics(
    cohort: Cohort, contrasts: Sequence[str], n_splits: int, seed: int
) -> list[float]:
    rng = make_rng(seed)
    if "signature" in contrasts:
        rows = np.arange(len(cohort.y))
        rows[cohort.treated] = rng.permutation(rows[cohort.treated])
        cohort = cohort.with_outcomes_of(rows)
    else:
        cohort = replace(cohort, treated=rng.permutation(cohort.treated))
    positive = _held_out_labels(cohort, n_splits, rng)
    return [compare(cohort, contrast, positive)[0] for contrast in contrasts]


def permute_cross_validation(
    cohort: Cohort,
    contrasts: Sequence[str],
    n_splits: int,
    n_permutations: int,
    random_state: RandomState,
    n_jobs: int | None,
    progress: bool,
) -> tuple[Mask, list[float]]:
    """Return the held-out labels and the permutation p-value of each contrast."""
    smaller_arm = np.bincount(cohort.treated).min()
    if check_count("n_splits", n_splits, 2) > smaller_arm:
        raise ValueError(
            f"n_splits={n_splits} is more than the {smaller_arm} patient(s) of the "
            "smaller arm. Lower n_splits."
        )
    check_count("n_permutations", n_permutations)
    seed, *seeds = spawn_seeds(random_state, 1 + n_permutations)
    positive = _held_out_labels(cohort, n_splits, make_rng(seed))
    observed = np.array([compare(cohort, name, positive)[0] for name in contrasts])
    permuted = run_tasks(
        partial(_permuted_statistics, cohort, contrasts, n_splits),
        seeds,
        n_jobs=n_jobs,
        description="Permutations",
        progress=progress,
    )
    n_as_large = (np.array(permuted) >= observed - _ROUNDING).sum(axis=0)
    return positive, ((1 + n_as_large) / (1 + n_permutations)).tolist()


def cross_validated_treatment_effect(
    estimator: Any,
    X: ArrayLike,
    y: ArrayLike,
    treatment: ArrayLike,
    *,
    contrast: str = "interaction",
    n_splits: int = 10,
    n_permutations: int = 999,
    random_state: RandomState = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> TreatmentEffectResult:
    """Test a treatment signature by permuting its whole cross-validation.

    This is the test of Freidlin, Jiang and Simon (2010). Permuting the treatment
    tests the hypothesis that it has no effect in anyone, so a small p-value alone
    does not show that the effect differs between patients.

    Parameters
    ----------
    estimator : estimator
        Has ``fit(X, y, treatment)`` and a ``predict`` that gives 1 for positives and
        0 for the rest, such as `skbiomarker.survival.PredictiveSignature` or a
        pipeline that ends in it. If that selects no feature, nobody is positive.
    X : array-like of shape (n_samples, n_features)
    y : array-like of shape (n_samples,) or (n_samples, 2), or structured array
        A continuous or 0/1 outcome, of which higher is better, or time and event.
        The estimator's ``outcome`` says which; without one it is read from `y`.
    treatment : array-like of shape (n_samples,)
        0 for controls and 1 for the treated.
    contrast : {"interaction", "positive", "signature"}, default="interaction"
        Test the treatment-by-label term; treated against controls among positives;
        or positives against negatives among the treated. The last permutes `y` among
        the treated instead, and a purely prognostic signature can pass it.
    n_splits : int, default=10
        Number of folds, stratified by arm.
    n_permutations : int, default=999
    random_state : int or Generator, optional
    n_jobs : int, optional
    progress : bool, default=True

    Returns
    -------
    TreatmentEffectResult

    Examples
    --------
    >>> from skbiomarker.survival import PredictiveSignature
    >>> rng = np.random.default_rng(0)
    >>> X, treatment = rng.normal(size=(200, 20)), np.arange(200) % 2
    >>> y = 2 * treatment * X[:, 3] + rng.normal(size=200)
    >>> cross_validated_treatment_effect(
    ...     PredictiveSignature("continuous"), X, y, treatment,
    ...     n_splits=3, n_permutations=19, random_state=0,
    ... ).pvalue
    0.05
    """
    check_option("contrast", contrast, CONTRASTS)
    check_signature(estimator)
    cohort = Cohort.check(
        estimator, X, y, treatment, trial=True, random_state=random_state
    )
    positive, (pvalue,) = permute_cross_validation(
        cohort, [contrast], n_splits, n_permutations, random_state, n_jobs, progress
    )
    statistic, naive = compare(cohort, contrast, positive)
    everyone = np.arange(len(positive))
    _, resubstitution = compare(cohort, contrast, cohort.label(everyone, everyone))
    return TreatmentEffectResult(
        positive.astype(np.int64), statistic, pvalue, naive, resubstitution
    )
