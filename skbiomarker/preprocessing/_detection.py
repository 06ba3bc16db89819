"""Values below detection, which are low rather than missing."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._validation import check_number
from ._cellwise import CellwiseTransformer


def detection_floor(measured: NDArray[Any]) -> NDArray[Any]:
    """Return a value just under each column's smallest, ignoring NaN."""
    smallest = np.fmin.reduce(measured)
    step = (np.fmax.reduce(measured) - smallest) / 4
    step[step == 0] = 1
    floor = smallest - np.where(smallest > 0, np.minimum(smallest / 2, step), step)
    floor = np.minimum(floor, np.nextafter(smallest, -np.inf))
    return np.where(np.isnan(floor), np.nan_to_num(np.fmin.reduce(floor)), floor)


class BelowDetectionImputer(CellwiseTransformer):
    """Give values below detection the lowest rank, and leave missing ones missing.

    A marker that is detected in cases only is a strong one. Treating the undetected
    values as missing would leave it without controls, and so untested.

    They all become half the feature's smallest measured value, but no further below
    it than a quarter of the feature's range, which keeps them from being outliers
    on a log scale.

    Parameters
    ----------
    limit : float, default=0
        Values at or under it are below detection. Use ``-np.inf`` for logarithms of
        data with zeros.

    Attributes
    ----------
    floor_ : ndarray of shape (n_features,)
        What stands in for a value below detection.

    Examples
    --------
    >>> X = [[0.0], [4.0], [30.0], [float("nan")]]
    >>> BelowDetectionImputer().fit_transform(X).ravel()
    array([ 2.,  4., 30., nan])
    """

    def __init__(self, *, limit: float = 0) -> None:
        self.limit = limit

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Find each feature's floor.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        self
        """
        check_number("limit", self.limit, closed="left")
        values = self._read(X, reset=True, allowed=-np.inf)
        self.floor_ = detection_floor(np.where(values > self.limit, values, np.nan))
        return self

    def transform(self, X: ArrayLike) -> Any:
        """Raise or lower the values below detection to the floor.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            A measured value under the floor is raised to it, so that it does not
            rank below the undetected ones.

        Returns
        -------
        ndarray of shape (n_samples, n_features)
        """
        values = self._read(X, reset=False, allowed=-np.inf)
        floor = self.floor_.astype(values.dtype)
        return np.where(values <= self.limit, floor, np.maximum(values, floor))
