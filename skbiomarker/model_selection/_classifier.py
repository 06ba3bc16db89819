"""Running any two-class classifier and measuring its predictions."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import is_regressor

from ..roc._delong import placements
from ..subgroups._cutoffs import upper_cutoffs


def check_classifier(estimator: Any) -> None:
    """Refuse an estimator that does not predict labels."""
    if not hasattr(estimator, "predict") or is_regressor(estimator):
        raise ValueError(f"estimator must be a classifier; got {estimator!r}.")


def as_labels(y: ArrayLike) -> NDArray[Any]:
    """Return labels in a dtype that scikit-learn's classifiers take."""
    return pd.Series(np.ravel(y)).infer_objects().to_numpy()


def predict_cases(
    classifier: Any, X: Any, case: object
) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """Return which samples are called cases, and a score that is higher in cases."""
    called = np.ravel(classifier.predict(X)) == case
    if hasattr(classifier, "decision_function"):
        score = np.ravel(classifier.decision_function(X))
        return called, score if classifier.classes_[1] == case else -score
    if hasattr(classifier, "predict_proba"):
        column = list(classifier.classes_).index(case)
        return called, classifier.predict_proba(X)[:, column]
    return called, called.astype(np.float64)


def count_correct(
    is_case: NDArray[np.bool_], called: NDArray[np.bool_]
) -> dict[str, tuple[int, int]]:
    """Return the numerator and denominator of accuracy, sensitivity and specificity."""
    correct = called == is_case
    subsets = {
        "accuracy": correct,
        "sensitivity": correct[is_case],
        "specificity": correct[~is_case],
    }
    return {name: (int(hits.sum()), len(hits)) for name, hits in subsets.items()}


def measure(
    is_case: NDArray[np.bool_],
    called: NDArray[np.bool_],
    score: NDArray[np.float64],
    specificity: float,
) -> dict[str, float]:
    """Return the metrics of one set of predictions, by name."""
    if np.isnan(score).any():
        raise ValueError(
            "The estimator gave NaN scores, so no AUC can be computed. Check that it "
            "copes with missing values and with features that are constant."
        )
    threshold = upper_cutoffs(score[~is_case, None], specificity)[0]
    return {
        **{name: k / n for name, (k, n) in count_correct(is_case, called).items()},
        "auc": float(placements(score, is_case)[1].mean()),
        "sensitivity_at_specificity": float(np.mean(score[is_case] > threshold)),
    }


def spelled_out(metrics: pd.DataFrame, specificity: float) -> str:
    """Format a table with one row per metric for reading."""
    at = f"sensitivity at {100 * specificity:g}% specificity"
    table = metrics.rename({"sensitivity_at_specificity": at}).rename_axis(None)
    return table.to_string(float_format="{:.3f}".format, na_rep="-")
