"""Coefficients of variation, which are fractions."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._validation import check_number, check_vector, warn
from ..exceptions import DataWarning

_LIKELY_PERCENT = 5


def log_sd(cv: ArrayLike) -> Any:
    """Return the SD of the log of a log-normal variable with this CV."""
    return np.sqrt(np.log1p(np.square(cv)))


def check_positive_cv(name: str, cv: float) -> float:
    """Return one coefficient of variation above 0."""
    cv = check_number(name, cv, 0)
    _warn_if_percent(name, cv)
    return cv


def check_assay_cv(cv_assay: ArrayLike) -> NDArray[np.float64]:
    """Return one or more coefficients of variation as a vector."""
    cv = check_vector("cv_assay", np.atleast_1d(cv_assay))
    if not len(cv) or cv.min() < 0:
        raise ValueError(
            f"cv_assay must be 0 or more, such as 0.15 for 15%; got {cv_assay!r}."
        )
    _warn_if_percent("cv_assay", cv.max())
    return cv


def _warn_if_percent(name: str, cv: float) -> None:
    if cv >= _LIKELY_PERCENT:
        warn(
            f"{name} is a fraction, so {cv:g} means {100 * cv:g}%. For {cv:g}%, give "
            f"{cv / 100:g}.",
            DataWarning,
        )
