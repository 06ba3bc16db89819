"""The share of patients who respond, against dose."""

from typing import Self

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ..trial import DoseResponder, ExposureResponse
from ._style import add_legend, open_axes


class DoseResponseDisplay:
    """The share who respond at each dose, beside the share observed and the target.

    Parameters
    ----------
    summary : DataFrame
        The table from `DoseResponder.summary` or `ExposureResponse.summary`.
    target : float, default=0.9
        The share that the table's `prob_target` refers to.
    name : str, default="Estimate"
        Name of the estimates in the legend.

    Attributes
    ----------
    intervals_ : matplotlib LineCollection
        The intervals.
    line_, observed_, prob_target_, target_ : matplotlib Line2D
        The estimated shares, the observed ones, the probability that the share reaches
        the target, and the target.
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure

    Examples
    --------
    >>> from skbiomarker.trial import DoseResponder
    >>> model = DoseResponder().fit([1, 1, 1, 2, 2, 2], [0.5, 0.2, 0.3, 0.1, 0.2, 0.1])
    >>> display = DoseResponseDisplay.from_estimator(model)
    >>> display.ax_.get_xlabel()
    'Dose'
    """

    def __init__(
        self, summary: pd.DataFrame, *, target: float = 0.9, name: str = "Estimate"
    ) -> None:
        self.summary = summary
        self.target = target
        self.name = name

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
        table = self.summary.sort_index()
        tried = table[table.n_patients > 0]
        (self.line_,) = ax.plot(table.index, table.fraction, "o-", label=self.name)
        color = self.line_.get_color()
        self.intervals_ = ax.vlines(table.index, table.ci_low, table.ci_high, color)
        (self.observed_,) = ax.plot(
            tried.index, tried.n_responders / tried.n_patients, "kx", label="Observed"
        )
        (self.prob_target_,) = ax.plot(
            table.index,
            table.prob_target,
            "s:",
            fillstyle="none",
            label="P(share ≥ target)",
        )
        self.target_ = ax.axhline(
            self.target, color="grey", linestyle="--", zorder=1, label="Target"
        )
        ax.set(
            xlabel="Dose",
            ylabel="Share who respond, or probability",
            ylim=(-0.03, 1.03),
        )
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        add_legend(ax, ax.get_legend_handles_labels()[0])
        self.ax_, self.figure_ = ax, ax.figure
        return self

    @classmethod
    def from_estimator(
        cls,
        estimator: DoseResponder | ExposureResponse,
        *,
        name: str = "Estimate",
        ax: Axes | None = None,
    ) -> Self:
        """Plot a fitted model at the doses of its trial.

        Parameters
        ----------
        estimator : DoseResponder or ExposureResponse
            The fitted model.
        name : str, default="Estimate"
            Name of the estimates in the legend.
        ax : matplotlib Axes, optional
            Where to draw. By default, in a new figure.

        Returns
        -------
        DoseResponseDisplay
        """
        return cls(estimator.summary(), target=estimator.target, name=name).plot(ax)
