"""Confirmation of a signature in an independent cohort."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.stats import binomtest
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from .._estimators import clone_with_defaults, declared_pos_label, steps_of, take_rows
from .._validation import check_labels, check_matrix, check_number, check_same_rows
from .._validation._features import check_features
from ..roc._delong import Interval, placements, standard_error, wald_interval
from ._classifier import (
    as_labels,
    check_classifier,
    count_correct,
    measure,
    predict_cases,
    spelled_out,
)
from ._tables import as_table, take_columns

_WITH_INTERVAL = ("accuracy", "sensitivity", "specificity", "auc")


@dataclass(frozen=True, eq=False, repr=False)
class ExternalValidation:
    """Performance in an external cohort, from `external_validation`.

    Attributes
    ----------
    accuracy, sensitivity, specificity, auc : float
    accuracy_ci, sensitivity_ci, specificity_ci : tuple of float
        Clopper-Pearson intervals.
    auc_ci : tuple of float
        DeLong's interval.
    sensitivity_at_specificity, target_specificity : float
        A point on the external cohort's ROC curve. Its threshold comes from that
        cohort, so a binomial interval would be too narrow and none is given.
    predictions, scores : ndarray of shape (n_test,)
        Each external sample's predicted label, and its score, higher in cases.
    estimator, normalizer : estimator
        The fitted copies; `normalizer` is None if none was given.
    confidence_level : float
    pos_label : object

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = [[1], [2], [5], [6]], [0, 0, 1, 1]
    >>> external_validation(GaussianNB(), X, y, [[0], [4], [7], [8]], y).predictions
    array([0, 1, 1, 1])
    """

    accuracy: float
    accuracy_ci: Interval
    sensitivity: float
    sensitivity_ci: Interval
    specificity: float
    specificity_ci: Interval
    auc: float
    auc_ci: Interval
    sensitivity_at_specificity: float
    target_specificity: float
    predictions: NDArray[Any]
    scores: NDArray[np.float64]
    estimator: Any
    normalizer: Any
    confidence_level: float
    pos_label: Any

    def to_frame(self) -> pd.DataFrame:
        """Tabulate the metrics.

        Returns
        -------
        DataFrame
            One row per metric, with ``estimate``, ``ci_low`` and ``ci_high``.
        """
        rows = {
            m: (getattr(self, m), *getattr(self, f"{m}_ci")) for m in _WITH_INTERVAL
        }
        rows["sensitivity_at_specificity"] = (
            self.sensitivity_at_specificity,
            np.nan,
            np.nan,
        )
        index = pd.Index(rows, name="metric")
        return pd.DataFrame(
            list(rows.values()), index, ["estimate", "ci_low", "ci_high"]
        )

    def __repr__(self) -> str:
        return (
            f"External validation on {len(self.scores)} samples. Cases: "
            f"{self.pos_label!r}. {100 * self.confidence_level:g}% intervals.\n"
            + spelled_out(self.to_frame(), self.target_specificity)
        )


def external_validation(
    estimator: Any,
    X_train: ArrayLike,
    y_train: ArrayLike,
    X_test: ArrayLike,
    y_test: ArrayLike,
    *,
    features: Any = None,
    normalizer: Any = None,
    confidence_level: float = 0.95,
    specificity: float = 0.9,
    pos_label: object = None,
) -> ExternalValidation:
    """Fit a classifier on one cohort and measure it on another.

    Parameters
    ----------
    estimator : classifier
        A copy is fitted on the training cohort.
    X_train, y_train : array-like
        The cohort in which the signature was found.
    X_test, y_test : array-like
        The external cohort, with the same columns and labels. `y_test` is used only
        to judge the predictions.
    features : array-like or fitted selector, optional
        The chosen features, as names, positions or a mask. By default all.
    normalizer : transformer, optional
        Such as `EigenNormalizer`, or a pipeline that imputes first. A copy is fitted
        on all features of both cohorts together, with no outcomes. A step whose
        ``fit`` takes ``batch`` gets the cohort.
    confidence_level : float, default=0.95
    specificity : float, default=0.9
        Where on the ROC curve to read ``sensitivity_at_specificity``.
    pos_label : object, optional
        The label of the cases; by default that of `estimator` or `features`.

    Returns
    -------
    ExternalValidation

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from skbiomarker.preprocessing import EigenNormalizer
    >>> X, y = np.random.default_rng(0).normal(size=(200, 50)), np.arange(200) % 2
    >>> X[:, 0] += 3 * y
    >>> cohorts = X[:100], y[:100], X[100:] + 4, y[100:]
    >>> external_validation(GaussianNB(), *cohorts, features=[0]).accuracy < 0.6
    True
    >>> external_validation(
    ...     GaussianNB(), *cohorts, features=[0], normalizer=EigenNormalizer()
    ... ).accuracy > 0.85
    True
    """
    check_number("confidence_level", confidence_level, 0, 1)
    check_number("specificity", specificity, 0, 1, closed="right")
    check_classifier(estimator)
    pos_label = declared_pos_label(pos_label, estimator, features)
    trained_case, case = check_labels(y_train, pos_label, name="y_train")
    labels = as_labels(y_train)
    known = set(labels.tolist())
    for label in pd.unique(np.asarray(y_test, dtype=object).ravel()):
        if pd.notna(label) and label not in known:
            raise ValueError(
                f"y_test has the label {label!r}, which is not in y_train. Code both "
                "cohorts alike."
            )
    is_case, _ = check_labels(y_test, case, name="y_test")
    train, test = _matching_tables(X_train, X_test)
    check_same_rows(X_train=X_train, y_train=y_train)
    check_same_rows(X_test=X_test, y_test=y_test)

    columns = None
    if features is not None:
        named = X_train if hasattr(X_train, "columns") else X_test
        columns = check_features("features", features, check_matrix(named))
        if not len(columns):
            raise ValueError("features is empty; a signature needs at least one.")
    if normalizer is not None:
        normalizer = clone(normalizer)
        train, test = _normalise(normalizer, train, test)
    if columns is not None:
        train, test = take_columns(train, columns), take_columns(test, columns)
    classifier = clone_with_defaults(estimator, pos_label=case).fit(train, labels)
    called, scores = predict_cases(classifier, test, case)

    fields: dict[str, Any] = measure(is_case, called, scores, specificity)
    for name, counts in count_correct(is_case, called).items():
        low, high = binomtest(*counts).proportion_ci(confidence_level)
        fields[f"{name}_ci"] = float(low), float(high)
    se = standard_error(*placements(scores, is_case))
    return ExternalValidation(
        **fields,
        auc_ci=wald_interval(fields["auc"], se, confidence_level, (0, 1)),
        target_specificity=specificity,
        predictions=labels[
            np.where(called, trained_case.argmax(), trained_case.argmin())
        ],
        scores=scores,
        estimator=classifier,
        normalizer=normalizer,
        confidence_level=confidence_level,
        pos_label=case,
    )


def _matching_tables(X_train: Any, X_test: Any) -> tuple[Any, Any]:
    (train, names), (test, test_names) = as_table(X_train), as_table(X_test)
    if len(names) != len(test_names):
        raise ValueError(
            f"X_train has {len(names)} columns and X_test has {len(test_names)}. Keep "
            "the features that both cohorts have."
        )
    named = hasattr(X_train, "columns"), hasattr(X_test, "columns")
    if all(named) and not names.equals(test_names):
        j = (names != test_names).argmax()
        raise ValueError(
            f"The columns differ: column {j} is {names[j]!r} in X_train and "
            f"{test_names[j]!r} in X_test. Pass X_test[X_train.columns]."
        )
    if hasattr(train, "iloc") != hasattr(test, "iloc"):  # matched by position
        train, test = (t.to_numpy() if hasattr(t, "iloc") else t for t in (train, test))
    return train, test


def _normalise(normalizer: Any, train: Any, test: Any) -> tuple[Any, Any]:
    """Fit `normalizer` on both cohorts and return them transformed."""
    cohort = np.repeat([0, 1], [train.shape[0], test.shape[0]])
    if isinstance(train, pd.DataFrame):
        both = pd.concat([train, test], ignore_index=True)
    else:
        both = np.vstack(
            [t.toarray() if sparse.issparse(t) else t for t in (train, test)]
        )
    for step in steps_of(normalizer):
        batch = {"batch": cohort} if has_fit_parameter(step, "batch") else {}
        both = step.fit(both, **batch).transform(both)
    if both.shape[1] != train.shape[1]:
        raise ValueError(
            f"normalizer turned {train.shape[1]} features into {both.shape[1]}, but "
            "must keep them all. An imputer does so with keep_empty_features=True."
        )
    if isinstance(train, pd.DataFrame):
        both = pd.DataFrame(np.asarray(both), columns=train.columns)
    first, second = (take_rows(both, np.flatnonzero(cohort == i)) for i in (0, 1))
    return first, second
