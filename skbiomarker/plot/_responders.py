"""Who is positive for which hit."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from numpy.typing import ArrayLike

from ..subgroups import Responders, find_responders
from ..subgroups._subtypes import order_samples
from ._style import CASES, GUIDE, LEVELS, open_axes, plain

_NEGATIVE, _MISSING = "#f3f4f6", "#c9ced6"
_MOST_LABELS = 60


class RespondersDisplay:
    """Hits by samples, both clustered, with the cases left of the controls.

    A positive cell has the colour of its hit's subtype, and a missing one is grey.
    Subtypes 0, 1, ... are labelled A, B, ...

    Parameters
    ----------
    result : Responders
        From `skbiomarker.subgroups.find_responders`.
    groups : pair of str, default=("cases", "controls")

    Attributes
    ----------
    image_ : AxesImage
    sample_order_ : ndarray of shape (n_samples,)
        The samples from left to right.
    ax_ : Axes
    figure_ : Figure

    Examples
    --------
    >>> X, y = [[1], [9], [2], [3], [1], [8]], [1, 1, 0, 0, 0, 1]
    >>> RespondersDisplay.from_estimator([True], X, y).sample_order_[:3]
    array([1, 5, 0])
    """

    def __init__(
        self, result: Responders, *, groups: Sequence[str] = ("cases", "controls")
    ) -> None:
        self.result = result
        self.groups = groups

    @classmethod
    def from_result(cls, result: Responders, *, ax: Axes | None = None) -> Self:
        """Draw responders that have been found.

        Parameters
        ----------
        result : Responders
        ax : Axes, optional

        Returns
        -------
        RespondersDisplay
        """
        return cls(result).plot(ax)

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: ArrayLike,
        y: ArrayLike,
        *,
        ax: Axes | None = None,
        **options: Any,
    ) -> Self:
        """Find and draw the responders to a selector's hits.

        Parameters
        ----------
        estimator : fitted selector or array-like
            Or a mask, positions or names of features.
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
        ax : Axes, optional
        **options
            Passed to `skbiomarker.subgroups.find_responders`.

        Returns
        -------
        RespondersDisplay
        """
        return cls.from_result(find_responders(X, y, estimator, **options), ax=ax)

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
        result, hits = self.result, self.result.hits.iloc[self.result.order]
        if hits.empty:
            raise ValueError("There are no hits, and so no responders to draw.")
        ax = open_axes(ax)
        groups = np.flatnonzero(result.is_case), np.flatnonzero(~result.is_case)
        self.sample_order_ = np.concatenate(
            [group[order_samples(result.positive[group])] for group in groups]
        )
        cells = np.ix_(self.sample_order_, result.order)
        subtypes = hits["subtype"].to_numpy()
        alone = GUIDE if subtypes.max() >= 0 else CASES
        colors = [to_rgb(alone if s < 0 else LEVELS[s % len(LEVELS)]) for s in subtypes]
        image = np.where(result.positive[cells][..., None], colors, to_rgb(_NEGATIVE))
        image[result.missing[cells]] = to_rgb(_MISSING)
        self.image_ = ax.imshow(
            image.swapaxes(0, 1), aspect="auto", interpolation="none"
        )

        n_cases, n_controls = map(len, groups)
        ax.axvline(n_cases - 0.5, color="#1f2328", linewidth=1)
        for border in np.flatnonzero(np.diff(subtypes)):
            ax.axhline(border + 0.5, color="white", linewidth=2)
        ax.set_xticks(
            [(n_cases - 1) / 2, n_cases + (n_controls - 1) / 2],
            [
                f"{plain(name)} ({len(g):,})"
                for name, g in zip(self.groups, groups, strict=True)
            ],
        )
        named = hits.index if len(hits) <= _MOST_LABELS else []
        ax.set_yticks(
            range(len(named)), [plain(n, 22) for n in named], fontsize="small"
        )
        for subtype in range(min(subtypes.max() + 1, len(ascii_uppercase))):
            ax.text(
                1.01,
                np.flatnonzero(subtypes == subtype).mean(),
                f"subtype {ascii_uppercase[subtype]}",
                color=LEVELS[subtype % len(LEVELS)],
                va="center",
                transform=ax.get_yaxis_transform(),
            )
        ax.tick_params(length=0, labeltop=True, labelbottom=False)
        ax.spines[:].set_visible(False)
        self.ax_, self.figure_ = ax, ax.figure
        return self
