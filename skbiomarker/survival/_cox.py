"""Cox's proportional hazards model."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, ndtri
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .._typing import Floats
from .._validation import check_number, check_same_rows, check_vector, warn
from .._validation._features import default_names
from ..exceptions import DataWarning
from ._concordance import concordance
from ._partial_likelihood import index_deaths, maximise, risk_order
from ._targets import check_survival

# With metadata routing on, Pipeline.score fails unless its last step knows this name.
PIPELINE_SCORE_REQUEST = {"sample_weight": None}


def weighted_sum(X: Floats, coef: Floats) -> Floats:
    """Return ``X @ coef``, with equal rows exactly equal, which BLAS does not give."""
    return np.multiply(X, coef, order="C").sum(axis=1)


def fit_cox(
    X: Floats, y: Floats, penalty: float = 0.0
) -> tuple[Floats, Floats, NDArray[np.bool_], float]:
    """Return coefficients, standard errors, which diverge, and the log likelihood."""
    order, spread = risk_order(y), np.ptp(X, axis=0)
    scale = np.where(spread > 0, spread, 1)
    design = (X[order] - X.mean(axis=0)) / scale * (spread > 0)
    with np.errstate(over="ignore"):
        penalties = np.minimum(penalty / scale / scale, 1e300)
    coef, variance, diverged, loglik = maximise(
        np.ascontiguousarray(design.T), index_deaths(y[order]), penalties
    )
    se = np.sqrt(np.where(variance > 0, variance, np.nan))
    return coef / scale, se / scale, diverged > 0, loglik


def breslow_log_hazard(y: Floats, risk: Floats) -> tuple[Floats, Floats]:
    """Return the times of the deaths, and the log cumulative hazard at risk 0.

    The hazard has a leading minus infinity, for the time before the first death.
    """
    order = risk_order(y)
    deaths = index_deaths(y[order])[::-1]
    at_risk = np.logaddexp.accumulate(risk[order])[deaths[:, 2] - 1]
    return y[order[deaths[:, 0]], 0], np.logaddexp.accumulate(np.r_[-np.inf, -at_risk])


class CoxRegression(BaseEstimator):
    """Cox's proportional hazards model, with Efron's (1977) rule for tied times.

    Parameters
    ----------
    penalty : float, default=0
        Ridge penalty: ``penalty * sum(coef**2) / 2`` is taken off the log partial
        likelihood. Put the features on one scale before using it.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        Log hazard ratios per unit. Without a penalty, a feature that is constant or
        a combination of earlier ones gets 0, with a warning.
    se_ : ndarray of shape (n_features,)
        Standard errors, from the inverse Hessian; NaN for such a feature.
    log_likelihood_ : float
        Log partial likelihood, less the penalty.
    converged_ : bool
        False, with a ``ConvergenceWarning``, if a coefficient runs off to infinity.
    mean_ : ndarray of shape (n_features,)
        The average training patient, whose risk score is 0.

    Examples
    --------
    >>> X = [[2.0], [0.9], [1.5], [0.2], [0.4], [-0.8]]
    >>> y = [(3, 1), (4, 1), (6, 1), (8, 1), (9, 0), (14, 1)]  # (time, event)
    >>> model = CoxRegression().fit(X, y)
    >>> model.coef_.round(2), round(model.score(X, y), 2)
    (array([2.15]), 0.86)
    """

    __metadata_request__score: ClassVar = PIPELINE_SCORE_REQUEST

    def __init__(self, penalty: float = 0.0) -> None:
        self.penalty = penalty

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Maximise the partial likelihood.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples, 2), or structured array
            Time and event (1 observed, 0 censored).

        Returns
        -------
        self
        """
        penalty = check_number("penalty", self.penalty, 0, closed="left")
        values = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        survival = check_survival(y)
        check_same_rows(X=X, y=y)
        self.coef_, self.se_, diverged, self.log_likelihood_ = fit_cox(
            values, survival, penalty
        )
        self.converged_, self.mean_ = not diverged.any(), values.mean(axis=0)
        self._death_times, self._log_hazard = breslow_log_hazard(
            survival, weighted_sum(values - self.mean_, self.coef_)
        )
        if not self.converged_:
            warn(
                f"The coefficients of {self._names()[diverged].tolist()} diverge: the "
                "features order the events perfectly. Set a penalty or use fewer.",
                ConvergenceWarning,
            )
        if (redundant := np.isnan(self.se_) & ~diverged).any():
            warn(
                f"The features {self._names()[redundant].tolist()} are constant or "
                "combinations of earlier ones, so their coefficients are set to 0.",
                DataWarning,
            )
        return self

    def _names(self) -> NDArray[Any]:
        default = default_names(self.n_features_in_)
        return np.asarray(getattr(self, "feature_names_in_", default))

    def predict(self, X: ArrayLike) -> Floats:
        """Return the risk score: the log hazard ratio against the average patient.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        check_is_fitted(self, "coef_")
        values = validate_data(self, X, dtype=np.float64, reset=False)
        return weighted_sum(values - self.mean_, self.coef_)

    def predict_survival(self, X: ArrayLike, times: ArrayLike) -> Floats:
        """Return the chance of surviving beyond each time, by Breslow's estimate.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        times : float or array-like of shape (n_times,)
            The estimate stays level after the last training event.

        Returns
        -------
        ndarray of shape (n_samples, n_times)
        """
        risk, times = self.predict(X), check_vector("times", np.atleast_1d(times))
        if (times < 0).any():
            raise ValueError(f"times must not be negative; got {times.min():g}.")
        baseline = self._log_hazard[np.searchsorted(self._death_times, times, "right")]
        with np.errstate(over="ignore"):
            return np.exp(-np.exp(risk[:, None] + baseline))

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return Harrell's C: 0.5 for chance, 1 if higher risks always die first.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples, 2), or structured array

        Returns
        -------
        float
        """
        return concordance(X, y, self.predict(X))

    def summary(self, *, confidence_level: float = 0.95) -> pd.DataFrame:
        """Tabulate the hazard ratios with their Wald intervals and tests.

        Parameters
        ----------
        confidence_level : float, default=0.95

        Returns
        -------
        DataFrame
            Indexed by feature, with ``coef``, ``se``, ``hazard_ratio``, its limits
            ``ci_low`` and ``ci_high``, and the two-sided ``pvalue``.
        """
        check_is_fitted(self, "coef_")
        level = check_number("confidence_level", confidence_level, 0, 1)
        margin = ndtri((1 + level) / 2) * self.se_
        with np.errstate(over="ignore"):
            columns = {
                "coef": self.coef_,
                "se": self.se_,
                "hazard_ratio": np.exp(self.coef_),
                "ci_low": np.exp(self.coef_ - margin),
                "ci_high": np.exp(self.coef_ + margin),
                "pvalue": 2 * ndtr(-np.abs(self.coef_ / self.se_)),
            }
        return pd.DataFrame(columns, index=pd.Index(self._names(), name="feature"))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
