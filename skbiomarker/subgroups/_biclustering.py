"""Blocks of samples that are positive for the same features."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, BiclusterMixin
from sklearn.utils.validation import validate_data

from .._jit import kernel
from .._typing import Mask
from .._validation import check_count, check_number

_MAX_ROUNDS = 20
_REDUNDANT = 0.8  # share of a block's cells that lie in a larger block


def check_cells(
    estimator: Any, X: Any, *, reset: bool = True, **checks: Any
) -> NDArray[np.float64]:
    """Return `X` as floats. A table of responders may repeat a name, or be empty."""
    if isinstance(X, pd.DataFrame):
        if not X.shape[1]:
            raise ValueError(
                "X has no columns, so there is nothing to group the samples by. A "
                "table of responders needs a screen with some hits."
            )
        if not X.columns.is_unique or X.columns.inferred_type != "string":
            X = X.set_axis(range(X.shape[1]), axis=1)
    return validate_data(estimator, X, dtype=np.float64, reset=reset, **checks)


def _orderings(ones: Mask, n_components: int) -> Iterator[tuple[Any, Any]]:
    """Sort the rows and columns by each non-null singular pair, with both signs."""
    left, values, right = np.linalg.svd(ones.astype(np.float64), full_matrices=False)
    rank = np.count_nonzero(values > values[0] * max(ones.shape) * np.finfo(float).eps)
    for k in range(min(n_components, int(rank))):
        # Rounding keeps equal rows in their order, whatever the noise in the last bits.
        u, v = left[:, k].round(10), right[k].round(10)
        for sign in (1, -1):
            yield np.argsort(-sign * u, stable=True), np.argsort(-sign * v, stable=True)


@kernel
def _add_first(
    order: NDArray[np.intp], inside: Mask, counts: NDArray[np.intp], needed: float
) -> int:
    """Add the first outsider with `needed` ones in the block; -1 if there is none."""
    for index in order:
        if counts[index] >= needed and not inside[index]:
            inside[index] = True
            return index
    return -1


def _grow(
    ones: Mask, row_order: Any, column_order: Any, density: float
) -> tuple[Mask, Mask]:
    """Grow the top 2 x 2 corner by one row and one column in turn."""
    rows, columns = np.zeros(len(row_order), bool), np.zeros(len(column_order), bool)
    rows[row_order[:2]] = columns[column_order[:2]] = True
    in_row, in_column = ones[:, columns].sum(axis=1), ones[rows].sum(axis=0)
    n_rows = n_columns = 2
    while True:
        row = _add_first(row_order, rows, in_row, density * n_columns)
        if row >= 0:
            in_column += ones[row]
            n_rows += 1
        column = _add_first(column_order, columns, in_column, density * n_rows)
        if column >= 0:
            in_row += ones[:, column]
            n_columns += 1
        elif row < 0:
            return rows, columns


def _reselect(
    ones: Mask, rows: Mask, columns: Mask, density: float
) -> tuple[Mask, Mask]:
    for _ in range(_MAX_ROUNDS):
        previous = columns
        rows = ones[:, columns].sum(axis=1) >= density * max(columns.sum(), 1)
        columns = ones[rows].sum(axis=0) >= density * max(rows.sum(), 1)
        if np.array_equal(columns, previous):
            break
    return rows, columns


def _n_cells(rows: Mask, columns: Mask) -> int:
    return int(rows.sum() * columns.sum())


class SVDBiclustering(BiclusterMixin, BaseEstimator):
    """Find possibly overlapping blocks of mostly positive cells.

    Each singular pair of the 0/1 matrix sorts its rows and columns, and the top
    corner grows while it stays dense (after Chen and colleagues 2013). The blocks
    describe the data; they come with no test of significance.

    Parameters
    ----------
    n_components : int, default=10
        Number of singular pairs to start from. Each gives up to two blocks.
    delta : float, default=0.25
        Largest share of zeros in a row or column of a block.
    min_rows : int, default=4
    min_cols : int, default=3
        Smaller blocks are dropped, as is any with 80% of its cells in a larger one.
    threshold : float, default=0
        A cell is positive above this value. The default suits a 0/1 or boolean
        matrix, such as ``find_responders(...).positive``.

    Attributes
    ----------
    rows_ : ndarray of shape (n_biclusters, n_samples)
    columns_ : ndarray of shape (n_biclusters, n_features)
        Masks of the members, the largest block first. There may be no block.

    Examples
    --------
    >>> X = np.zeros((20, 8))
    >>> X[5:10, 2:5] = 1
    >>> SVDBiclustering().fit(X).get_indices(0)
    (array([5, 6, 7, 8, 9]), array([2, 3, 4]))
    """

    def __init__(
        self,
        n_components: int = 10,
        delta: float = 0.25,
        min_rows: int = 4,
        min_cols: int = 3,
        threshold: float = 0,
    ) -> None:
        self.n_components = n_components
        self.delta = delta
        self.min_rows = min_rows
        self.min_cols = min_cols
        self.threshold = threshold

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Find the blocks.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : None
            Ignored.

        Returns
        -------
        self
        """
        check_count("n_components", self.n_components)
        check_count("min_rows", self.min_rows, 2)
        check_count("min_cols", self.min_cols, 2)
        # The margin lets exactly 3 of 10 pass for delta=0.7, despite rounding.
        density = 1 - check_number("delta", self.delta, 0, 1, closed="left") - 1e-12
        threshold = check_number("threshold", self.threshold)
        ones = check_cells(self, X) > threshold
        blocks = []
        for row_order, column_order in _orderings(ones, self.n_components):
            if ones[np.ix_(row_order[:2], column_order[:2])].sum() >= 4 * density:
                grown = _grow(ones, row_order, column_order, density)
                rows, columns = _reselect(ones, *grown, density)
                if rows.sum() >= self.min_rows and columns.sum() >= self.min_cols:
                    blocks.append((rows, columns))
        kept: list[tuple[Mask, Mask]] = []
        for rows, columns in sorted(blocks, key=lambda block: -_n_cells(*block)):
            shared = max((_n_cells(rows & r, columns & c) for r, c in kept), default=0)
            if shared / _n_cells(rows, columns) < _REDUNDANT:
                kept.append((rows, columns))
        self.rows_ = np.array([r for r, _ in kept], bool).reshape(-1, ones.shape[0])
        self.columns_ = np.array([c for _, c in kept], bool).reshape(-1, ones.shape[1])
        return self
