"""An ensemble that does not neglect the smaller class."""

from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.svm import SVC
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .._estimators import clone_with_defaults, take_rows
from .._parallel import run_tasks, spawn_seeds
from .._validation import RandomState, check_count, make_rng
from .._validation._categories import encode_classes


def _fit_member(estimator: Any, X: Any, y: NDArray[Any], seed: int) -> Any:
    rng = make_rng(seed)
    first = y == y[0]
    minority, majority = sorted(map(np.flatnonzero, (first, ~first)), key=len)
    rows = np.sort(np.r_[minority, rng.choice(majority, len(minority), replace=False)])
    member = clone_with_defaults(estimator, random_state=seed)
    return member.fit(take_rows(X, rows), y[rows])


class BalancedEnsembleClassifier(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """A majority vote of classifiers that each saw two classes of equal size.

    Each member gets every sample of the smaller class and as many of the larger,
    drawn without replacement. This trades accuracy on the larger class for accuracy
    on the smaller.

    Parameters
    ----------
    estimator : classifier, optional
        A linear support vector machine by default. It may be a pipeline.
    n_estimators : int, default=31
        An odd number, so that no vote is tied.
    random_state : int or Generator, optional
        Seeds the draws, and members that have no seed of their own.
    n_jobs : int, optional

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
    estimators_ : list of classifiers

    Examples
    --------
    >>> X, y = np.arange(20.0).reshape(-1, 1), np.arange(20) >= 17
    >>> model = BalancedEnsembleClassifier(n_estimators=5, random_state=0).fit(X, y)
    >>> model.predict_proba([[0], [19]])
    array([[1., 0.],
           [0., 1.]])
    """

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 31,
        *,
        random_state: RandomState = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _template(self) -> Any:
        return SVC(kernel="linear") if self.estimator is None else self.estimator

    def _check_features(self, X: Any, *, reset: bool) -> Any:
        if self.estimator is None:
            return validate_data(self, X, reset=reset)
        # The members judge the values, and may pick a frame's columns by name.
        as_is = isinstance(X, pd.DataFrame)
        return validate_data(
            self, X, reset=reset, skip_check_array=as_is, ensure_all_finite=False
        )

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the members.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            Two classes.

        Returns
        -------
        self
        """
        if check_count("n_estimators", self.n_estimators) % 2 == 0:
            raise ValueError(
                f"n_estimators must be odd, to avoid ties; got {self.n_estimators}."
            )
        values = self._check_features(X, reset=True)
        self.classes_, codes = encode_classes(X, y)
        if len(self.classes_) > 2:
            raise ValueError(
                f"Only binary classification is supported: y has {len(self.classes_)} "
                "classes. Keep two of them, or use OneVsRestClassifier."
            )
        self.estimators_ = run_tasks(
            partial(_fit_member, self._template(), values, self.classes_[codes]),
            spawn_seeds(self.random_state, self.n_estimators),
            n_jobs=self.n_jobs,
            description="Members",
            progress=False,
        )
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """Return each class's share of the votes.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, 2)
        """
        check_is_fitted(self, "estimators_")
        values = self._check_features(X, reset=False)
        votes = [m.predict(values) == self.classes_[1] for m in self.estimators_]
        share = np.mean(votes, axis=0)
        return np.column_stack([1 - share, share])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class with the most votes.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        winner = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winner]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = get_tags(self._template()).input_tags.allow_nan
        return tags
