"""Patients on whom a signature is refitted many times."""

import warnings
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import MetaEstimatorMixin, clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils import check_array, indexable
from sklearn.utils.validation import has_fit_parameter

from .._estimators import clone_with_defaults, steps_of, take_rows
from .._parallel import spawn_seeds
from .._typing import Mask, Positions
from .._validation import RandomState, check_same_rows
from .._validation._categories import check_flags
from ..exceptions import EmptySelectionWarning
from ..survival import PredictiveSignature, RiskGroupClassifier
from ..survival._targets import (
    UninformativeSampleError,
    check_outcome,
    check_treatment,
)


def _is_own(estimator: Any) -> bool:
    """Tell whether the input can be checked once; a subclass may have its own fit."""
    return type(estimator) in (PredictiveSignature, RiskGroupClassifier)


def check_signature(estimator: Any) -> None:
    """Refuse anything but an object that can be fitted and can predict."""
    has_methods = hasattr(estimator, "fit") and hasattr(estimator, "predict")
    if isinstance(estimator, type) or not has_methods:
        raise ValueError(
            "estimator must be an instance with fit and predict, such as "
            f"PredictiveSignature() or RiskGroupClassifier(); got {estimator!r}."
        )


def _check_suits(estimator: Any, trial: bool) -> None:
    if isinstance(estimator, PredictiveSignature) != trial:
        raise ValueError(
            f"{type(estimator).__name__} does not suit this test: a treatment is "
            "tested with PredictiveSignature, and risk groups with RiskGroupClassifier."
        )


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
    elif isinstance(estimator, Pipeline | MetaEstimatorMixin) or has_fit_parameter(
        estimator, "treatment"
    ):
        estimator.fit(X, y, treatment=treatment)
    elif has_fit_parameter(estimator, "sample_weight"):  # which would get the arms
        raise ValueError(
            f"estimator must have fit(X, y, treatment); {estimator!r} takes no "
            "treatment. Use PredictiveSignature."
        )
    else:
        estimator.fit(X, y, treatment)


def _selected_nothing(estimator: Any) -> bool:
    """Tell whether a pipeline's fit stopped at a selector that kept no feature."""
    for step in steps_of(estimator):
        with suppress(NotFittedError):
            if hasattr(step, "get_support") and not step.get_support().any():
                return True
    return False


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
        cls,
        estimator: Any,
        X: Any,
        y: Any,
        treatment: Any = None,
        *,
        trial: bool,
        random_state: RandomState,
    ) -> Self:
        """Check the data of a trial or, without arms, of a survival study."""
        outcome = _outcome_of(estimator, y) if trial else "survival"
        response = check_outcome(y, outcome)
        treated = check_treatment(treatment) if trial else None
        check_same_rows(X=X, y=y, treatment=treatment)
        if _is_own(estimator) and X is not None:
            _check_suits(estimator, trial)
            estimator._check_parameters()
            X = check_array(X, dtype=np.float64, order="C", input_name="X")
        elif hasattr(estimator, "get_params"):
            seed = spawn_seeds(random_state, 1)[0]
            estimator = clone_with_defaults(estimator, random_state=seed)
        X = np.asarray(X) if isinstance(X, list | tuple) else indexable(X)[0]
        is_structured = isinstance(y, np.ndarray) and y.dtype.names
        return cls(
            estimator, X, y if is_structured else response, response, outcome, treated
        )

    def with_outcomes_of(self, rows: Positions) -> Self:
        """Give each patient the outcome of another."""
        return replace(self, y=self.y[rows], response=self.response[rows])

    def deal(self, n_folds: int, rng: np.random.Generator) -> Positions:
        """Return a random fold for each patient, with each arm spread evenly."""
        shuffled = rng.permutation(len(self.y))
        by_arm = shuffled[np.argsort(self.treated[shuffled], kind="stable")]
        return np.argsort(by_arm) % n_folds

    def label(self, train: Positions, test: Positions) -> Mask:
        """Fit on `train` and mark the positives of `test`: none if no fit exists."""
        try:
            check_outcome(self.response[train], self.outcome)
            with warnings.catch_warnings():
                # A small training set can be separable, and its rule still counts.
                warnings.simplefilter("ignore", ConvergenceWarning)
                warnings.simplefilter("ignore", EmptySelectionWarning)
                fitted = self._fit(train)
        except UninformativeSampleError:
            return np.zeros(len(test), dtype=bool)
        if _is_own(fitted):
            return fitted._margin(self.X[test]) > 0
        labels = fitted.predict(take_rows(self.X, test))
        return check_flags("The estimator's prediction", labels, "0 or 1 (positive)")

    def _fit(self, rows: Positions) -> Any:
        X = take_rows(self.X, rows)
        treated = None if self.treated is None else self.treated[rows]
        if _is_own(self.estimator):
            return copy(self.estimator)._fit_checked(X, self.response[rows], treated)
        estimator = clone(self.estimator, safe=False)  # a plain object is copied
        try:
            if treated is None:
                estimator.fit(X, self.y[rows])
            else:
                _fit_to_trial(estimator, X, self.y[rows], treated.astype(np.int64))
        except ValueError as error:
            if _selected_nothing(estimator):
                raise UninformativeSampleError("No feature was selected.") from error
            raise
        return estimator
