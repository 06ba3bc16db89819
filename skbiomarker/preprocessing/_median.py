"""Removing differences in the amount of each sample that was measured."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._validation import check_option
from ._cellwise import CellwiseTransformer

_LARGEST_LOG = 64  # 2**64 is beyond any instrument
_LONG_LINE = 2_000  # from here a loop of partitions is quicker than one sort


def nan_median(values: NDArray[Any], axis: int = 0) -> NDArray[Any]:
    """Ignore NaN. NumPy's is several times slower, and warns about empty rows."""
    lines = np.moveaxis(values, axis, -1)
    n = lines.shape[-1] - np.isnan(lines).sum(axis=-1, keepdims=True)
    ordered = np.fmin(lines, np.inf, order="C")  # NaN would slow the sort
    if ordered.shape[-1] < _LONG_LINE:
        ordered.sort()
    else:
        for line, middle in zip(np.atleast_2d(ordered), n.ravel() // 2, strict=True):
            line.partition(middle)
            if middle:
                line[middle - 1] = line[:middle].max()
    low, high = (np.take_along_axis(ordered, i, -1) for i in ((n - 1) // 2, n // 2))
    return np.where(n > 0, low / 2 + high / 2, np.nan)[..., 0]


def _by_blocks(
    work: Callable[[NDArray[Any]], NDArray[Any]], lines: NDArray[Any]
) -> NDArray[Any]:
    """Return a number for each row, from a few at a time, which stay in the cache."""
    n_blocks = min(len(lines), lines.size // 2**16 + 1)
    return np.concatenate([work(block) for block in np.array_split(lines, n_blocks)])


def _offsets(lines: NDArray[Any], usual: Any = 0) -> NDArray[Any]:
    """Return each row's median distance from `usual`."""
    return _by_blocks(lambda block: nan_median(block - usual, axis=1), lines)


def _look_linear(values: NDArray[Any]) -> bool:
    """Tell values too large for logarithms, or spread as proportions are."""
    largest = np.fmax.reduce(values, axis=None)
    if largest > _LARGEST_LOG or (values < 0).any():
        return largest > _LARGEST_LOG
    n_large = np.count_nonzero(values > largest / _LARGEST_LOG)
    return bool(2 * n_large < np.count_nonzero(values > 0))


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
        are taken for linear if a value is above 64 or, with none negative, above 64
        times the median of the positive ones.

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
        self._fit(self._read(X, reset=True))
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> Any:
        """Fit, and normalise the same samples without finding their medians again.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        ndarray of shape (n_samples, n_features)
        """
        values = self._read(X, reset=True)
        return self._move(values, self._fit(values))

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
        return self._move(values, _by_blocks(self._medians, self._logs(values)))

    def _fit(self, values: NDArray[Any]) -> NDArray[Any]:
        """Fit, and return the samples' medians."""
        check_option("scale", self.scale, ("log", "linear", None))
        self.scale_ = self.scale or ("linear" if _look_linear(values) else "log")
        logs = self._logs(values)
        # One sweep of median polish, so that a feature seen only in the strong
        # samples does not get their level.
        amounts = _offsets(logs, _offsets(logs.T))
        self.levels_ = _offsets(logs.T, amounts)
        medians = _by_blocks(self._medians, logs)
        self.median_ = float(nan_median(medians))
        return medians

    def _move(self, values: NDArray[Any], medians: NDArray[Any]) -> NDArray[Any]:
        shift = np.nan_to_num(self.median_ - medians).astype(values.dtype)[:, None]
        return values + shift if self.scale_ == "log" else values * np.exp2(shift)

    def _logs(self, values: NDArray[Any]) -> NDArray[Any]:
        if self.scale_ == "log":
            return values
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = np.log2(values)
        logs[values == 0] = np.nan
        return logs

    def _medians(self, logs: NDArray[Any]) -> NDArray[Any]:
        if (missing := np.isnan(logs)).any():
            expected = self.levels_ + nan_median(logs - self.levels_, axis=1)[:, None]
            logs = np.where(missing, expected, logs)
        return nan_median(logs + 0 * self.levels_, axis=1)  # without unseen features
