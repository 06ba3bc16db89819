"""What the assay does to a marker: random error and a limit of detection."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._validation import check_number, check_option, check_same_rows, check_vector
from .._validation._categories import encode_groups

_SHARE_OF_LOD = {"zero": 0.0, "half": 0.5, "sqrt2": math.sqrt(0.5), "lod": 1.0}


@dataclass(frozen=True)
class MeasurementError:
    """The variance of an assay's error, for the `error` of `roc_analysis`.

    Attributes
    ----------
    variance : float
    df : float
        The degrees of freedom of that estimate; infinite for a known variance.

    Examples
    --------
    >>> MeasurementError(0.25, df=49)
    MeasurementError(variance=0.25, df=49)
    """

    variance: float
    df: float = math.inf

    def __post_init__(self) -> None:
        check_number("The error variance", self.variance, 0, closed="left")
        check_number("df", self.df, 0, closed="right")


def measurement_error(values: ArrayLike, subject: ArrayLike) -> MeasurementError:
    """Estimate an assay's error variance from replicate measurements.

    Parameters
    ----------
    values : array-like of shape (n_measurements,)
    subject : array-like of shape (n_measurements,)
        Which specimen each value was measured on.

    Returns
    -------
    MeasurementError
        The pooled within-subject variance and its degrees of freedom.

    Examples
    --------
    >>> measurement_error([3.0, 4.0, 7.0, 8.0], ["a", "a", "b", "b"])
    MeasurementError(variance=0.5, df=2)
    """
    measured = check_vector("values", values)
    check_same_rows(values=values, subject=subject)
    code = encode_groups("subject", subject)
    df = len(measured) - len(np.unique(code))
    if df == 0:
        raise ValueError(
            "No subject was measured twice. The error is estimated from replicates, "
            "which share an entry in subject."
        )
    residuals = measured - (np.bincount(code, measured) / np.bincount(code))[code]
    return MeasurementError(float(residuals @ residuals / df), df)


def substitute_lod(x: ArrayLike, lod: float, *, method: str = "half") -> Any:
    """Replace the values below a limit of detection by a constant.

    This common practice biases a parametric AUC and is offered for comparison. Prefer
    the `lod` of `roc_analysis`.

    Parameters
    ----------
    x : array-like of shape (n_samples,)
    lod : float
    method : {"zero", "half", "sqrt2", "lod"}, default="half"
        The replacement: 0, lod / 2, lod / sqrt(2) or lod.

    Returns
    -------
    ndarray of shape (n_samples,), or a Series if `x` is one

    Examples
    --------
    >>> substitute_lod([0.3, 2.0, 5.0], 2)
    array([1., 2., 5.])
    """
    values = check_vector("x", x)
    share = _SHARE_OF_LOD[check_option("method", method, _SHARE_OF_LOD)]
    # A share of a negative limit would lie above it.
    lod = check_number("lod", lod, -math.inf if method == "lod" else 0)
    values = np.where(values < lod, share * lod, values)
    return (
        pd.Series(values, x.index, name=x.name) if isinstance(x, pd.Series) else values
    )
