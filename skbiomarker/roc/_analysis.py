"""One marker's ROC analysis, under a choice of models."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from .._validation import (
    RandomState,
    check_count,
    check_labels,
    check_number,
    check_option,
    check_same_rows,
    check_vector,
    warn,
)
from ..exceptions import DataWarning
from ._bootstrap import Bootstrap
from ._checks import check_direction, check_pool_size, check_spread
from ._empirical import fit_empirical
from ._gamma import fit_gamma
from ._measurement import MeasurementError
from ._normal import fit_normal
from ._result import QUANTITIES, ROCAnalysis


def roc_analysis(
    y_true: ArrayLike,
    x: ArrayLike,
    *,
    model: str = "empirical",
    direction: str = "higher",
    pool_size: int = 1,
    lod: float | None = None,
    error: MeasurementError | float | None = None,
    confidence_level: float = 0.95,
    n_resamples: int = 2000,
    pos_label: object = None,
    random_state: RandomState = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> ROCAnalysis:
    """Estimate a marker's AUC and its Youden cut-point, with intervals.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,)
    x : array-like of shape (n_samples,)
        The marker.
    model : {"empirical", "normal", "gamma"}, default="empirical"
        "empirical" assumes nothing, and has DeLong's interval for the AUC and
        bootstrap intervals for the rest. "normal" fits each class its own mean and
        variance, with delta-method intervals. "gamma" suits skewed positive markers
        and has bootstrap intervals.
    direction : {"higher", "lower"}, default="higher"
        Where the cases lie. It is never taken from the data, which inflates the AUC.
    pool_size : int, default=1
        Each value is the average of this many specimens of one class. The results
        describe individuals. Needs a parametric model.
    lod : float, optional
        The limit of detection. A value below it counts only as being below it,
        whatever number is stored. Needs a parametric model.
    error : MeasurementError or float, optional
        The variance of the assay's error. The results then describe the marker
        without it. Needs the normal model, and no `lod`.
    confidence_level : float, default=0.95
    n_resamples : int, default=2000
        The size of the class-stratified percentile bootstrap. With 0 its intervals
        are NaN.
    pos_label : object, optional
        The label of the cases.
    random_state : int, Generator or RandomState, optional
    n_jobs : int, optional
        Workers for the bootstrap. The result does not depend on it.
    progress : bool, default=True
        Show a bar during long runs.

    Returns
    -------
    ROCAnalysis

    Notes
    -----
    The empirical cut-point lies midway between two adjacent values. Of equally good
    ones the most sensitive is taken: the lowest, or with ``direction="lower"`` the
    highest. The empirical Youden index is a maximum over noisy points, so it is biased
    upward, and its interval with it.

    Examples
    --------
    >>> controls = [1.1, 2.0, 2.4, 2.9, 3.3, 3.8, 4.1, 5.2]
    >>> cases = [2.7, 3.8, 4.6, 5.0, 5.9, 6.4, 7.7, 9.5]
    >>> result = roc_analysis([0] * 8 + [1] * 8, controls + cases, random_state=0)
    >>> round(result.auc, 3), round(result.cutpoint, 2), result.sensitivity
    (0.852, 4.35, 0.75)
    """
    check_option("model", model, ("empirical", "normal", "gamma"))
    sign = check_direction(direction)
    check_pool_size(pool_size, model)
    check_number("confidence_level", confidence_level, 0, 1)
    check_count("n_resamples", n_resamples, 0)
    if lod is not None:
        if model == "empirical":
            raise ValueError("lod needs model='normal' or model='gamma'.")
        lod = check_number("lod", lod, 0 if model == "gamma" else -np.inf)
    if error is not None:
        if model != "normal" or lod is not None:
            raise ValueError("error needs model='normal', and cannot go with lod.")
        if not isinstance(error, MeasurementError):
            error = MeasurementError(error)
    is_case, case = check_labels(y_true, pos_label, name="y_true")
    values = check_vector("x", x, allow_nan=lod is not None)
    if (missing := np.isnan(values)).any():
        raise ValueError(
            f"x contains NaN at position {missing.argmax()}. If that means not "
            "detected, give any number below lod; otherwise remove the sample."
        )
    check_same_rows(y_true=y_true, x=x)
    if model != "empirical":
        check_spread("x", values, is_case, lod)

    bootstrap = Bootstrap(n_resamples, confidence_level, random_state, n_jobs, progress)
    if model == "empirical":
        fit = fit_empirical(values, is_case, sign, bootstrap)
    elif model == "gamma":
        fit = fit_gamma(
            values, is_case, sign, pool_size=pool_size, lod=lod, bootstrap=bootstrap
        )
    else:
        fit = fit_normal(
            values,
            is_case,
            sign,
            pool_size=pool_size,
            lod=lod,
            error=error,
            confidence_level=confidence_level,
        )

    fields: dict[str, Any] = {}
    for name, (value, se, interval) in zip(QUANTITIES, fit.estimates, strict=True):
        fields |= {name: value, f"{name}_se": se, f"{name}_ci": interval}
    grid = np.r_[0, ndtr(np.linspace(-5, 5, 199)), 1]  # densest where curves are steep
    fpr, tpr = fit.vertices or (grid, fit.curve(grid))
    result = ROCAnalysis(
        **fields,
        params=fit.params,
        reliability=fit.reliability,
        fpr=fpr,
        tpr=tpr,
        model=model,
        direction=direction,
        confidence_level=confidence_level,
        pos_label=case,
        n_cases=int(is_case.sum()),
        n_controls=int((~is_case).sum()),
        _curve=fit.curve,
    )
    _warn_if_misleading(result, lod)
    return result


def _warn_if_misleading(result: ROCAnalysis, lod: float | None) -> None:
    no_cut = np.isnan(result.cutpoint)
    if no_cut or result.auc < 0.5:
        warn(
            f"x is not {result.direction} in the cases (AUC {result.auc:.3f})"
            f"{', so there is no cut-point' if no_cut else ''}. Check direction and "
            "pos_label.",
            DataWarning,
        )
    elif lod is not None and result.cutpoint < lod:
        warn(
            f"The cut-point, {result.cutpoint:.4g}, is below lod={lod:g}. It rests on "
            "the model alone, and this assay cannot apply it.",
            DataWarning,
        )
