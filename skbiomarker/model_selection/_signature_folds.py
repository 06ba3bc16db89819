"""Selecting and fitting on one split."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from .._estimators import take_rows
from .._typing import Positions
from ..feature_selection._pipeline import selected_mask
from ._classifier import predict_cases
from ._tables import take_columns


class FoldOutcome(NamedTuple):
    """The features of one fold and, unless there are none, its predictions."""

    selected: Positions
    called: NDArray[np.bool_] | None = None
    score: NDArray[np.float64] | None = None


@dataclass(frozen=True)
class FoldRunner:
    """A selector and a classifier with their data; picklable, for any backend."""

    selector: Any
    estimator: Any
    X: Any
    y: NDArray[Any]
    case: object
    sample_params: Mapping[str, Any]
    params: Mapping[str, Any]  # these and all others

    def select(self, train: Positions) -> tuple[Positions, Any]:
        """Fit the selector on `train`; return its columns and all rows of them."""
        split = {name: take_rows(v, train) for name, v in self.sample_params.items()}
        selector = clone(self.selector)
        selector.fit(
            take_rows(self.X, train), self.y[train], **{**self.params, **split}
        )
        if hasattr(selector, "get_support"):
            selected = np.flatnonzero(selector.get_support())
            panel = take_columns(self.X, selected)
            if isinstance(panel, pd.DataFrame):  # as transform does, but much sooner
                panel = panel.to_numpy(dtype=np.float64, na_value=np.nan)
            return selected, panel
        selected = np.flatnonzero(selected_mask(selector, self.X.shape[1]))
        return selected, selector.transform(self.X) if len(selected) else None

    def run_fold(
        self,
        task: tuple[Positions, Positions],
        selection: tuple[Positions, Any] | None = None,
    ) -> FoldOutcome:
        """Select, unless `selection` is given, then fit and predict."""
        train, test = task
        selected, X = selection or self.select(train)
        if not len(selected):
            return FoldOutcome(selected)
        classifier = clone(self.estimator)
        classifier.fit(take_rows(X, train), self.y[train])
        return FoldOutcome(
            selected, *predict_cases(classifier, take_rows(X, test), self.case)
        )
