"""Removing differences in the amount of each sample that was measured."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._validation import check_option
from ._cellwise import CellwiseTransformer

_LARGEST_LOG = 64  # 2**64 is beyond any instrument


def nan_median(values: NDArray[Any], axis: int = 0) -> NDArray[Any]:
    """Ignore NaN, with one sort. NumPy loops in Python, and warns about empty rows."""
    ordered = np.sort(values, axis=axis)
    n = np.count_nonzero(~np.isnan(values), axis=axis, keepdims=True)
    low, high = (np.take_along_axis(ordered, i, axis) for i in ((n - 1) // 2, n // 2))
    return np.squeeze(low / 2 + high / 2, axis)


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
    scale : {"log", "linear"}, optional
        The scale of the input. Samples are shifted on "log" and multiplied on
        "linear". There the median is that of the logarithms; values of zero or less
        enter it as missing ones do, and zeros stay zeros. By default the data
        are taken for logarithms if no value is above 64.

    Attributes
    ----------
    scale_ : {"log", "linear"}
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

    def __init__(self, *, scale: str | None = None) -> None:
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
        check_option("scale", self.scale, ("log", "linear", None))
        values = self._read(X, reset=True)
        self.scale_ = self.scale or (
            "linear" if (values > _LARGEST_LOG).any() else "log"
        )
        logs = self._logs(values)
        # One sweep of median polish, so that a feature seen only in the strong
        # samples does not get their level.
        amounts = nan_median(logs - nan_median(logs), axis=1)
        self.levels_ = nan_median(logs - amounts[:, None])
        self.median_ = float(nan_median(self._medians(logs)))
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
        return values + shift if self.scale_ == "log" else values * np.exp2(shift)

    def _logs(self, values: NDArray[Any]) -> NDArray[Any]:
        if self.scale_ == "log":
            return values
        return np.log2(np.where(values > 0, values, np.nan))

    def _medians(self, logs: NDArray[Any]) -> NDArray[Any]:
        if (missing := np.isnan(logs)).any():
            expected = self.levels_ + nan_median(logs - self.levels_, axis=1)[:, None]
            logs = np.where(missing, expected, logs)
        return nan_median(np.where(np.isnan(self.levels_), np.nan, logs), axis=1)
