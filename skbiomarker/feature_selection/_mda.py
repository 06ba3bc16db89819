"""Selection by a random forest's mean decrease in accuracy."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import rankdata
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .._parallel import spawn_seeds
from .._validation import RandomState, check_count, make_rng
from .._validation._categories import encode_classes


def _accuracy_drops(
    tree: Any, X: NDArray[np.float32], codes: NDArray[np.intp], rng: np.random.Generator
) -> NDArray[np.float64]:
    """Return the accuracy that a tree loses on `X` when each feature is permuted."""
    nodes = tree.tree_
    vote = nodes.value[:, 0].argmax(axis=1)

    def accuracy() -> float:
        return np.count_nonzero(vote[nodes.apply(X)] == codes) / len(X)

    intact, drops = accuracy(), np.zeros(X.shape[1])
    for feature in np.unique(nodes.feature[nodes.feature >= 0]):
        column = X[:, feature].copy()
        X[:, feature] = rng.permutation(column)
        drops[feature] = intact - accuracy()
        X[:, feature] = column
    return drops


class MDASelector(SelectorMixin, BaseEstimator):
    """Keep the features on which a random forest's accuracy depends most.

    The score is Breiman's (2001): the accuracy that each tree loses on its
    out-of-bag samples when the feature is permuted, averaged over the trees. It ranks
    features and controls no error rate.

    Parameters
    ----------
    k : int or None, default=50
        Number of features to keep; all of them if None or if there are fewer.
    n_estimators : int, default=500
        Number of trees.
    random_state : int or Generator, optional
    n_jobs : int, optional
        Number of threads that grow the trees.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features,)
        Mean decrease in accuracy; 0 for a feature that no tree uses.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(60, 9))
    >>> selector = MDASelector(k=1, n_estimators=20, random_state=0)
    >>> selector.fit(X, X[:, 4] > 0).get_support(indices=True)
    array([4])
    """

    def __init__(
        self,
        k: int | None = 50,
        n_estimators: int = 500,
        *,
        random_state: RandomState = None,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.n_estimators = n_estimators
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow the forest and score every feature.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            Two or more classes.

        Returns
        -------
        self
        """
        if self.k is not None:
            check_count("k", self.k)
        check_count("n_estimators", self.n_estimators)
        values = validate_data(self, X, dtype=np.float64)
        _, codes = encode_classes(X, y)
        # Trees work in float32 and see no gap below 1e-7, so give them ranks.
        ranks = rankdata(values, axis=0).astype(np.float32, order="C")
        forest_seed, permutation_seed = spawn_seeds(self.random_state, 2)
        forest = RandomForestClassifier(
            self.n_estimators, random_state=forest_seed, n_jobs=self.n_jobs
        ).fit(ranks, codes)
        rng, total, n_scored = make_rng(permutation_seed), np.zeros(ranks.shape[1]), 0
        for tree, bag in zip(forest, forest.estimators_samples_, strict=True):
            unseen = np.bincount(bag, minlength=len(codes)) == 0
            if unseen.any():
                total += _accuracy_drops(tree, ranks[unseen], codes[unseen], rng)
                n_scored += 1
        self.scores_, self._varies = total / max(n_scored, 1), np.ptp(ranks, axis=0) > 0
        return self

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self, "scores_")
        mask = np.zeros(len(self.scores_), dtype=bool)
        mask[np.lexsort((-self.scores_, ~self._varies))[: self.k]] = True
        return mask

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
