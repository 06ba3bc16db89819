"""The ratio of between-class to within-class sums of squares."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array

from .._parallel import map_column_ranges
from .._validation import check_matrix
from .._validation._categories import encode_classes


class ClassMoments(NamedTuple):
    """Class means less `origin`, and the within-class sum of squares, in `unit`."""

    means: NDArray[np.float64]
    within: NDArray[np.float64]
    origin: NDArray[np.float64]
    unit: NDArray[np.float64]


def class_moments(X: Any, codes: NDArray[np.intp]) -> ClassMoments:
    """Summarise each column so that neither its offset nor its scale costs digits."""
    matrix = check_matrix(X)
    members = [np.flatnonzero(codes == code) for code in range(codes.max() + 1)]

    def summarise(start: int, stop: int) -> NDArray[np.float64]:
        block = matrix.dense(start, stop)
        origin, spread = block[0].copy(), np.ptp(block, axis=0)
        unit = np.where(spread > 0, spread, 1)
        block -= origin
        block /= unit
        means, within = [], np.zeros(stop - start)
        for rows in members:
            values, first = block[rows], block[rows[0]]
            values -= first  # so that a constant leaves exactly 0
            mean = values.mean(axis=0)
            values -= mean
            means.append(first + mean)
            within += np.einsum("ij,ij->j", values, values)
        return np.vstack([*means, within, origin, unit])

    table = np.hstack(map_column_ranges(summarise, matrix.shape))
    return ClassMoments(table[:-3], *table[-3:])


def bw_ratio(X: ArrayLike, y: ArrayLike) -> NDArray[np.float64]:
    """Score features by their between-class over within-class sum of squares.

    This is the score of Dudoit, Fridlyand and Speed (2002), for ``SelectKBest``. With
    K classes it equals the F statistic times ``(K - 1) / (n_samples - K)``.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
    y : array-like of shape (n_samples,)
        Two or more classes.

    Returns
    -------
    ndarray of shape (n_features,)
        NaN for a constant feature, and infinity for one that varies only between
        the classes.

    Examples
    --------
    >>> bw_ratio([[1, 5], [3, 3], [5, 3], [7, 5]], ["a", "a", "b", "b"])
    array([4., 0.])
    """
    values = check_array(X, accept_sparse=["csc", "csr"], input_name="X")
    _, codes = encode_classes(X, y)
    moments, counts = class_moments(values, codes), np.bincount(codes)
    grand_mean = np.average(moments.means, axis=0, weights=counts)
    with np.errstate(divide="ignore", invalid="ignore"):
        return counts @ (moments.means - grand_mean) ** 2 / moments.within
