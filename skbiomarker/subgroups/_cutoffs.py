"""Each feature's cut-off among the controls, net of covariates and strata."""

import numpy as np
from numpy.typing import NDArray

from .._parallel import map_column_ranges
from .._typing import Floats
from .._validation import Matrix
from ..stats._regression import residualize


def net_of(matrix: Matrix, design: Floats, strata: NDArray[np.int64]) -> Matrix:
    """Return a view of each feature's residuals plus its mean; no label is used."""
    if not len(design) and not strata.any():
        return matrix

    def read(start: int, stop: int) -> Floats:
        rows = np.ascontiguousarray(matrix.dense(start, stop).T)
        fit = residualize(rows, design, strata)
        means = np.nansum(rows, axis=1) / np.maximum((~np.isnan(rows)).sum(axis=1), 1)
        return fit.values.T * fit.scale + means

    return Matrix(matrix.shape, read, matrix.columns)


def take_columns(matrix: Matrix, columns: NDArray[np.intp]) -> Floats:
    """Return some columns as a dense array, reading only the blocks that hold them."""
    taken = np.empty((matrix.shape[0], len(columns)))

    def fill(start: int, stop: int) -> None:
        inside = np.flatnonzero((start <= columns) & (columns < stop))
        if inside.size:
            first, last = int(columns[inside].min()), int(columns[inside].max())
            taken[:, inside] = matrix.dense(first, last + 1)[:, columns[inside] - first]

    map_column_ranges(fill, matrix.shape)
    return taken


def upper_cutoffs(controls: Floats, specificity: float) -> Floats:
    """Return each column's lowest value that a share `specificity` does not exceed."""
    ranked = np.sort(controls, axis=0)
    n = np.full(ranked.shape[1], len(ranked))
    if np.isnan(ranked[-1]).any():
        n -= np.isnan(ranked).sum(axis=0)
    allowed = ((1 - specificity) * n + 1e-9).astype(np.intp)  # (1 - 0.9) * 10 is 1
    return ranked[np.maximum(n - 1 - allowed, 0), np.arange(len(n))]
