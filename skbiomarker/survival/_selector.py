"""The Cox screen as a selector."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from .._docstrings import shared_docs
from ..feature_selection._base import BaseSelector
from ._screen import check_and_fit


@shared_docs
class CoxSelector(BaseSelector):
    """Select markers of survival or of treatment benefit with `cox_screen`.

    Parameters
    ----------
    kind : {"prognostic", "treated", "predictive"}, default="prognostic"
        See `cox_screen`.
    {rule}
    n_jobs : int, optional
        Number of threads.

    Attributes
    ----------
    scores_, pvalues_, qvalues_ : ndarray of shape (n_features,)
        Absolute z, two-sided p-values and adjusted p-values.
    coef_, se_ : ndarray of shape (n_features,)
        Log hazard ratios and their standard errors.
    separated_ : ndarray of shape (n_features,)
        True for a feature that orders the events perfectly.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(100, 50))
    >>> y = np.column_stack([rng.exponential(np.exp(-X[:, 7])), np.ones(100)])
    >>> CoxSelector(alpha=0.01).fit(X, y).get_support(indices=True)
    array([7])
    """

    __metadata_request__fit: ClassVar = {"treatment": True}

    def __init__(
        self,
        *,
        kind: str = "prognostic",
        alpha: float = 0.1,
        correction: str | None = "bh",
        min_features: int = 0,
        max_features: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.kind = kind
        self.alpha = alpha
        self.correction = correction
        self.min_features = min_features
        self.max_features = max_features
        self.n_jobs = n_jobs

    def fit(
        self, X: ArrayLike, y: ArrayLike, treatment: ArrayLike | None = None
    ) -> Self:
        """Test every feature.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            May hold NaN.
        y : array-like of shape (n_samples, 2), or structured array
            Time and event (1 observed, 0 censored).
        treatment : array-like of shape (n_samples,), optional
            0 for controls and 1 for the treated.

        Returns
        -------
        self
        """
        self._check_rule()
        matrix, columns = check_and_fit(X, y, treatment, self.kind, self.n_jobs)
        self._record_input(matrix)
        self._record_tests(np.abs(columns.pop("z")), columns.pop("pvalue"), columns)
        self.coef_, self.se_ = columns["coef"], columns["se"]
        self.separated_ = columns["separated"]
        return self
