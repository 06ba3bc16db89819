"""A rule that splits patients by their benefit from a treatment."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression

from .._typing import Floats
from .._validation import check_same_rows
from ._contrasts import compare_benefit
from ._cox import PIPELINE_SCORE_REQUEST, fit_cox, weighted_sum
from ._interactions import screen_interactions
from ._signature import Signature
from ._targets import check_outcome, check_treatment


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
        alpha: float = 0.01,
        max_features: int | None = 10,
        quantile: float = 0.5,
    ) -> None:
        self.outcome = outcome
        self.alpha = alpha
        self.max_features = max_features
        self.quantile = quantile

    def _check_trial(self, X: Any, y: Any, treatment: Any) -> tuple[Floats, Any]:
        is_plain_vector = np.ndim(y) == 1 and not np.asarray(y).dtype.names
        if self.outcome == "survival" and is_plain_vector:
            raise ValueError(
                "y must have the two columns (time, event) for outcome='survival'. For "
                "one value per patient, set outcome to 'binary' or 'continuous'."
            )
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
        return self._fit_checked(values, *self._check_trial(X, y, treatment))

    def _fit_checked(self, X: Floats, y: Floats, treated: Any) -> Self:
        z, pvalues = screen_interactions(X, y, treated, self.outcome)
        chosen = self._select(X, z, pvalues, at_least=0)
        spread = np.ptp(chosen, axis=0)
        sd = (chosen / spread).std(axis=0) * spread  # no overflow in the squares
        design = np.column_stack([treated, chosen / sd, chosen / sd * treated[:, None]])
        self.coef_ = _ridge_benefit(design, y, self.outcome)[1 + len(sd) :] / sd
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
