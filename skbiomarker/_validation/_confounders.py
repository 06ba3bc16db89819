"""Covariates as a numeric design, and strata as integer codes."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_FEW_LEVELS = 5


def _as_frame(values: Any, name: str) -> pd.DataFrame:
    if isinstance(values, pd.Series | pd.DataFrame):
        frame = pd.DataFrame(values)
    else:
        array = np.asarray(values, dtype=object)
        if array.ndim not in (1, 2):
            raise ValueError(f"{name} must have one row per sample; got {values!r}.")
        frame = pd.DataFrame(array, columns=getattr(values, "columns", None))
    for column, missing in frame.isna().sum().items():
        if missing:
            raise ValueError(
                f"{name} has {missing} missing value(s) in column {column!r}. Fill "
                "them in or leave those samples out."
            )
    return frame.infer_objects()


def check_strata(strata: Any, is_case: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Return codes from 0 for the strata; several columns are crossed."""
    codes = np.zeros(len(is_case), dtype=np.int64)
    if strata is None:
        return codes
    for _, column in _as_frame(strata, "strata").items():
        levels = pd.factorize(column.astype(str), sort=True)[0]
        codes = np.unique(codes * len(codes) + levels, return_inverse=True)[1]
    if not np.intersect1d(codes[is_case], codes[~is_case]).size:
        raise ValueError(
            "strata determines the label: no stratum holds both cases and controls, so "
            "the disease cannot be told from the stratum. Use coarser strata."
        )
    return codes


def check_covariates(
    covariates: Any, is_case: NDArray[np.bool_], strata: NDArray[np.int64]
) -> NDArray[np.float64]:
    """Return one standardised row per numeric column or level of a categorical one."""
    design = np.empty((0, len(is_case)))
    if covariates is None:
        return design
    for name, column in _as_frame(covariates, "covariates").items():
        if pd.api.types.is_numeric_dtype(column):
            rows = column.to_numpy(dtype=np.float64)[None]
            if np.isinf(rows).any():
                raise ValueError(f"covariates has infinity in column {name!r}.")
        else:
            _reject_numbers_as_text(name, column)
            rows = pd.get_dummies(column.astype(str)).to_numpy(np.float64).T[1:]
        rows = rows[np.ptp(rows, axis=1) > 0]
        rows = (rows - rows.mean(axis=1)[:, None]) / np.ptp(rows, axis=1)[:, None]
        design = np.vstack([design, rows])
        label = is_case.astype(np.float64)
        if np.abs(fit_residuals(label, design, strata)).max() < 1e-8:
            raise ValueError(
                f"The covariate {name!r} determines the label, alone or with the "
                "strata and the covariates before it, so the disease cannot be told "
                "from it. Leave it out."
            )
    return design


def _reject_numbers_as_text(name: Any, column: pd.Series) -> None:
    """Refuse to give each age its own term because one cell says "unknown"."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return
    levels = pd.Series(column.astype(str).unique())
    is_number = pd.to_numeric(levels, errors="coerce").notna()
    if is_number.sum() > max(_FEW_LEVELS, len(levels) / 2):
        example = levels[is_number.argmin()]
        raise ValueError(
            f"The covariate {name!r} holds numbers as text, such as {example!r}. "
            "Convert it to numbers, or to the category dtype if each value is a group."
        )


def fit_residuals(
    values: NDArray[np.float64], design: NDArray[np.float64], strata: NDArray[np.int64]
) -> NDArray[np.float64]:
    """Return what the strata and the rows of `design` leave of one complete vector."""
    within, sizes = np.vstack([values, design], dtype=np.float64), np.bincount(strata)
    for row in within:
        row -= np.bincount(strata, row)[strata] / sizes[strata]
    target, predictors = within[0], within[1:].T
    return target - predictors @ np.linalg.lstsq(predictors, target, rcond=1e-10)[0]
