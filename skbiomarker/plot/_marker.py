"""What one marker looks like: its values by group, and its ROC curve."""

from typing import Self

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.metrics import roc_curve

from .._typing import Floats
from .._validation import (
    check_labels,
    check_number,
    check_same_rows,
    check_vector,
)
from ..roc._checks import check_direction
from ..subgroups._cutoffs import upper_cutoffs
from ._style import CASES, CONTROLS, GUIDE, MOST_VECTOR_POINTS, REGION, open_axes, plain

_GOLDEN_RATIO = (5**0.5 - 1) / 2  # its multiples spread evenly, with no seed


def _split(y: ArrayLike, x: ArrayLike, pos_label: object) -> tuple[Floats, Floats]:
    """Return the values of the cases and of the controls that are not missing."""
    is_case, _ = check_labels(y, pos_label)
    values = check_vector("x", x, allow_nan=True)
    check_same_rows(y_true=y, x=x)
    seen = ~np.isnan(values)
    if not (seen & is_case).any() or not (seen & ~is_case).any():
        raise ValueError("x has no value in one of the groups; both need some.")
    return values[seen & is_case], values[seen & ~is_case]


class MarkerDisplay:
    """A marker's values in controls and cases, with its cut-off.

    Parameters
    ----------
    cases, controls : ndarray
    cutoff : float, optional
        Samples beyond it are drawn filled.
    direction : {"higher", "lower"}, default="higher"
        The side of the cut-off that is positive.
    groups : pair of str, default=("cases", "controls")
    name : str, optional
        The label of the value axis.

    Attributes
    ----------
    points_ : list of PathCollection
        The controls and the cases.
    cutoff_ : Line2D or None
    ax_ : Axes
    figure_ : Figure

    Examples
    --------
    >>> y, x = [0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8]
    >>> MarkerDisplay.from_predictions(y, x, specificity=0.75).cutoff
    3.0
    """

    def __init__(
        self,
        cases: Floats,
        controls: Floats,
        *,
        cutoff: float | None = None,
        direction: str = "higher",
        groups: tuple[str, str] = ("cases", "controls"),
        name: str | None = None,
    ) -> None:
        self.cases = cases
        self.controls = controls
        self.cutoff = cutoff
        self.direction = direction
        self.groups = groups
        self.name = name

    @classmethod
    def from_predictions(
        cls,
        y_true: ArrayLike,
        x: ArrayLike,
        *,
        specificity: float = 0.95,
        direction: str = "higher",
        pos_label: object = None,
        name: str | None = None,
        ax: Axes | None = None,
    ) -> Self:
        """Draw a marker with the cut-off that gives `specificity`.

        Parameters
        ----------
        y_true, x : array-like of shape (n_samples,)
            NaN in `x` is left out.
        specificity : float, default=0.95
        direction : {"higher", "lower"}, default="higher"
        pos_label : int, bool or str, optional
        name : str, optional
            By default the name of `x`, if it is a Series.
        ax : Axes, optional

        Returns
        -------
        MarkerDisplay
        """
        check_number("specificity", specificity, 0, 1, closed="right")
        sign = check_direction(direction)
        cases, controls = _split(y_true, x, pos_label)
        cutoff = sign * float(upper_cutoffs(sign * controls[:, None], specificity)[0])
        name = getattr(x, "name", None) if name is None else name
        return cls(cases, controls, cutoff=cutoff, direction=direction, name=name).plot(
            ax
        )

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw the values; the axis is logarithmic if they are positive and span 30x.

        Parameters
        ----------
        ax : Axes, optional
            By default those of a new figure.

        Returns
        -------
        self
        """
        ax = open_axes(ax)
        sign = check_direction(self.direction)
        self.points_, labels = [], []
        sides = (
            (self.controls, CONTROLS, self.groups[1]),
            (self.cases, CASES, self.groups[0]),
        )
        for at, (values, color, group) in enumerate(sides):
            label, is_filled = plain(group, 14), np.ones(len(values), dtype=bool)
            if self.cutoff is not None:
                is_filled = sign * np.asarray(values) > sign * self.cutoff
                label += f"\n{is_filled.sum():,} of {len(values):,}"
            labels.append(label)
            points = ax.scatter(
                at + 0.6 * (np.arange(len(values)) * _GOLDEN_RATIO % 1 - 0.5),
                values,
                s=14,
                facecolors=np.where(is_filled, color, f"{color}22").tolist(),
                edgecolors=f"{color}99",
                linewidths=0.6,
                rasterized=len(values) > MOST_VECTOR_POINTS,
            )
            self.points_.append(points)
        self.cutoff_ = None
        if self.cutoff is not None:
            self.cutoff_ = ax.axhline(self.cutoff, color=GUIDE, linewidth=1, ls="--")
        pooled = np.concatenate([self.cases, self.controls])
        if (
            0 < 30 * pooled.min() < pooled.max()
            and np.median(pooled) < pooled.max() / 4
        ):
            ax.set_yscale("log")
            ax.yaxis.set_major_formatter("{x:g}")
            ax.minorticks_off()
        else:
            ax.locator_params(axis="y", nbins=4)
        ax.set_xticks([0, 1], labels)
        ax.set(xlim=(-0.5, 1.5), ylabel="" if self.name is None else plain(self.name))
        self.ax_, self.figure_ = ax, ax.figure
        return self


class PartialROCDisplay:
    """A marker's ROC curve, with its high-specificity region marked.

    Parameters
    ----------
    fpr, tpr : ndarray
        The corners of the curve.
    max_fpr : float, default=0.05
        The region runs from 0 to this false-positive rate.

    Attributes
    ----------
    line_ : Line2D
    region_ : Patch
    ax_ : Axes
    figure_ : Figure

    Examples
    --------
    >>> y, x = [0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 5, 4, 6, 7, 8]
    >>> PartialROCDisplay.from_predictions(y, x).auc
    0.9375
    """

    def __init__(self, fpr: Floats, tpr: Floats, *, max_fpr: float = 0.05) -> None:
        self.fpr = fpr
        self.tpr = tpr
        self.max_fpr = max_fpr

    @property
    def auc(self) -> float:
        """The area under the whole curve."""
        return float(np.trapezoid(self.tpr, self.fpr))

    @classmethod
    def from_predictions(
        cls,
        y_true: ArrayLike,
        x: ArrayLike,
        *,
        max_fpr: float = 0.05,
        direction: str = "higher",
        pos_label: object = None,
        ax: Axes | None = None,
    ) -> Self:
        """Draw the empirical curve of a marker.

        Parameters
        ----------
        y_true, x : array-like of shape (n_samples,)
            NaN in `x` is left out.
        max_fpr : float, default=0.05
        direction : {"higher", "lower"}, default="higher"
            Whether high or low values point to disease.
        pos_label : int, bool or str, optional
        ax : Axes, optional

        Returns
        -------
        PartialROCDisplay
        """
        check_number("max_fpr", max_fpr, 0, 1, closed="right")
        sign = check_direction(direction)
        cases, controls = _split(y_true, x, pos_label)
        values = sign * np.concatenate([cases, controls])
        fpr, tpr, _ = roc_curve(np.arange(len(values)) < len(cases), values)
        return cls(fpr, tpr, max_fpr=max_fpr).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw the curve.

        Parameters
        ----------
        ax : Axes, optional
            By default those of a new figure.

        Returns
        -------
        self
        """
        ax = open_axes(ax)
        self.region_ = ax.axvspan(0, self.max_fpr, color=REGION, linewidth=0)
        ax.plot([0, 1], [0, 1], ":", color=GUIDE, linewidth=0.8)
        (self.line_,) = ax.plot(
            self.fpr, self.tpr, color=CASES, clip_on=False, zorder=3
        )
        ax.text(0.97, 0.04, f"AUC {self.auc:.2f}", ha="right", color=GUIDE)
        ax.set(xlim=(0, 1), ylim=(0, 1), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
        ax.set(xlabel="1 - specificity", ylabel="Sensitivity", aspect="equal")
        self.ax_, self.figure_ = ax, ax.figure
        return self
