"""Assign samples to the subgroups that biclusters define."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
    clone,
)
from sklearn.dummy import DummyClassifier
from sklearn.svm import SVC
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._validation import check_count
from ._biclustering import SVDBiclustering, check_cells


class CompositeBiclusterClassifier(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator
):
    """Learn subgroups without labels, and assign new samples to them.

    One classifier per bicluster predicts membership from that bicluster's features
    alone. A subgroup is a pattern of memberships that is common in the training data.

    Parameters
    ----------
    biclusterer : estimator, optional
        Sets ``rows_`` and ``columns_`` when fitted; `SVDBiclustering` by default.
    estimator : classifier, optional
        A linear support vector machine by default.
    min_size : int, default=5
        Number of training samples that make a pattern a subgroup.

    Attributes
    ----------
    biclusterer_ : estimator
    estimators_ : list of classifiers
        One per bicluster.
    patterns_ : ndarray of shape (n_subgroups, n_biclusters)
        The memberships that define each subgroup, the largest subgroup first. A row
        of zeros stands for the samples outside every bicluster.
    sizes_ : ndarray of shape (n_subgroups,)
        Number of training samples in each.

    Examples
    --------
    >>> X = np.zeros((20, 8))
    >>> X[5:10, 2:5] = 1
    >>> model = CompositeBiclusterClassifier().fit(X)
    >>> model.sizes_, model.predict([[0, 0, 1, 1, 1, 0, 0, 1]])
    (array([15,  5]), array([1]))
    """

    def __init__(
        self, biclusterer: Any = None, estimator: Any = None, min_size: int = 5
    ) -> None:
        self.biclusterer = biclusterer
        self.estimator = estimator
        self.min_size = min_size

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Find the biclusters, and train a classifier for each.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : None
            Ignored.

        Returns
        -------
        self
        """
        check_count("min_size", self.min_size)
        values = check_cells(self, X, ensure_min_samples=2, ensure_min_features=2)
        finder = SVDBiclustering() if self.biclusterer is None else self.biclusterer
        template = SVC(kernel="linear") if self.estimator is None else self.estimator
        self.biclusterer_ = clone(finder).fit(values)
        rows, columns = self.biclusterer_.rows_, self.biclusterer_.columns_
        if not len(rows):
            raise ValueError(
                "No bicluster was found. Give a biclusterer with a larger delta, "
                "smaller min_rows or min_cols, or a threshold that suits the data."
            )
        self.estimators_ = []
        for members, features in zip(rows, columns, strict=True):
            learnable = members.any() and not members.all() and features.any()
            model = clone(template) if learnable else DummyClassifier()
            self.estimators_.append(model.fit(values[:, features], members.astype(int)))
        self._n_features_out = len(rows)
        patterns, sizes = np.unique(
            self._memberships(values), axis=0, return_counts=True
        )
        common = np.argsort(-sizes, stable=True)[: np.sum(sizes >= self.min_size)]
        self.patterns_, self.sizes_ = patterns[common], sizes[common]
        return self

    def _memberships(self, values: NDArray[np.float64]) -> NDArray[np.int64]:
        pairs = zip(self.estimators_, self.biclusterer_.columns_, strict=True)
        return np.column_stack(
            [model.predict(values[:, mask]) for model, mask in pairs]
        )

    def _check_new(self, X: ArrayLike) -> NDArray[np.float64]:
        check_is_fitted(self, "patterns_")
        return check_cells(self, X, reset=False)

    def transform(self, X: ArrayLike) -> NDArray[np.int64]:
        """Return 1 for each bicluster that a sample belongs to, and 0 for the others.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_biclusters)
        """
        return self._memberships(self._check_new(X))

    def predict(self, X: ArrayLike) -> NDArray[np.int64]:
        """Return each sample's row in `patterns_`, or -1 for a rare or new pattern.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        memberships = self._memberships(self._check_new(X))
        subgroup = np.full(len(memberships), -1, dtype=np.int64)
        for index, pattern in enumerate(self.patterns_):
            subgroup[(memberships == pattern).all(axis=1)] = index
        return subgroup

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []
        return tags
