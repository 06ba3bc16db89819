"""Selecting and fitting on one split."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from .._estimators import steps_of
from .._typing import Positions
from .._validation._features import default_names
from ._classifier import predict_cases
from ._tables import take_columns, take_rows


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
    other_params: Mapping[str, Any]

    def select(self, train: Positions) -> tuple[Positions, Any]:
        """Fit the selector on `train`; return its columns and all rows of them."""
        params = {name: take_rows(v, train) for name, v in self.sample_params.items()}
        selector = clone(self.selector)
        selector.fit(
            take_rows(self.X, train), self.y[train], **params, **self.other_params
        )
        if hasattr(selector, "get_support"):
            selected = np.flatnonzero(selector.get_support())
            panel = take_columns(self.X, selected)
            if isinstance(panel, pd.DataFrame):  # as transform does, but much sooner
                panel = panel.to_numpy(dtype=np.float64, na_value=np.nan)
            return selected, panel
        selected = self._traced_columns(selector)
        return selected, selector.transform(self.X) if len(selected) else None

    def _traced_columns(self, pipeline: Any) -> Positions:
        """Follow the names through a pipeline, in which any step may drop columns."""
        names = getattr(self.X, "columns", None)
        if names is None:
            names = pd.Index(default_names(self.X.shape[1]))
        kept = names.to_numpy()
        for step in steps_of(pipeline):
            if hasattr(step, "get_feature_names_out"):
                kept = step.get_feature_names_out(kept)
        columns = names.get_indexer(kept)
        if (columns < 0).any():
            raise ValueError(
                f"selector makes a new feature, {kept[columns.argmin()]!r}. Move the "
                "step that does so into estimator."
            )
        return columns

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
