"""Classic pairings of a feature ranking with a classifier."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from .._parallel import spawn_seeds
from .._validation import RandomState, check_count, check_option
from .._validation._categories import encode_classes
from ..feature_selection import MDASelector
from ..stats import bw_ratio, welch_test
from ._diagonal_lda import DiagonalLDA


def _absolute_t(X: Any, y: Any) -> NDArray[np.float64]:
    _, codes = encode_classes(X, y)  # a two-sided test needs no pos_label
    return np.abs(welch_test(X, codes, alternative="two-sided").statistic)


def make_classifier(
    name: str, k: int | None = 50, *, random_state: RandomState = None
) -> Pipeline:
    """Build a pipeline that selects `k` features and then classifies.

    Selection is part of the pipeline, so cross-validation repeats it in each fold.

    Parameters
    ----------
    name : {"dlda-bw", "svm-rfe", "rf-mda", "nb-t"}
        `DiagonalLDA` after `skbiomarker.stats.bw_ratio`; a linear support vector
        machine after scaling and recursive elimination; a forest of 500 trees after
        `skbiomarker.feature_selection.MDASelector`; or Gaussian naive Bayes after
        Welch's absolute t, which takes two classes only.
    k : int or None, default=50
        None keeps every feature.
    random_state : int or Generator, optional
        Seeds the forests of "rf-mda".

    Returns
    -------
    Pipeline
        With the steps "select" and "classify", after "scale" for "svm-rfe".

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(40, 100))
    >>> model = make_classifier("dlda-bw", k=1).fit(X, X[:, 8] > 0)
    >>> model["select"].get_support(indices=True)
    array([8])
    """
    if k is not None:
        check_count("k", k)
    seed = None if random_state is None else spawn_seeds(random_state, 1)[0]
    recipes = {
        "dlda-bw": (SelectKBest(bw_ratio, k=k), DiagonalLDA()),
        "svm-rfe": (
            RFE(SVC(kernel="linear"), n_features_to_select=k, step=0.1),
            SVC(kernel="linear"),
        ),
        "rf-mda": (
            MDASelector(k, random_state=seed),
            RandomForestClassifier(500, random_state=seed),
        ),
        "nb-t": (SelectKBest(_absolute_t, k=k), GaussianNB()),
    }
    selector, classifier = recipes[check_option("name", name, recipes)]
    steps = [("select", selector if k else "passthrough"), ("classify", classifier)]
    return Pipeline(
        [("scale", StandardScaler()), *steps] if name == "svm-rfe" else steps
    )
