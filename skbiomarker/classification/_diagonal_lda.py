"""Linear discriminant analysis with independent features."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from .._validation import check_vector, warn
from .._validation._categories import encode_classes
from ..exceptions import DataWarning
from ..stats._bw_ratio import class_moments


class DiagonalLDA(ClassifierMixin, BaseEstimator):
    """Diagonal linear discriminant analysis (Dudoit, Fridlyand and Speed 2002).

    A sample goes to the nearest class mean, with each feature measured in its pooled
    within-class standard deviation. Features for which that is 0 are skipped.

    Parameters
    ----------
    priors : array-like of shape (n_classes,), optional
        Probabilities of the sorted classes. They are equal by default, since a study
        rarely samples cases at their prevalence.

    Attributes
    ----------
    classes_, priors_ : ndarray of shape (n_classes,)
    means_ : ndarray of shape (n_classes, n_features)
    scale_ : ndarray of shape (n_features,)
        Pooled within-class standard deviations.

    Examples
    --------
    >>> model = DiagonalLDA().fit([[1], [3], [5], [7]], ["no", "no", "yes", "yes"])
    >>> model.predict([[3.5], [4.5]]).tolist()
    ['no', 'yes']
    """

    def __init__(self, priors: ArrayLike | None = None) -> None:
        self.priors = priors

    def _check_priors(self, n_classes: int) -> NDArray[np.float64]:
        if self.priors is None:
            return np.full(n_classes, 1 / n_classes)
        priors = check_vector("priors", self.priors)
        if len(priors) != n_classes or priors.min() < 0 or abs(priors.sum() - 1) > 1e-6:
            raise ValueError(
                f"priors must be {n_classes} non-negative numbers, one per class, that "
                f"sum to 1; got {self.priors!r}."
            )
        return priors

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Estimate the class means and the pooled variances.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            Two or more classes.

        Returns
        -------
        self
        """
        values = validate_data(self, X)
        self.classes_, codes = encode_classes(X, y)
        df = len(codes) - len(self.classes_)
        if not df:
            raise ValueError(
                "Every class of y has 1 sample, which leaves no variance to estimate."
            )
        self.priors_ = self._check_priors(len(self.classes_))
        moments = class_moments(values, codes)
        self.means_ = moments.origin + moments.unit * moments.means
        self.scale_ = moments.unit * np.sqrt(moments.within / df)
        if (perfect := (self.scale_ == 0) & (np.ptp(moments.means, axis=0) > 0)).any():
            warn(
                f"{perfect.sum()} feature(s), the first in column {perfect.argmax()}, "
                "differ between the classes but have no variance within them, so they "
                "are skipped. Check that none is a copy of y.",
                DataWarning,
            )
        return self

    def predict_log_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """Return the log probability of each class.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        check_is_fitted(self, "scale_")
        values = validate_data(self, X, dtype=np.float64, reset=False)
        scale = np.where(self.scale_ > 0, self.scale_, np.inf)
        centre = self.means_.mean(axis=0)
        samples, means = (values - centre) / scale, (self.means_ - centre) / scale
        with np.errstate(divide="ignore"):
            offset = np.log(self.priors_) - (means**2).sum(axis=1) / 2
        return log_softmax(samples @ means.T + offset, axis=1)

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """Return the probability of each class.

        Correlated features count as separate evidence, so the probabilities are
        often too extreme.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        return np.exp(self.predict_log_proba(X))

    def decision_function(self, X: ArrayLike) -> NDArray[np.float64]:
        """Return the log odds of the second class, or all log probabilities.

        Unlike probabilities these do not round to 0 or 1, so use them for ROC curves.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,), or (n_samples, n_classes) for over 2 classes
        """
        scores = self.predict_log_proba(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the most probable class.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        best = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[best]
