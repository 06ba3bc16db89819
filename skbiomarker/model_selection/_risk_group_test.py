"""How often risk groups differ in patients who did not define them."""

import math
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr

from .._parallel import run_tasks, spawn_seeds
from .._validation import RandomState, check_count, check_number, make_rng
from ..survival._contrasts import logrank
from ._cohort import Cohort, check_signature


@dataclass(frozen=True, eq=False)
class RiskGroupResult:
    """The result of `risk_group_test`.

    Attributes
    ----------
    share : float
        Share of the splits with a p-value up to `alpha`. It is at most `alpha` on
        average when the features are useless, and is not itself a p-value.
    pvalues : ndarray of shape (n_splits,)
        Two-sided log-rank p-value of each test set; 1 if it has one group only.
    statistics : ndarray of shape (n_splits,)
        Log-rank z, positive where the high-risk group fared worse.

    Examples
    --------
    >>> RiskGroupResult(0.5, np.array([0.01, 0.3]), np.array([2.58, 1.04]))
    RiskGroupResult(share=0.5)
    """

    share: float
    pvalues: NDArray[np.float64] = field(repr=False)
    statistics: NDArray[np.float64] = field(repr=False)


def _test_split(cohort: Cohort, n_test: int, seed: int) -> float:
    test, train = np.split(make_rng(seed).permutation(len(cohort.y)), [n_test])
    low_risk = ~cohort.label(train, test)
    return logrank(cohort.response[test], low_risk, small_sample=True)


def risk_group_test(
    estimator: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    test_size: float = 0.2,
    n_splits: int = 1000,
    alpha: float = 0.05,
    random_state: RandomState = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> RiskGroupResult:
    """Refit a risk rule on random splits, and compare its groups in each test set.

    The comparison is a log-rank test. Test sets are small, and there its usual variance
    rejects too often, so the permutation variance is used wherever it is larger.

    Parameters
    ----------
    estimator : estimator
        Has ``fit(X, y)`` and a ``predict`` that gives 1 for high risk and 0 for low,
        such as `skbiomarker.survival.RiskGroupClassifier`. If a pipeline selects no
        feature, everyone has low risk.
    X : array-like of shape (n_samples, n_features)
    y : array-like of shape (n_samples, 2), or structured array
        Time and event (1 observed, 0 censored).
    test_size : float or int, default=0.2
        Share or number of the patients held out.
    n_splits : int, default=1000
    alpha : float, default=0.05
        Level of each log-rank test.
    random_state : int or Generator, optional
    n_jobs : int, optional
    progress : bool, default=True

    Returns
    -------
    RiskGroupResult

    Examples
    --------
    >>> from skbiomarker.survival import RiskGroupClassifier
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(200, 20))
    >>> y = np.column_stack([rng.exponential(np.exp(-2 * X[:, 0])), np.ones(200)])
    >>> risk_group_test(RiskGroupClassifier(), X, y, n_splits=10, random_state=0)
    RiskGroupResult(share=1.0)
    """
    check_number("alpha", alpha, 0, 1)
    seeds = spawn_seeds(random_state, check_count("n_splits", n_splits))
    check_signature(estimator)
    cohort = Cohort.check(estimator, X, y, trial=False, random_state=random_state)
    n_samples = len(cohort.y)
    if isinstance(test_size, Integral):
        n_test = check_count("test_size", test_size, 2)
    else:
        share = check_number("test_size", test_size, 0, 1)
        n_test = math.ceil(round(share * n_samples, 9))
    if min(n_test, n_samples - n_test) < 2:
        raise ValueError(
            f"test_size={test_size} holds out {n_test} of {n_samples} patients; both "
            "parts need at least 2."
        )
    results = run_tasks(
        partial(_test_split, cohort, n_test),
        seeds,
        n_jobs=n_jobs,
        description="Splits",
        progress=progress,
    )
    z = np.array(results)
    pvalues = 2 * ndtr(-np.abs(z))
    return RiskGroupResult(float(np.mean(pvalues <= alpha)), pvalues, z)
