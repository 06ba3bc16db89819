"""What the rules that split patients in two have in common."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .._typing import Floats
from .._validation import check_count, check_number
from ..feature_selection._base import rank_features
from ._cox import weighted_sum


class Signature(BaseEstimator, ABC):
    """A weighted sum of a few screened features, cut at a threshold."""

    alpha: float
    max_features: int | None
    quantile: float
    coef_: Floats
    threshold_: float

    def _check_parameters(self) -> None:
        check_number("alpha", self.alpha, 0, 1, closed="right")
        check_number("quantile", self.quantile, 0, 1)
        if self.max_features is not None:
            check_count("max_features", self.max_features)

    def _check_training_input(self, X: ArrayLike) -> Floats:
        self._check_parameters()
        return validate_data(self, X, dtype=np.float64, ensure_min_samples=2)

    @abstractmethod
    def _fit_checked(self, X: Floats, y: Floats, treated: Any) -> Self:
        """Fit to checked input. Resampling calls this: the checks cost as much."""

    def _margin(self, X: Floats) -> Floats:
        score = weighted_sum(X[:, self.support_] - self.mean_, self.coef_)
        return score - self.threshold_

    def _select(self, X: Floats, z: Floats, pvalues: Floats, at_least: int) -> Floats:
        """Record the best features, and return their centred columns."""
        n_tested = np.count_nonzero(~np.isnan(pvalues))
        n_kept = min(max(np.count_nonzero(pvalues <= self.alpha), at_least), n_tested)
        best = rank_features(pvalues, np.abs(z))[:n_kept][: self.max_features]
        self.pvalues_, self.support_ = pvalues, np.zeros(X.shape[1], dtype=bool)
        self.support_[best] = True
        self.mean_ = X[:, self.support_].mean(axis=0)
        return X[:, self.support_] - self.mean_

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return the score less `threshold_`; `predict` gives 1 where it is above 0.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        check_is_fitted(self, "threshold_")
        return self._margin(validate_data(self, X, dtype=np.float64, reset=False))

    def predict(self, X: ArrayLike) -> NDArray[np.int64]:
        """Return 1 for patients whose score exceeds `threshold_`, and 0 for the rest.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return (self.decision_function(X) > 0).astype(np.int64)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
