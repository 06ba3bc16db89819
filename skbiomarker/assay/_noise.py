"""Log-normal assay noise."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .._validation import (
    RandomState,
    check_matrix,
    check_option,
    check_vector,
    make_rng,
)
from ._cv import check_assay_cv, log_sd

_LOG_OF_BASE = {"log": 1.0, "log2": math.log(2), "log10": math.log(10)}


def add_assay_noise(
    X: ArrayLike,
    cv_assay: ArrayLike,
    *,
    scale: str = "linear",
    random_state: RandomState = None,
) -> Any:
    """Return `X` as a less precise assay would have measured it.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features) or (n_samples,)
        Missing values stay missing.
    cv_assay : float or array-like of shape (n_features,)
        The added coefficient of variation, as a fraction. A Series is matched to a
        frame's columns by name.
    scale : {"linear", "log", "log2", "log10"}, default="linear"
        The scale that `X` is on. Linear values are multiplied by log-normal noise of
        mean 1; logs get normal noise of mean 0.
    random_state : int, Generator or RandomState, optional

    Returns
    -------
    ndarray, DataFrame or Series
        A new object of the shape of `X`, with its labels.

    Examples
    --------
    >>> noisy = add_assay_noise(np.ones(100_000), 0.3, random_state=0)
    >>> print(f"{noisy.mean():.2f} {noisy.std():.2f}")
    1.00 0.30
    """
    values, columns = read_measurements(X, scale)
    if isinstance(cv_assay, pd.Series) and columns is not None:
        if missing := [name for name in columns if name not in cv_assay.index]:
            raise ValueError(f"cv_assay has no entry for column {missing[0]!r} of X.")
        if not cv_assay.index.equals(pd.Index(columns)):
            cv_assay = cv_assay.loc[list(columns)]
    cv = check_assay_cv(cv_assay)
    n_features = values.shape[1] if values.ndim == 2 else 1
    if np.ndim(cv_assay) and len(cv) != n_features:
        raise ValueError(
            f"cv_assay must be one number, or one for each of the {n_features} "
            f"feature(s) of X; got {len(cv)}."
        )
    draws = make_rng(random_state).standard_normal(values.shape)
    noisy = perturb(values, cv, scale, draws)
    if isinstance(X, pd.Series):
        return pd.Series(noisy, X.index, name=X.name)
    return relabel(noisy, getattr(X, "index", None), columns)


def read_measurements(X: Any, scale: str) -> tuple[NDArray[np.float64], Any]:
    """Return the values of `X`, checked against `scale`, and its column names."""
    check_option("scale", scale, ("linear", *_LOG_OF_BASE))
    if np.ndim(X) == 1:
        values, columns = check_vector("X", X, allow_nan=True), None
    else:
        matrix = check_matrix(X)
        values, columns = matrix.dense(0, matrix.shape[1]), matrix.columns
    if scale == "linear" and (values < 0).any():
        raise ValueError(
            "X has negative values, so it is not on a linear scale. If it holds logs, "
            "set scale to 'log', 'log2' or 'log10'."
        )
    return values, columns


def perturb(
    values: NDArray[np.float64], cv: ArrayLike, scale: str, draws: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Return checked `values` with noise made of standard normal `draws`."""
    sd = log_sd(cv)
    if scale == "linear":
        return values * np.exp(draws * sd - sd**2 / 2)
    return values + draws * (sd / _LOG_OF_BASE[scale])


def relabel(values: NDArray[np.float64], index: Any, columns: Any) -> Any:
    """Return a frame if there are column names, and else the array."""
    if columns is None:
        return values
    return pd.DataFrame(values, index, columns, copy=False)
