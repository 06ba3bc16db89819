"""What `roc_analysis` returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._typing import Floats
from ._delong import Interval

QUANTITIES = ("auc", "youden", "cutpoint", "sensitivity", "specificity")


class Estimate(NamedTuple):
    """One quantity with its uncertainty."""

    value: float
    se: float
    ci: Interval


class Fit(NamedTuple):
    """What a model hands back; `estimates` are in the order of `QUANTITIES`."""

    estimates: list[Estimate]
    curve: Callable[[Floats], Floats]
    params: pd.DataFrame | None = None
    vertices: tuple[Floats, Floats] | None = None
    reliability: tuple[float, float] | None = None


def parameter_table(**columns: Floats) -> pd.DataFrame:
    """Label parameters that are given for the controls, then for the cases."""
    return pd.DataFrame(columns, index=["controls", "cases"])


@dataclass(frozen=True, eq=False, repr=False)
class ROCAnalysis:
    """One marker's accuracy and best cut-point, from `roc_analysis`.

    Attributes
    ----------
    auc : float
        The area under the ROC curve.
    youden : float
        The largest sensitivity + specificity - 1.
    cutpoint : float
        Where that is reached. A sample is positive if it is strictly above it, or
        strictly below with ``direction="lower"``.
    sensitivity, specificity : float
        At the cut-point.
    auc_se, youden_se, cutpoint_se, sensitivity_se, specificity_se : float
        Standard errors.
    auc_ci, youden_ci, cutpoint_ci, sensitivity_ci, specificity_ci : tuple of float
        Confidence intervals. All allow for the cut-point being estimated.
    params : DataFrame or None
        The distribution of an individual's true value, in rows "controls" and
        "cases": ``mean`` and ``sd``, or ``shape`` and ``scale``. None if empirical.
    reliability : tuple of float or None
        With `error`, the share of the observed variance that is not measurement
        error, in the controls and in the cases.
    fpr, tpr : ndarray
        Points to draw the curve through.
    model, direction, confidence_level, pos_label
        As analysed.
    n_cases, n_controls : int
        The numbers of measurements.

    Examples
    --------
    >>> from skbiomarker.roc import roc_analysis
    >>> result = roc_analysis([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6], n_resamples=0)
    >>> result.cutpoint, result.sensitivity
    (2.5, 1.0)
    """

    auc: float
    auc_se: float
    auc_ci: Interval
    youden: float
    youden_se: float
    youden_ci: Interval
    cutpoint: float
    cutpoint_se: float
    cutpoint_ci: Interval
    sensitivity: float
    sensitivity_se: float
    sensitivity_ci: Interval
    specificity: float
    specificity_se: float
    specificity_ci: Interval
    params: pd.DataFrame | None
    reliability: tuple[float, float] | None
    fpr: Floats
    tpr: Floats
    model: str
    direction: str
    confidence_level: float
    pos_label: Any
    n_cases: int
    n_controls: int
    _curve: Callable[[Floats], Floats]

    def curve(self, fpr: ArrayLike) -> Any:
        """Return the sensitivity at given false-positive rates.

        The empirical curve runs diagonally through ties, and has the upper value
        where it is vertical.

        Parameters
        ----------
        fpr : float or array-like
            Between 0 and 1.

        Returns
        -------
        float or ndarray
        """
        rates = np.asarray(fpr, dtype=np.float64)
        if not np.all((rates >= 0) & (rates <= 1)):
            raise ValueError(f"fpr must lie between 0 and 1; got {fpr!r}.")
        return self._curve(rates) if rates.ndim else float(self._curve(rates))

    def to_frame(self) -> pd.DataFrame:
        """Tabulate the estimates.

        Returns
        -------
        DataFrame
            One row per quantity, with ``estimate``, ``se``, ``ci_low``, ``ci_high``.
        """
        fields = vars(self)
        return pd.DataFrame(
            [(fields[q], fields[f"{q}_se"], *fields[f"{q}_ci"]) for q in QUANTITIES],
            index=list(QUANTITIES),
            columns=["estimate", "se", "ci_low", "ci_high"],
        )

    def __repr__(self) -> str:
        return (
            f"ROC analysis ({self.model}): {self.n_cases} cases ({self.pos_label!r}), "
            f"{self.n_controls} controls, {self.direction} values positive, "
            f"{100 * self.confidence_level:g}% intervals\n"
            + self.to_frame().to_string(float_format="{:.5g}".format)
        )
