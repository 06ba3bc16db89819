"""Power against sample size, and against cost."""

from typing import Any, Self

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from .._validation import check_number, check_option
from ..model_selection import power_curve, two_stage_power
from ._style import add_legend, open_axes

_MARKERS = "os^Dv<>PX*h"


def _check_table(results: Any, columns: list[str], source: str) -> None:
    if missing := [c for c in columns if c not in getattr(results, "columns", ())]:
        raise ValueError(
            f"results has no column {missing[0]!r}; pass a table from {source}."
        )


def _draw_line(
    ax: Axes, rows: pd.DataFrame, x: str, y: str, number: int, style: dict[str, Any]
) -> Any:
    rows = rows.sort_values(x)
    style = {"marker": _MARKERS[number % len(_MARKERS)], "markersize": 4, **style}
    (line,) = ax.plot(rows[x], rows[y], **style)
    errors = rows[f"{y}_se"].fillna(0)
    ax.errorbar(rows[x], rows[y], errors, fmt="none", color=line.get_color(), lw=0.8)
    return line


def _finish(ax: Axes, lines: list[Any], target: float | None) -> None:
    if target is not None:
        check_number("target", target, 0, 1, closed="both")
        ax.axhline(target, color="0.5", linestyle=":", linewidth=1)
    add_legend(ax, lines)


class PowerCurveDisplay:
    """Power or FDR against the number of cases, one line per selector.

    Bars are one standard error.

    Parameters
    ----------
    results : DataFrame
        From `power_curve` or `pilot_power`.

    Attributes
    ----------
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure
    lines_ : list of matplotlib Line2D

    Examples
    --------
    >>> from skbiomarker import TTestSelector
    >>> display = PowerCurveDisplay.from_selectors(
    ...     {"t": TTestSelector()}, [20, 40], n_features=200, prevalence=1
    ... )
    >>> display.ax_.get_ylabel()
    'Power'
    """

    def __init__(self, results: pd.DataFrame) -> None:
        self.results = results

    def plot(
        self,
        ax: Axes | None = None,
        *,
        metric: str = "power",
        target: float | None = None,
        **line_kw: Any,
    ) -> Self:
        """Draw the curves.

        Parameters
        ----------
        ax : matplotlib Axes, optional
        metric : {"power", "fdr"}, default="power"
        target : float, optional
            Height of a reference line.
        **line_kw
            Passed to ``Axes.plot``.

        Returns
        -------
        self
        """
        check_option("metric", metric, ("power", "fdr"))
        _check_table(
            self.results, ["selector", "n", metric, f"{metric}_se"], "power_curve"
        )
        ax = open_axes(ax)
        groups = self.results.groupby("selector", sort=False)
        self.lines_ = [
            _draw_line(ax, rows, "n", metric, number, {"label": name} | line_kw)
            for number, (name, rows) in enumerate(groups)
        ]
        if metric == "power":
            ax.set(xlabel="Number of cases", ylabel="Power", ylim=(-0.02, 1.02))
        else:
            ax.set(xlabel="Number of cases", ylabel="False discovery rate")
        _finish(ax, self.lines_, target)
        self.ax_, self.figure_ = ax, ax.figure
        return self

    @classmethod
    def from_results(
        cls, results: pd.DataFrame, *, ax: Axes | None = None, **options: Any
    ) -> Self:
        """Plot a table.

        Parameters
        ----------
        results : DataFrame
            From `power_curve` or `pilot_power`.
        ax : matplotlib Axes, optional
        **options
            Passed to `plot`.

        Returns
        -------
        PowerCurveDisplay
        """
        return cls(results).plot(ax, **options)

    @classmethod
    def from_selectors(
        cls,
        selectors: Any,
        sample_sizes: Any,
        *,
        ax: Axes | None = None,
        **options: Any,
    ) -> Self:
        """Simulate and plot.

        Parameters
        ----------
        selectors, sample_sizes, **options
            Passed to :func:`~skbiomarker.model_selection.power_curve`.
        ax : matplotlib Axes, optional

        Returns
        -------
        PowerCurveDisplay
        """
        return cls(power_curve(selectors, sample_sizes, **options)).plot(ax)


class TwoStageCostDisplay:
    """Power against cost, one line per total of cases and number of candidates.

    Along a line, samples move from stage 2 to stage 1. Bars are one standard error.

    Parameters
    ----------
    results : DataFrame
        From `two_stage_power`, or the ``designs`` of `optimize_two_stage`. If that
        would give more than eight lines, there is one per number of candidates, through
        the designs that no cheaper one beats.

    Attributes
    ----------
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure
    lines_ : list of matplotlib Line2D

    Examples
    --------
    >>> from skbiomarker import TTestSelector
    >>> display = TwoStageCostDisplay.from_selector(
    ...     TTestSelector(), [(10, 40), (25, 25)], n_candidates=60, n_features=200
    ... )
    >>> display.ax_.get_xlabel()
    'Cost'
    """

    def __init__(self, results: pd.DataFrame) -> None:
        self.results = results

    def plot(
        self, ax: Axes | None = None, *, target: float | None = None, **line_kw: Any
    ) -> Self:
        """Draw the designs.

        Parameters
        ----------
        ax : matplotlib Axes, optional
        target : float, optional
            Height of a reference line.
        **line_kw
            Passed to ``Axes.plot``.

        Returns
        -------
        self
        """
        columns = ["n", "n_candidates", "cost", "power", "power_se"]
        _check_table(self.results, columns, "two_stage_power")
        ax = open_axes(ax)
        self.lines_ = [
            _draw_line(ax, rows, "cost", "power", number, {"label": name} | line_kw)
            for number, (name, rows) in enumerate(self._series().items())
        ]
        ax.set(xlabel="Cost", ylabel="Power", ylim=(-0.02, 1.02))
        if self.results.cost.max() > 10 * self.results.cost.min() > 0:
            ax.set_xscale("log")
            ax.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
            ax.xaxis.set_minor_formatter(NullFormatter())
        else:
            ax.locator_params(axis="x", nbins=5)
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
        _finish(ax, self.lines_, target)
        self.ax_, self.figure_ = ax, ax.figure
        return self

    def _series(self) -> dict[str, pd.DataFrame]:
        designs = self.results.sort_values("cost")
        two = designs[designs.n_candidates > 0]
        series = {
            f"{n} cases, {k} candidates": rows
            for (n, k), rows in two.groupby(["n", "n_candidates"])
        }
        if len(series) > 8:
            series = {
                f"{k} candidates": rows[rows.power >= rows.power.cummax()]
                for k, rows in two.groupby("n_candidates")
            }
        if len(two) < len(designs):
            series["one stage"] = designs[designs.n_candidates == 0]
        return series

    @classmethod
    def from_results(
        cls, results: pd.DataFrame, *, ax: Axes | None = None, **options: Any
    ) -> Self:
        """Plot a table.

        Parameters
        ----------
        results : DataFrame
            From `two_stage_power`.
        ax : matplotlib Axes, optional
        **options
            Passed to `plot`.

        Returns
        -------
        TwoStageCostDisplay
        """
        return cls(results).plot(ax, **options)

    @classmethod
    def from_selector(
        cls, selector: Any, allocations: Any, *, ax: Axes | None = None, **options: Any
    ) -> Self:
        """Simulate and plot.

        Parameters
        ----------
        selector, allocations, **options
            Passed to :func:`~skbiomarker.model_selection.two_stage_power`.
        ax : matplotlib Axes, optional

        Returns
        -------
        TwoStageCostDisplay
        """
        return cls(two_stage_power(selector, allocations, **options)).plot(ax)
