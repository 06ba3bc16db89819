"""One stage of a study: its samples, and any estimator fitted on them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn import get_config
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from .._estimators import labels_for, take_rows
from .._parallel import map_column_ranges
from .._validation import Matrix, check_matrix
from ._methods import METHODS
from ._pipeline import trace_last

# Cutting columns from a CSR matrix reads all of it, so that is done only a few times.
_CUTS = 24


@dataclass(frozen=True)
class Stage:
    """The samples `rows` of a study. Nothing outside them reaches an estimator."""

    study: Matrix
    is_case: NDArray[np.bool_]
    confounders: dict[str, Any]
    rows: NDArray[np.intp]

    @property
    def information(self) -> float:
        """The inverse variance of a difference of means, in units of the noise."""
        return len(self.rows) * float(self.is_case[self.rows].var())

    def _map_blocks(self, work: Callable[[Any, int, int], Any]) -> list[Any]:
        def work_on_range(start: int, stop: int) -> Any:
            block = self.study.read(start, stop)[self.rows]
            if np.isinf(block.data if self.study.is_sparse else block).any():
                self.study.dense(start, stop)  # raises, naming the column
            return work(block, start, stop)

        cells = max(2**18, self.study.shape[0] * self.study.shape[1] // _CUTS)
        return map_column_ranges(work_on_range, self.study.shape, cells=cells)

    def measured(self) -> NDArray[np.bool_]:
        """Return which features have any value in this stage."""
        counts = self._map_blocks(lambda block, *_: (block != block).sum(axis=0))
        return np.concatenate(counts) < len(self.rows)

    def read(self, columns: NDArray[np.intp] | None = None) -> Matrix:
        """Return a copy of the sorted `columns`, or a view of all of them."""
        if columns is None:
            return replace(
                self.study,
                shape=(len(self.rows), self.study.shape[1]),
                read=lambda start, stop: self.study.read(start, stop)[self.rows],
            )

        def take(block: Any, start: int, stop: int) -> Any:
            return block[:, columns[(start <= columns) & (columns < stop)] - start]

        join = sparse.hstack if self.study.is_sparse else np.hstack
        names = self.study.columns
        return replace(
            check_matrix(join(self._map_blocks(take))),
            columns=None if names is None else pd.Index(names)[columns],
        )

    def fit(self, estimator: Any, matrix: Matrix, *, must_adjust: bool) -> Any:
        """Fit a clone on `matrix`, which comes from `read`."""
        params = {}
        for name, values in self.confounders.items():
            if path := _fit_parameter(estimator, name):
                params[path] = take_rows(values, self.rows)
            elif must_adjust:
                raise ValueError(
                    f"{type(estimator).__name__} takes no {name} in fit, so its "
                    "p-values would be confounded. Use one of this library's selectors "
                    "for that stage."
                )
        y = labels_for(estimator, self.is_case[self.rows])
        return clone(estimator).fit(_input_for(estimator, matrix), y, **params)


def per_feature(fitted: Any, n_features: int, attribute: str) -> NDArray[np.float64]:
    """Return a fitted array by input column; NaN where a pipeline dropped one."""
    step, columns = trace_last(fitted, n_features, attribute)
    values = np.full(n_features, np.nan)
    if getattr(step, attribute) is not None:
        values[columns] = getattr(step, attribute)
    return values


def _fit_parameter(estimator: Any, name: str) -> str | None:
    """Return the keyword under which `fit` takes `name`, if it does."""
    if not isinstance(estimator, Pipeline):
        return name if has_fit_parameter(estimator, name) else None
    last_name, last = estimator.steps[-1]
    path = _fit_parameter(last, name)
    is_routed = get_config()["enable_metadata_routing"]
    return f"{last_name}__{path}" if path and not is_routed else path


def _input_for(estimator: Any, matrix: Matrix) -> Any:
    """Spare this library's own selectors a copy; give all others a plain table."""
    if type(estimator) in METHODS.values():
        return matrix
    values = matrix.read(0, matrix.shape[1])
    if matrix.columns is None:
        return values
    names = pd.Index(matrix.columns)
    if names.is_unique and names.inferred_type == "string":
        return pd.DataFrame(values, columns=names, copy=False)
    return values
