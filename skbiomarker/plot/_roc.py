"""One marker's ROC curve with its cut-point."""

from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from ..roc import ROCAnalysis, roc_analysis
from ._style import literal, open_axes


class CutpointDisplay:
    """A marker's ROC curve, with the Youden cut-point and its uncertainty.

    Parameters
    ----------
    result : ROCAnalysis
        From `skbiomarker.roc.roc_analysis`.
    name : str, optional
        The marker's name, for the legend.

    Attributes
    ----------
    line_ : Line2D
        The curve.
    point_ : Line2D or None
        The cut-point, if there is one.
    intervals_ : Line2D or None
        The cross that spans the intervals of its sensitivity and specificity.
    chance_level_ : Line2D
        The diagonal, which displays on the same axes share.
    ax_ : Axes
    figure_ : Figure

    Examples
    --------
    >>> y, x = [0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8]
    >>> display = CutpointDisplay.from_predictions(y, x, name="CA125", random_state=0)
    >>> display.result.cutpoint
    3.5
    """

    def __init__(self, result: ROCAnalysis, *, name: str | None = None) -> None:
        self.result = result
        self.name = name

    @classmethod
    def from_result(
        cls,
        result: ROCAnalysis,
        *,
        ax: Axes | None = None,
        name: str | None = None,
        **line_options: Any,
    ) -> Self:
        """Draw an analysis that has been run.

        Parameters
        ----------
        result : ROCAnalysis
        ax, name, **line_options
            As in `plot`.

        Returns
        -------
        CutpointDisplay
        """
        return cls(result, name=name).plot(ax, **line_options)

    @classmethod
    def from_predictions(
        cls,
        y_true: ArrayLike,
        x: ArrayLike,
        *,
        ax: Axes | None = None,
        name: str | None = None,
        **options: Any,
    ) -> Self:
        """Analyse a marker or a classifier's scores, and draw the result.

        Parameters
        ----------
        y_true, x : array-like of shape (n_samples,)
        ax : Axes, optional
        name : str, optional
            By default the name of `x`, if it is a Series.
        **options
            Passed to `skbiomarker.roc.roc_analysis`.

        Returns
        -------
        CutpointDisplay
        """
        name = getattr(x, "name", None) if name is None else name
        return cls.from_result(roc_analysis(y_true, x, **options), ax=ax, name=name)

    def plot(
        self, ax: Axes | None = None, *, name: str | None = None, **line_options: Any
    ) -> Self:
        """Draw the curve.

        Parameters
        ----------
        ax : Axes, optional
            By default those of a new figure.
        name : str, optional
            Replaces the stored name.
        **line_options
            Passed to matplotlib's ``plot`` for the curve.

        Returns
        -------
        self
        """
        ax = open_axes(ax)
        result = self.result
        diagonals = [line for line in ax.lines if line.get_label() == "_chance"]
        self.chance_level_ = (
            diagonals or ax.plot([0, 1], [0, 1], ":", color="0.6", label="_chance")
        )[0]
        line_options.setdefault("label", self._label(name or self.name))
        (self.line_,) = ax.plot(result.fpr, result.tpr, **line_options)
        self.point_: Line2D | None = None
        self.intervals_: Line2D | None = None
        if not np.isnan(result.cutpoint):
            self._draw_cutpoint(ax)
        ax.set(
            xlabel="1 - specificity",
            ylabel="Sensitivity",
            xlim=(-0.01, 1.01),
            ylim=(-0.01, 1.01),
            aspect="equal",
        )
        ax.legend(loc="lower right", fontsize="small")
        self.ax_, self.figure_ = ax, ax.figure
        return self

    def _draw_cutpoint(self, ax: Axes) -> None:
        result, color = self.result, self.line_.get_color()
        x, y = 1 - result.specificity, result.sensitivity
        (self.intervals_,) = ax.plot(
            [x, x, np.nan, *(1 - limit for limit in result.specificity_ci)],
            [*result.sensitivity_ci, np.nan, y, y],
            color=color,
            linewidth=0.8,
            alpha=0.6,
        )
        side = ">" if result.direction == "higher" else "<"
        # Enough digits to tell the ends of a narrow interval apart.
        ratio = abs(result.cutpoint) / (result.cutpoint_se or np.inf)
        digits = 2 + int(np.log10(np.fmax(ratio, 100)))
        text = _with_interval(result.cutpoint, result.cutpoint_ci, f".{digits}g")
        label = f"Positive if {side} {text}"
        (self.point_,) = ax.plot(x, y, "o", color=color, label=label)

    def _label(self, name: object) -> str:
        auc = f"AUC {_with_interval(self.result.auc, self.result.auc_ci, '.2f')}"
        if name is None:
            return auc
        # matplotlib reads $...$ as maths, and hides labels that start with "_".
        text = literal(name)
        return f"{' ' * text.startswith('_')}{text}: {auc}"


def _with_interval(value: float, interval: tuple[float, float], style: str) -> str:
    low, high = interval
    limits = "" if np.isnan(low) else f" ({low:{style}} to {high:{style}})"
    return f"{value:{style}}{limits}"
