"""Any samples-by-features input, read a few columns at a time."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

_TEXT_REMEDY = (
    "Drop the column if it is no feature, or replace the text by a number or by NaN."
)


@dataclass(frozen=True)
class Matrix:
    """A checked matrix that is never copied whole.

    ``read(start, stop)`` returns those columns as a numeric array of any layout, or
    as a CSC array if the input is sparse. It may be a view: do not write to it.
    With `is_view` it always is one, of floats, and so costs nothing. Infinity is
    found by the code that reads the values, which calls `reject_infinity`.
    """

    shape: tuple[int, int]
    read: Callable[[int, int], Any]
    columns: Any = None
    is_sparse: bool = False
    stored_share: float = 1.0
    is_view: bool = False

    def dense(self, start: int, stop: int) -> NDArray[np.float64]:
        """Return a finite-or-NaN, C-ordered float64 copy of some columns."""
        block = self.read(start, stop)
        block = block.toarray() if self.is_sparse else block
        block = np.array(block, dtype=np.float64, order="C")
        if (infinite := np.isinf(block)).any():
            self.reject_infinity(start + int(infinite.any(axis=0).argmax()))
        return block

    def name(self, column: int) -> Any:
        """Return what the user calls a column."""
        name = column if self.columns is None else self.columns[int(column)]
        return name.item() if isinstance(name, np.generic) else name

    def reject_infinity(self, column: int) -> NoReturn:
        """Raise the error for an infinite value in `column`."""
        name = self.name(column)
        raise ValueError(
            f"X contains infinity in column {name!r}, as the log of 0 would give. "
            "Add an offset before taking logs, or use NaN for missing values."
        )


def check_matrix(X: Any) -> Matrix:
    """Wrap an array, memmap, sparse matrix or pandas or polars frame."""
    polars = sys.modules.get("polars")
    if isinstance(X, Matrix):
        return X
    if isinstance(X, pd.DataFrame):
        matrix = _from_pandas(X)
    elif polars and isinstance(X, polars.DataFrame):
        matrix = _from_polars(X, polars)
    elif sparse.issparse(X):
        matrix = _from_sparse(X)
    else:
        matrix = _from_array(X)
    for size, axis in zip(matrix.shape, ("sample", "feature"), strict=True):
        if size == 0:
            raise ValueError(
                f"X has 0 {axis}(s) (shape={matrix.shape}) while a minimum of 1 is "
                "required."
            )
    return matrix


def _check_two_dimensional(X: Any) -> None:
    if X.ndim != 2:
        raise ValueError(
            f"Expected a 2D array of samples by features, got {X.ndim}D. Reshape your "
            "data: X.reshape(-1, 1) turns one feature into a column."
        )
    if X.dtype.kind == "c":
        raise ValueError("Complex data not supported: X must hold real numbers.")


def _to_numbers(values: NDArray[Any], names: Any) -> NDArray[np.float64]:
    """Convert columns of objects, naming the first that holds text."""
    numbers = np.empty(values.shape, order="F")
    for j, name in enumerate(names):
        column = values[:, j].astype(object)
        column[pd.isna(values[:, j])] = np.nan
        try:
            if values.dtype.kind in "mM":
                raise ValueError("dates are not measurements")
            numbers[:, j] = column
        except ValueError as error:
            raise ValueError(
                f"X has text in column {name!r} ({error}). {_TEXT_REMEDY}"
            ) from None
    return numbers


def _from_array(X: Any, columns: Any = None) -> Matrix:
    array = np.asarray(X)
    _check_two_dimensional(array)
    mask = X.mask if np.ma.is_masked(X) else None

    def read(start: int, stop: int) -> NDArray[Any]:
        block = array[:, start:stop]
        if block.dtype.kind not in "biuf":
            names = range(start, stop) if columns is None else columns[start:stop]
            block = _to_numbers(block, names)
        return block if mask is None else np.where(mask[:, start:stop], np.nan, block)

    is_view = mask is None and array.dtype in (np.float32, np.float64)
    return Matrix(array.shape, read, columns, is_view=is_view)


def _from_pandas(X: pd.DataFrame) -> Matrix:
    # read_csv stores each column apart, and then `iloc` takes 20 times as long as a t
    # test. pandas has no public way round that short of copying the frame.
    store = getattr(X, "_mgr", None)
    stored = [block.values for block in getattr(store, "blocks", ())]
    dtypes = {values.dtype for values in stored}
    is_plain = all(hasattr(store, name) for name in ("blknos", "blklocs")) and all(
        isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes
    )
    if is_plain and len(stored) == 1:
        return _from_array(X.to_numpy(), X.columns)  # a view

    def read(start: int, stop: int) -> NDArray[Any]:
        if is_plain:
            blocks, rows = X._mgr.blknos[start:stop], X._mgr.blklocs[start:stop]
            places = zip(blocks.tolist(), rows.tolist(), strict=True)
            columns = [stored[block][row] for block, row in places]
            return np.concatenate(columns).reshape(-1, len(X)).T
        part = X.iloc[:, start:stop]
        block = part.to_numpy()
        if block.dtype.kind in "biuf":
            return block
        for name, dtype in part.dtypes.items():
            if dtype.kind in "mMc":
                raise ValueError(
                    f"X has {dtype} values in column {name!r}. Drop the column."
                )
        return _to_numbers(block, part.columns)

    return Matrix(X.shape, read, X.columns)


def _from_polars(X: Any, polars: Any) -> Matrix:
    columns = X.columns
    for name, dtype in X.select(polars.selectors.temporal()).schema.items():
        raise ValueError(f"X has {dtype} values in column {name!r}. Drop the column.")

    def read(start: int, stop: int) -> NDArray[Any]:
        names = columns[start:stop]
        return _from_array(X[names].to_numpy(), names).read(0, len(names))

    return Matrix(X.shape, read, columns)


def _from_sparse(X: Any) -> Matrix:
    _check_two_dimensional(X)
    stored = X if X.format in ("csc", "csr") else X.tocsc()

    def read(start: int, stop: int) -> Any:
        block = sparse.csc_array(stored[:, start:stop])
        block.sum_duplicates()
        return block

    share = stored.nnz / max(1, X.shape[0] * X.shape[1])
    return Matrix(X.shape, read, is_sparse=True, stored_share=share)
