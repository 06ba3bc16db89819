"""Removing differences in the amount of each sample that was measured."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._validation import check_option
from ._cellwise import CellwiseTransformer


def _row_medians(values: NDArray[Any]) -> NDArray[Any]:
    # np.nanmedian loops over the rows in Python, and warns about empty ones.
    ordered = np.sort(values, axis=1)
    count = np.count_nonzero(~np.isnan(values), axis=1)
    rows = np.arange(len(values))
    return ordered[rows, (count - 1) // 2] / 2 + ordered[rows, count // 2] / 2


class MedianNormalizer(CellwiseTransformer):
    """Give every sample the same median.

    It assumes that most features do not differ between the groups, so it does not
    suit a small panel of chosen markers.

    A sample that lacks its weakest features would have too high a median, and every
    feature would then seem lower in it. So a missing value enters the median at the
    feature's usual level, moved by the sample's typical distance from those levels.
    It is still missing in the output.

    Parameters
    ----------
    scale : {"log", "linear"}, default="log"
        The scale of the input. Samples are shifted on "log" and multiplied on
        "linear". There the median is that of the logarithms; values of zero or less
        enter it as missing ones do, and zeros stay zeros.

    Attributes
    ----------
    levels_ : ndarray of shape (n_features,)
        Each feature's usual level, as a logarithm.
    median_ : float
        The median that every sample is given, as a logarithm.

    Examples
    --------
    >>> MedianNormalizer().fit_transform([[1.0, 2.0, 6.0], [3.0, 4.0, 5.0]])
    array([[2., 3., 7.],
           [2., 3., 4.]])
    """

    def __init__(self, *, scale: str = "log") -> None:
        self.scale = scale

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Find the features' levels and the common median.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        self
        """
        check_option("scale", self.scale, ("log", "linear"))
        logs = self._logs(self._read(X, reset=True))
        # One sweep of median polish, so that a feature seen only in the strong
        # samples does not get their level.
        amounts = _row_medians(logs - _row_medians(logs.T))
        self.levels_ = _row_medians((logs - amounts[:, None]).T)
        self.median_ = float(_row_medians(self._medians(logs)[None])[0])
        return self

    def transform(self, X: ArrayLike) -> Any:
        """Normalise each sample, whatever the others are.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_features)
        """
        values = self._read(X, reset=False)
        shift = np.nan_to_num(self.median_ - self._medians(self._logs(values)))
        shift = shift.astype(values.dtype)[:, None]
        return values + shift if self.scale == "log" else values * np.exp2(shift)

    def _logs(self, values: NDArray[Any]) -> NDArray[Any]:
        if self.scale == "log":
            return values
        return np.log2(np.where(values > 0, values, np.nan))

    def _medians(self, logs: NDArray[Any]) -> NDArray[Any]:
        if (missing := np.isnan(logs)).any():
            expected = self.levels_ + _row_medians(logs - self.levels_)[:, None]
            logs = np.where(missing, expected, logs)
        return _row_medians(np.where(np.isnan(self.levels_), np.nan, logs))
