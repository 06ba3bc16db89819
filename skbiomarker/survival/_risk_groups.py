"""A rule that splits patients by their risk."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from .._typing import Floats
from .._validation import check_matrix, check_number, check_same_rows, warn
from ._concordance import concordance
from ._cox import PIPELINE_SCORE_REQUEST, breslow_log_hazard, fit_cox, weighted_sum
from ._screen import fit_each_feature
from ._signature import Signature
from ._targets import check_survival


class RiskGroupClassifier(Signature):
    """Split patients into high risk (1) and low risk (0).

    Features are screened one by one, and the best enter a joint Cox model.

    Parameters
    ----------
    alpha : float, default=0.05
        Features with an unadjusted p-value up to `alpha` pass the screen. If none
        does, the best one is used.
    max_features : int or None, default=6
        Use no more than this many.
    quantile : float, default=0.5
        High risk is a score above this quantile of the training scores.
    horizon : float, optional
        If given, high risk is instead a chance below `min_survival` of surviving
        this long, by Breslow's estimate.
    min_survival : float, default=0.5

    Attributes
    ----------
    pvalues_, support_ : ndarray of shape (n_features,)
        The screen's p-values, and the mask of the features used.
    coef_, mean_ : ndarray of shape (n_selected,)
        The risk score is ``(X[:, support_] - mean_) @ coef_``.
    threshold_ : float
        Scores above it are high risk.

    Examples
    --------
    >>> X = [[2.0], [0.9], [1.5], [0.2], [0.4], [-0.8]]
    >>> y = [(3, 1), (4, 1), (6, 1), (8, 1), (9, 0), (14, 1)]
    >>> RiskGroupClassifier().fit(X, y).predict([[1.0], [0.0]])
    array([1, 0])
    """

    __metadata_request__score: ClassVar = PIPELINE_SCORE_REQUEST

    def __init__(
        self,
        alpha: float = 0.05,
        max_features: int | None = 6,
        quantile: float = 0.5,
        horizon: float | None = None,
        min_survival: float = 0.5,
    ) -> None:
        self.alpha = alpha
        self.max_features = max_features
        self.quantile = quantile
        self.horizon = horizon
        self.min_survival = min_survival

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("min_survival", self.min_survival, 0, 1)
        if self.horizon is not None:
            check_number("horizon", self.horizon, 0)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose the features, their weights and the threshold.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples, 2), or structured array
            Time and event (1 observed, 0 censored).

        Returns
        -------
        self
        """
        values, survival = self._check_training_input(X), check_survival(y)
        check_same_rows(X=X, y=y)
        return self._fit_checked(values, survival, None)

    def _fit_checked(self, X: Floats, y: Floats, treated: None) -> Self:
        screen = fit_each_feature(check_matrix(X), y)
        chosen = self._select(X, screen["z"], screen["pvalue"], at_least=1)
        self.coef_, _, diverged, _ = fit_cox(chosen, y)
        if diverged.any():
            warn(
                "The selected features order the training events perfectly, so their "
                "weights are arbitrarily large. Lower max_features or add patients.",
                ConvergenceWarning,
            )
        risk = weighted_sum(chosen, self.coef_)
        if self.horizon is None:
            self.threshold_ = float(np.quantile(risk, self.quantile))
        else:
            times, log_hazard = breslow_log_hazard(y, risk)
            baseline = log_hazard[np.searchsorted(times, self.horizon, "right")]
            self.threshold_ = float(np.log(-np.log(self.min_survival)) - baseline)
        return self

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return Harrell's C of the predicted groups; a pair within one counts half.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples, 2), or structured array

        Returns
        -------
        float
        """
        return concordance(X, y, self.predict(X))
