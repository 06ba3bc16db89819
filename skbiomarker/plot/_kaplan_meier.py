"""Survival curves of groups of patients."""

from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, ndtri

from .._estimators import steps_of
from .._validation import check_number, check_same_rows
from .._validation._categories import check_flags
from .._validation._labels import _as_labels
from ..survival import PredictiveSignature, RiskGroupClassifier
from ..survival._contrasts import logrank
from ..survival._targets import check_survival
from ._style import add_legend, open_axes

_GROUP_NAMES: dict[type, tuple[str, str]] = {
    RiskGroupClassifier: ("Low risk", "High risk"),
    PredictiveSignature: ("Negative", "Positive"),
}


def _kaplan_meier(y: NDArray[np.float64], z: float) -> pd.DataFrame:
    """Tabulate one group's curve, with Greenwood's interval on the log-log scale.

    SciPy's ``ecdf`` gives the same curve, but not the counts, and its interval is NaN
    with a warning until the first event.
    """
    counts = pd.Series(y[:, 1]).groupby(y[:, 0]).agg(["size", "sum"])
    leaving, events = counts.to_numpy(dtype=np.int64).T
    at_risk = leaving[::-1].cumsum()[::-1]
    survival = np.cumprod(1 - events / at_risk)
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = np.cumsum(events / at_risk / (at_risk - events))
        power = np.exp(-z * np.sqrt(variance) / np.log(survival))
    columns = {
        "at_risk": at_risk,
        "events": events,
        "censored": leaving - events,
        "survival": survival,
        "ci_low": survival**power,
        "ci_high": survival ** (1 / power),
    }
    return pd.DataFrame(columns, index=counts.index.rename("time"))


class KaplanMeierDisplay:
    """Kaplan-Meier curves, with pointwise confidence bands and ticks for censoring.

    Parameters
    ----------
    curves : dict of DataFrame
        For each group's name, a table indexed by time with ``at_risk``, ``events``,
        ``censored``, ``survival`` and its limits ``ci_low`` and ``ci_high``.
    pvalue : float, optional
        Two-sided log-rank p-value. The ``from_*`` methods set it for two groups. It
        is valid only if the groups were defined without these patients' outcomes.

    Attributes
    ----------
    lines_ : list of matplotlib Line2D
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure

    Examples
    --------
    >>> y = [(2, 1), (3, 0), (5, 1), (8, 0)]
    >>> KaplanMeierDisplay.from_predictions(y).curves["All"]["survival"].tolist()
    [0.75, 0.75, 0.375, 0.375]
    """

    def __init__(
        self, curves: dict[Any, pd.DataFrame], *, pvalue: float | None = None
    ) -> None:
        self.curves = curves
        self.pvalue = pvalue

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw the stored numbers.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        self
        """
        ax = open_axes(ax)
        self.lines_ = []
        for name, curve in self.curves.items():
            time = np.r_[0, curve.index]
            survival, low, high = (
                np.r_[1, curve[c]] for c in ("survival", "ci_low", "ci_high")
            )
            label = f"{name} (n = {curve.at_risk.iloc[0]}, {curve.events.sum()} events)"
            (line,) = ax.step(time, survival, where="post", label=label)
            color, censored = line.get_color(), curve[curve.censored > 0]
            ax.fill_between(time, low, high, step="post", color=color, alpha=0.15, lw=0)
            ax.plot(censored.index, censored.survival, "|", color=color)
            self.lines_.append(line)
        ax.set(xlabel="Time", ylabel="Survival probability", ylim=(-0.03, 1.03))
        title = None if self.pvalue is None else f"Log-rank p = {self.pvalue:.2g}"
        curves = [line for line in ax.lines if line.get_drawstyle() == "steps-post"]
        add_legend(ax, curves, title)
        self.ax_, self.figure_ = ax, ax.figure
        return self

    @classmethod
    def from_predictions(
        cls,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        *,
        confidence_level: float = 0.95,
        ax: Axes | None = None,
    ) -> Self:
        """Plot one curve for each group.

        Parameters
        ----------
        y : array-like of shape (n_samples, 2), or structured array
            Time and event (1 observed, 0 censored).
        groups : array-like of shape (n_samples,), optional
            Each patient's group, such as a predicted risk or a treatment arm.
        confidence_level : float, default=0.95
        ax : matplotlib Axes, optional

        Returns
        -------
        KaplanMeierDisplay
        """
        z = ndtri((1 + check_number("confidence_level", confidence_level, 0, 1)) / 2)
        survival = check_survival(y, require_event=False)
        labels = ["All"] * len(survival) if groups is None else groups
        checked = _as_labels(labels, "groups")
        has_order = isinstance(getattr(labels, "dtype", None), pd.CategoricalDtype)
        codes, names = pd.factorize(labels if has_order else checked, sort=True)
        check_same_rows(y=y, groups=groups)
        curves = {
            name: _kaplan_meier(survival[codes == code], z)
            for code, name in enumerate(names.tolist())
        }
        pvalue = None
        if len(names) == 2:
            pvalue = float(2 * ndtr(-abs(logrank(survival, codes == 0))))
        return cls(curves, pvalue=pvalue).plot(ax)

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: ArrayLike,
        y: ArrayLike,
        *,
        confidence_level: float = 0.95,
        ax: Axes | None = None,
    ) -> Self:
        """Plot the two groups that a fitted estimator predicts for held-out patients.

        Parameters
        ----------
        estimator : estimator
            Predicts 0 or 1, as `skbiomarker.survival.RiskGroupClassifier` does.
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples, 2), or structured array
        confidence_level : float, default=0.95
        ax : matplotlib Axes, optional

        Returns
        -------
        KaplanMeierDisplay
        """
        check_same_rows(X=X, y=y)
        high = check_flags("The estimator's prediction", estimator.predict(X), "0 or 1")
        final = steps_of(estimator)[-1]
        name_0, name_1 = _GROUP_NAMES.get(type(final), ("Group 0", "Group 1"))
        groups = np.where(high, name_1, name_0)
        return cls.from_predictions(y, groups, confidence_level=confidence_level, ax=ax)
