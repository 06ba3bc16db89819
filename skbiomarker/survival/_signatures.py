"""Rules that split patients by their risk or by their benefit from a treatment."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .._validation import check_count, check_matrix, check_number, check_same_rows, warn
from ..feature_selection._base import rank_features
from ._concordance import concordance
from ._contrasts import compare_benefit, screen_interactions
from ._cox import PIPELINE_SCORE_REQUEST, breslow_log_hazard, fit_cox, weighted_sum
from ._partial_likelihood import Floats
from ._screen import fit_each_feature
from ._targets import check_outcome, check_survival, check_treatment


class Signature(BaseEstimator):
    """A weighted sum of a few screened features, cut at a threshold."""

    alpha: float
    max_features: int | None
    quantile: float
    coef_: Floats
    threshold_: float

    def _check_training_input(self, X: ArrayLike) -> Floats:
        check_number("alpha", self.alpha, 0, 1, closed="right")
        check_number("quantile", self.quantile, 0, 1)
        if self.max_features is not None:
            check_count("max_features", self.max_features)
        return validate_data(self, X, dtype=np.float64, ensure_min_samples=2)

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
        values = validate_data(self, X, dtype=np.float64, reset=False)
        score = weighted_sum(values[:, self.support_] - self.mean_, self.coef_)
        return score - self.threshold_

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
        *,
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
        check_number("min_survival", self.min_survival, 0, 1)
        if self.horizon is not None:
            check_number("horizon", self.horizon, 0)
        values, survival = self._check_training_input(X), check_survival(y)
        check_same_rows(X=X, y=y)
        screen = fit_each_feature(check_matrix(values), survival)
        chosen = self._select(values, screen["z"], screen["pvalue"], at_least=1)
        self.coef_, _, diverged, _ = fit_cox(chosen, survival)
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
            times, log_hazard = breslow_log_hazard(survival, risk)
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


def _ridge_benefit(design: Floats, y: Floats, outcome: str) -> Floats:
    """Return coefficients under a ridge penalty of 1, positive for a better outcome."""
    if outcome == "survival":
        return -fit_cox(design, y, penalty=1.0)[0]
    if outcome == "binary":
        model = LogisticRegression(C=1.0, solver="newton-cholesky", tol=1e-8)
        return model.fit(design, y).coef_[0]
    # Ridge would spend longer on its input checks than the rest of a fit takes.
    centred = design - design.mean(axis=0)
    gram = centred.T @ centred + np.eye(design.shape[1])
    return np.linalg.solve(gram, centred.T @ (y - y.mean()))


class PredictiveSignature(Signature):
    """Find the patients who benefit most from a treatment (1, "signature positive").

    Features are screened by their interaction with the treatment t. The best are
    standardised and enter the joint model ``t + x + x * t`` with a ridge penalty of
    1. The interaction terms give the benefit score.

    Parameters
    ----------
    outcome : {"survival", "binary", "continuous"}, default="survival"
        Use Cox, logistic or linear regression. For the last two, higher is better.
    alpha : float, default=0.01
        Features with an unadjusted two-sided p-value up to `alpha` pass the screen.
        If none does, nobody is positive.
    max_features : int or None, default=10
        Use no more than this many.
    quantile : float, default=0.5
        Positive is a score above this quantile of the training scores.

    Attributes
    ----------
    pvalues_, support_ : ndarray of shape (n_features,)
        The screen's p-values, and the mask of the features used.
    coef_, mean_ : ndarray of shape (n_selected,)
        The benefit score is ``(X[:, support_] - mean_) @ coef_``.
    threshold_ : float
        Scores above it are positive.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X, treatment = rng.normal(size=(200, 20)), np.arange(200) % 2
    >>> y = 2 * treatment * X[:, 3] + rng.normal(size=200)
    >>> signature = PredictiveSignature(outcome="continuous", alpha=0.001)
    >>> np.flatnonzero(signature.fit(X, y, treatment).support_)
    array([3])
    """

    __metadata_request__fit: ClassVar = {"treatment": True}
    __metadata_request__score: ClassVar = {"treatment": True, **PIPELINE_SCORE_REQUEST}

    def __init__(
        self,
        outcome: str = "survival",
        *,
        alpha: float = 0.01,
        max_features: int | None = 10,
        quantile: float = 0.5,
    ) -> None:
        self.outcome = outcome
        self.alpha = alpha
        self.max_features = max_features
        self.quantile = quantile

    def _check_trial(self, X: Any, y: Any, treatment: Any) -> tuple[Floats, Any]:
        checked = check_outcome(y, self.outcome), check_treatment(treatment)
        check_same_rows(X=X, y=y, treatment=treatment)
        return checked

    def fit(
        self, X: ArrayLike, y: ArrayLike, treatment: ArrayLike | None = None
    ) -> Self:
        """Choose the features, their weights and the threshold.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples, 2) or (n_samples,)
            Time and event; 0 or 1; or any number, as `outcome` says.
        treatment : array-like of shape (n_samples,)
            0 for controls and 1 for the treated. Required.

        Returns
        -------
        self
        """
        values = self._check_training_input(X)
        response, treated = self._check_trial(X, y, treatment)
        z, pvalues = screen_interactions(values, response, treated, self.outcome)
        chosen = self._select(values, z, pvalues, at_least=0)
        spread = np.ptp(chosen, axis=0)
        sd = (chosen / spread).std(axis=0) * spread  # no overflow in the squares
        design = np.column_stack([treated, chosen / sd, chosen / sd * treated[:, None]])
        self.coef_ = _ridge_benefit(design, response, self.outcome)[1 + len(sd) :] / sd
        benefit = weighted_sum(chosen, self.coef_)
        self.threshold_ = float(np.quantile(benefit, self.quantile))
        return self

    def score(
        self, X: ArrayLike, y: ArrayLike, treatment: ArrayLike | None = None
    ) -> float:
        """Return z for a greater benefit in the predicted positives than in the rest.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples, 2) or (n_samples,)
        treatment : array-like of shape (n_samples,)
            Required. A grid search passes it on only under
            ``sklearn.set_config(enable_metadata_routing=True)``.

        Returns
        -------
        float
            0 if an arm has no positives or no negatives.
        """
        if treatment is None:
            raise ValueError(
                "score needs treatment. For a search or cross-validation to pass it "
                "on, call sklearn.set_config(enable_metadata_routing=True)."
            )
        positive = self.predict(X) == 1
        response, treated = self._check_trial(X, y, treatment)
        return compare_benefit(response, positive, treated, self.outcome)[0]
