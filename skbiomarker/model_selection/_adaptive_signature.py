"""The adaptive signature design: test everyone, then those expected to benefit."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._typing import Mask
from .._validation import (
    RandomState,
    check_count,
    check_number,
    check_option,
    check_same_rows,
    make_rng,
    warn,
)
from .._validation._categories import check_flags
from ..exceptions import SampleSizeWarning
from ._cohort import Cohort, check_signature
from ._treatment_effect import compare, permute_cross_validation


@dataclass(frozen=True, eq=False)
class AdaptiveSignatureResult:
    """The result of `adaptive_signature_test`. All p-values are one-sided.

    Attributes
    ----------
    conclusion : {"overall", "subgroup", "none"}
        In whom the treatment was shown to work.
    overall_pvalue, subgroup_pvalue, negative_pvalue : float
        For benefit in everyone, in the positives and in the negatives. A group that
        lacks an arm gives z = 0.
    negatives_benefit : bool
        Whether the positives and then the negatives passed at `alpha_subgroup`.
        Counting the negatives on their own would exceed the design's error rate.
    positive, negative : ndarray of shape (n_samples,)
        Masks of the two tested groups. Patients in the training half are in neither.

    Examples
    --------
    >>> mask = np.array([True, False])
    >>> AdaptiveSignatureResult("none", 0.38, 0.11, 0.3, False, mask, ~mask).conclusion
    'none'
    """

    conclusion: str
    overall_pvalue: float
    subgroup_pvalue: float
    negative_pvalue: float
    negatives_benefit: bool
    positive: NDArray[np.bool_] = field(repr=False)
    negative: NDArray[np.bool_] = field(repr=False)


def _label_one_half(cohort: Cohort, random_state: RandomState) -> tuple[Mask, Mask]:
    """Train on half of each arm; return the other half's positives and negatives."""
    if np.bincount(cohort.treated).min() < 2:
        raise ValueError("method='split' needs at least 2 patients in each arm.")
    half = cohort.deal(2, make_rng(random_state))
    train, test = np.flatnonzero(half == 0), np.flatnonzero(half == 1)
    positive, negative = np.zeros((2, len(cohort.y)), dtype=bool)
    positive[test] = cohort.label(train, test)
    negative[test] = ~positive[test]
    return positive, negative


def adaptive_signature_test(
    estimator: Any,
    X: ArrayLike,
    y: ArrayLike,
    treatment: ArrayLike,
    *,
    alpha_overall: float = 0.04,
    alpha_subgroup: float = 0.01,
    method: str = "split",
    subgroup: ArrayLike | None = None,
    n_splits: int = 10,
    n_permutations: int = 999,
    random_state: RandomState = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> AdaptiveSignatureResult:
    """Test for benefit in everyone and in a subgroup (Freidlin and Simon 2005).

    The tests are one-sided: log-rank, pooled two-proportion z or Student's t. The
    chance of any false claim is at most ``alpha_overall + alpha_subgroup``. To keep it
    so in small groups, the log-rank test has the variance of `risk_group_test`.

    Parameters
    ----------
    estimator : estimator or None
        As in `cross_validated_treatment_effect`. May be None if `subgroup` is given.
    X : array-like of shape (n_samples, n_features)
        May be None if `estimator` is.
    y : array-like of shape (n_samples,) or (n_samples, 2), or structured array
        A continuous or 0/1 outcome, of which higher is better, or time and event.
    treatment : array-like of shape (n_samples,)
        0 for controls and 1 for the treated.
    alpha_overall : float, default=0.04
    alpha_subgroup : float, default=0.01
    method : {"split", "cv"}, default="split"
        Train on a random half of each arm and test the other half, or label everyone
        by cross-validation and test by permutation, which is slower and stronger.
    subgroup : array-like of shape (n_samples,), optional
        Mask of the positives, chosen without these outcomes. Replaces `method`.
    n_splits : int, default=10
        Number of folds, for "cv".
    n_permutations : int, default=999
        For "cv".
    random_state : int or Generator, optional
    n_jobs : int, optional
    progress : bool, default=True

    Returns
    -------
    AdaptiveSignatureResult

    Examples
    --------
    >>> from skbiomarker.survival import PredictiveSignature
    >>> rng = np.random.default_rng(0)
    >>> X, treatment = rng.normal(size=(300, 20)), np.arange(300) % 2
    >>> y = treatment * (2 * X[:, 3] - 0.3) + rng.normal(size=300)
    >>> signature = PredictiveSignature("continuous")
    >>> adaptive_signature_test(signature, X, y, treatment, random_state=0).conclusion
    'subgroup'
    """
    check_number("alpha_overall", alpha_overall, 0, 0.5)
    check_number("alpha_subgroup", alpha_subgroup, 0, 0.5)
    check_option("method", method, ("split", "cv"))
    if subgroup is None and (estimator is None or X is None):
        raise ValueError(
            "Give an estimator and X to learn the subgroup, or a subgroup."
        )
    if estimator is not None:
        check_signature(estimator)
    cohort = Cohort.check(
        estimator, X, y, treatment, trial=True, random_state=random_state
    )
    if subgroup is None and method == "cv":
        if 1 / (1 + check_count("n_permutations", n_permutations)) > alpha_subgroup:
            warn(
                f"{n_permutations} permutations cannot give a p-value as small as "
                f"alpha_subgroup={alpha_subgroup}. Raise n_permutations.",
                SampleSizeWarning,
            )
        groups = ("positive", "negative")
        positive, pvalues = permute_cross_validation(
            cohort, groups, n_splits, n_permutations, random_state, n_jobs, progress
        )
        negative = ~positive
    else:
        if subgroup is None:
            positive, negative = _label_one_half(cohort, random_state)
        else:
            positive = check_flags("subgroup", subgroup, "a mask, True for positives")
            check_same_rows(treatment=treatment, y=y, subgroup=subgroup)
            negative = ~positive
        pvalues = [
            compare(cohort, "positive", mask)[1] for mask in (positive, negative)
        ]
    _, overall = compare(cohort, "positive", np.ones_like(positive))
    conclusion = "subgroup" if pvalues[0] <= alpha_subgroup else "none"
    return AdaptiveSignatureResult(
        conclusion="overall" if overall <= alpha_overall else conclusion,
        overall_pvalue=overall,
        subgroup_pvalue=pvalues[0],
        negative_pvalue=pvalues[1],
        negatives_benefit=max(pvalues) <= alpha_subgroup,
        positive=positive,
        negative=negative,
    )
