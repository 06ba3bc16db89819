"""Logarithms of intensities, some of which are zero."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags

from .._validation import check_number, check_option
from ._cellwise import CellwiseTransformer


class LogTransformer(CellwiseTransformer):
    """Take logarithms, with a finite value for zeros.

    Parameters
    ----------
    base : float, default=2
        Base of the logarithm, above 1.
    offset : float, default=0
        Added before the logarithm. Use 1 for counts.
    zeros : {"lowest", "missing"}, default="lowest"
        "lowest" takes a zero for a value below detection and gives it half the
        feature's smallest positive value, so that ranks do not change. "missing"
        makes it NaN.

    Attributes
    ----------
    floor_ : ndarray of shape (n_features,)
        What stands in for a zero, before the logarithm.

    Examples
    --------
    >>> LogTransformer().fit_transform([[8.0], [2.0], [0.0], [float("nan")]]).ravel()
    array([ 3.,  1.,  0., nan])
    """

    def __init__(
        self, *, base: float = 2, offset: float = 0, zeros: str = "lowest"
    ) -> None:
        self.base = base
        self.offset = offset
        self.zeros = zeros

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Find each feature's smallest positive value.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        self
        """
        check_number("base", self.base, 1)
        check_number("offset", self.offset, 0, closed="left")
        check_option("zeros", self.zeros, ("lowest", "missing"))
        values = self._shifted(X, reset=True)
        smallest = np.where(values > 0, values, np.inf).min(axis=0)
        smallest[np.isinf(smallest)] = min(smallest.min(), 1)  # nothing but zeros
        self.floor_ = smallest / 2
        return self

    def transform(self, X: ArrayLike) -> Any:
        """Return the logarithms.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_features)
        """
        values = self._shifted(X, reset=False)
        stand_in = self.floor_ if self.zeros == "lowest" else np.nan
        np.copyto(values, stand_in, where=values == 0)
        np.log2(values, out=values)
        values /= np.log2(self.base)
        return values

    def _shifted(self, X: ArrayLike, *, reset: bool) -> NDArray[Any]:
        values = self._read(X, reset=reset) + float(self.offset)
        if (negative := values < 0).any():
            raise ValueError(
                "Negative values in data have no logarithm; the first is in column "
                f"{self._first_column(negative)!r}. If the data are not on a log scale "
                "already, set offset."
            )
        return values

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags
