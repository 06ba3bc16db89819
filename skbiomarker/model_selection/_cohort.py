"""Patients on whom a signature is refitted many times."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import MetaEstimatorMixin, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import Pipeline
from sklearn.utils import check_array, indexable
from sklearn.utils.validation import has_fit_parameter

from .._validation import check_same_rows
from ..survival._signatures import Signature
from ..survival._targets import (
    UninformativeSampleError,
    check_flags,
    check_outcome,
    check_treatment,
)

Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]


def _outcome_of(estimator: Any, y: Any) -> str:
    """Ask the estimator which kind of outcome it models, or else look at `y`."""
    while estimator is not None:
        if hasattr(estimator, "outcome"):
            return estimator.outcome
        is_pipeline = isinstance(estimator, Pipeline)
        estimator = (
            estimator[-1] if is_pipeline else getattr(estimator, "estimator", None)
        )
    values = np.asarray(y)
    if values.ndim == 2 or values.dtype.names:
        return "survival"
    return "binary" if len(pd.unique(values.ravel())) == 2 else "continuous"


def _fit_to_trial(estimator: Any, X: Any, y: Any, treatment: NDArray[Any]) -> None:
    if isinstance(estimator, Pipeline) and not get_config()["enable_metadata_routing"]:
        takers = [
            n for n, step in estimator.steps if has_fit_parameter(step, "treatment")
        ]
        estimator.fit(X, y, **{f"{name}__treatment": treatment for name in takers})
    elif isinstance(estimator, Pipeline | MetaEstimatorMixin):
        estimator.fit(X, y, treatment=treatment)
    else:
        estimator.fit(X, y, treatment)


@dataclass(frozen=True)
class Cohort:
    """Checked data, with the estimator that labels each patient 0 or 1."""

    estimator: Any
    X: Any
    y: NDArray[Any]  # what the estimator is given: a structured array stays one
    response: NDArray[np.float64]
    outcome: str
    treated: Any  # a mask, or None if there are no arms

    @classmethod
    def check(
        cls, estimator: Any, X: Any, y: Any, treatment: Any = None, *, trial: bool
    ) -> Self:
        """Check the data of a trial or, without arms, of a survival study."""
        outcome = _outcome_of(estimator, y) if trial else "survival"
        response = check_outcome(y, outcome)
        treated = check_treatment(treatment) if trial else None
        check_same_rows(X=X, y=y, treatment=treatment)
        if isinstance(estimator, Signature):  # spare each fit the cost of a wide frame
            X = check_array(X, dtype=np.float64, order="C", input_name="X")
        X = np.asarray(X) if isinstance(X, list | tuple) else indexable(X)[0]
        is_structured = isinstance(y, np.ndarray) and y.dtype.names
        return cls(
            estimator, X, y if is_structured else response, response, outcome, treated
        )

    def with_outcomes_of(self, rows: Rows) -> Self:
        """Give each patient the outcome of another."""
        return replace(self, y=self.y[rows], response=self.response[rows])

    def _features(self, rows: Rows) -> Any:
        return self.X.iloc[rows] if isinstance(self.X, pd.DataFrame) else self.X[rows]

    def label(self, train: Rows, test: Rows) -> Mask:
        """Fit on `train` and mark the positives of `test`: none if no fit exists."""
        estimator, X, y = clone(self.estimator), self._features(train), self.y[train]
        try:
            check_outcome(y, self.outcome)
            with warnings.catch_warnings():
                # A small training set can be separable, and its rule still counts.
                warnings.simplefilter("ignore", ConvergenceWarning)
                if self.treated is None:
                    estimator.fit(X, y)
                else:
                    _fit_to_trial(estimator, X, y, self.treated[train].astype(np.int64))
        except UninformativeSampleError:
            return np.zeros(len(test), dtype=bool)
        labels = estimator.predict(self._features(test))
        return check_flags("The estimator's prediction", labels, "0 or 1 (positive)")
