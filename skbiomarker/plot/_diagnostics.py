"""Whether a screen can be trusted: its p-values, and a map of its samples."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.exceptions import NotFittedError

from .._estimators import steps_of
from .._validation import check_same_rows, check_vector
from ._style import CASES, CONTROLS, GUIDE, LEVELS, MOST_VECTOR_POINTS, open_axes, plain

if TYPE_CHECKING:
    from ..report import ScreenResult

_BINS = 20
_MOST_NAMES = 5


class PValueDisplay:
    """A histogram of p-values, with the level that chance would give.

    Parameters
    ----------
    pvalues : array-like of shape (n_features,)
        NaN is left out.

    Attributes
    ----------
    bars_ : BarContainer
    chance_level_ : Line2D
    ax_ : Axes
    figure_ : Figure

    Examples
    --------
    >>> display = PValueDisplay([0.01, 0.02, 0.5, float("nan")]).plot()
    >>> int(display.bars_[0].get_height())
    2
    """

    def __init__(self, pvalues: ArrayLike) -> None:
        self.pvalues = pvalues

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: Axes | None = None) -> Self:
        """Draw the p-values of a fitted selector.

        Parameters
        ----------
        estimator : selector with ``pvalues_``, or a pipeline that holds one
            The adaptive test's are weighted and pile up at 1, so those of its shift
            test are drawn.
        ax : Axes, optional

        Returns
        -------
        PValueDisplay
        """
        tests = [step for step in steps_of(estimator) if hasattr(step, "pvalues_")]
        if not tests:
            raise NotFittedError(
                f"{type(estimator).__name__} has no pvalues_. Give a fitted selector "
                "that tests the features, or a pipeline that holds one."
            )
        estimator = tests[-1]
        own = estimator.summary() if hasattr(estimator, "summary") else {}
        return cls(own.get("pvalue_shift", estimator.pvalues_)).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw the histogram.

        Parameters
        ----------
        ax : Axes, optional
            By default those of a new figure.

        Returns
        -------
        self
        """
        pvalues = check_vector("pvalues", self.pvalues, allow_nan=True)
        if ((pvalues < 0) | (pvalues > 1)).any():
            raise ValueError("pvalues must lie between 0 and 1, or be NaN.")
        ax = open_axes(ax)
        counts, edges = np.histogram(pvalues[~np.isnan(pvalues)], _BINS, (0, 1))
        colors = [CASES] + ["#aab4c0"] * (_BINS - 1)
        self.bars_ = ax.bar(
            edges[:-1], counts, 0.92 / _BINS, align="edge", color=colors
        )
        self.chance_level_ = ax.axhline(
            counts.mean(), color=GUIDE, linewidth=1, ls="--"
        )
        ax.set(xlim=(0, 1), xlabel="p-value", ylabel="Features")
        ax.locator_params(axis="y", integer=True, nbins=5)
        self.ax_, self.figure_ = ax, ax.figure
        return self


class SampleMapDisplay:
    """The samples on their first two principal components, the outlying ones named.

    Parameters
    ----------
    samples : DataFrame
        With the columns ``pc1``, ``pc2`` and ``outlying``, as in `ScreenResult`.
    color_by : array-like of shape (n_samples,)
        A category or a number for each sample. Numbers are cut at their quartiles.
    colors : dict, optional
        The colour of each category.

    Attributes
    ----------
    points_ : dict of str to PathCollection
    ax_ : Axes
    figure_ : Figure

    Examples
    --------
    >>> from skbiomarker.report import screen
    >>> X = np.random.default_rng(0).normal(size=(20, 50))
    >>> result = screen(X, [0, 1] * 10, method="t")
    >>> list(SampleMapDisplay.from_result(result, color_by=[*"ab" * 10]).points_)
    ['a', 'b']
    """

    def __init__(
        self,
        samples: pd.DataFrame,
        color_by: ArrayLike,
        *,
        colors: dict[str, str] | None = None,
    ) -> None:
        self.samples = samples
        self.color_by = color_by
        self.colors = colors

    @classmethod
    def from_result(
        cls,
        result: "ScreenResult",
        *,
        color_by: ArrayLike | None = None,
        ax: Axes | None = None,
    ) -> Self:
        """Draw the samples of a screen.

        Parameters
        ----------
        result : ScreenResult
        color_by : array-like of shape (n_samples,), optional
            An annotation such as site. By default, cases and controls.
        ax : Axes, optional

        Returns
        -------
        SampleMapDisplay
        """
        if color_by is not None:
            return cls(result.samples, color_by).plot(ax)
        groups = np.where(result.samples["is_case"], *result.groups)
        colors = dict(zip(result.groups, (CASES, CONTROLS), strict=True))
        return cls(result.samples, groups, colors=colors).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw the map.

        Parameters
        ----------
        ax : Axes, optional
            By default those of a new figure.

        Returns
        -------
        self
        """
        check_same_rows(samples=self.samples, color_by=self.color_by)
        if self.samples["pc1"].isna().all():
            raise ValueError("There are too few features to map the samples.")
        ax = open_axes(ax)
        levels, self.points_ = _as_levels(self.color_by), {}
        for k, level in enumerate(levels.categories):
            own = self.samples[levels.codes == k]
            color = LEVELS[k] if k < len(LEVELS) else GUIDE
            self.points_[level] = ax.scatter(
                own["pc1"],
                own["pc2"],
                s=14,
                color=(self.colors or {}).get(level, color),
                alpha=0.75,
                linewidths=0,
                rasterized=len(own) > MOST_VECTOR_POINTS,
            )
        odd = self.samples[self.samples["outlying"]].head(_MOST_NAMES)
        for name, x, y in odd[["pc1", "pc2"]].itertuples():
            side = "right" if x > 0 else "left"
            ax.text(x, y, f" {plain(name, 14)} ", ha=side, va="bottom", size="small")
        width = 44 // min(len(self.points_), 4)
        ax.legend(
            self.points_.values(),
            [f" {plain(level, width)}" for level in self.points_],  # "_a" would hide
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            ncols=4,
            frameon=False,
            fontsize="small",
            handletextpad=-0.4,
            columnspacing=0.4,
        )
        ax.set(xlabel="Component 1", ylabel="Component 2", xticks=[], yticks=[])
        self.ax_, self.figure_ = ax, ax.figure
        return self


def _as_levels(values: ArrayLike) -> pd.Categorical:
    """Return no more categories than there are colours, and "other" for the rest."""
    column = pd.Series(np.asarray(values)).infer_objects()
    if column.dtype.kind in "iuf" and column.nunique() > len(LEVELS):
        edges = np.unique(column.quantile([0.25, 0.5, 0.75, 1], interpolation="lower"))
        column = pd.cut(
            column,
            [-np.inf, *edges],
            labels=[f"≤ {e:.6g}" for e in edges],
            ordered=False,
        )
        kept = [f"≤ {e:.6g}" for e in edges]
    else:
        kept = sorted(column.value_counts().index[: len(LEVELS)], key=str)
    names = (
        column.astype(object).map({level: str(level) for level in kept}).fillna("other")
    )
    order = dict.fromkeys([*map(str, kept), "other"])
    return pd.Categorical(names, categories=list(order)).remove_unused_categories()
