"""The report's plots, each as an SVG image in a data URL."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure

from ..plot import (
    MarkerDisplay,
    PartialROCDisplay,
    PValueDisplay,
    RespondersDisplay,
    SampleMapDisplay,
)
from ..plot._style import plain
from ._result import ScreenResult
from ._table import SPECIFICITY, plain_pvalues

_INK = "#39414b"
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "skbiomarker",  # the same input gives the same file
    "font.size": 9,
    "axes.edgecolor": "#aab4c0",
    "axes.formatter.limits": (-4, 5),
    **dict.fromkeys(
        ["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], _INK
    ),
}


@dataclass(frozen=True)
class Picture:
    """An image and the words for it."""

    url: str
    caption: str


@dataclass(frozen=True)
class Pictures:
    """`hits` pairs each plot with the hit's row of the table."""

    hits: list[tuple[Any, Picture]]
    responders: Picture | None
    checks: list[Picture]


def draw(result: ScreenResult) -> Pictures:
    """Draw every plot, whatever the user's style, and apart from pyplot."""
    with _report_style():
        return Pictures(list(_hits(result)), _responders(result), list(_checks(result)))


@contextmanager
def _report_style() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # The browser sets the text, and has more fonts.
        warnings.filterwarnings(
            "ignore", "Glyph .* missing|Matplotlib currently does not support"
        )
        yield


def _canvas(width: float, height: float, *boxes: tuple[float, ...]) -> list[Any]:
    """Place axes by (left, bottom, width, height) in inches; auto-layout is slow."""
    figure = Figure((width, height), dpi=150)
    return [
        figure.add_axes(tuple(np.divide(box, (width, height) * 2))) for box in boxes
    ]


def _picture(ax: Any, caption: str) -> Picture:
    svg = io.BytesIO()
    blank = dict.fromkeys(["Date", "Creator", "Format", "Type"])
    ax.figure.savefig(svg, format="svg", metadata=blank)
    return Picture(
        f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}",
        caption,
    )


def _short_groups(result: ScreenResult) -> tuple[str, str]:
    """Use no labels that, once cut, might look the same."""
    return (
        result.groups if max(map(len, result.groups)) <= 14 else ("cases", "controls")
    )


def _hits(result: ScreenResult) -> Iterator[tuple[Any, Picture]]:
    is_case = result.samples["is_case"].to_numpy()
    hits = result._table[result._table["selected"]].itertuples()
    for values, hit in zip(result._top_values.T, hits, strict=False):
        if np.isnan(hit.auc):
            continue
        left, right = _canvas(
            5.4, 2.4, (0.65, 0.45, 2.1, 1.75), (3.5, 0.45, 1.75, 1.75)
        )
        seen, direction = (
            ~np.isnan(values),
            "lower" if hit.direction == "lower" else "higher",
        )
        MarkerDisplay(
            values[seen & is_case],
            values[seen & ~is_case],
            cutoff=hit.cutoff,
            direction=direction,
            groups=_short_groups(result),
        ).plot(left)
        PartialROCDisplay.from_predictions(
            is_case, values, max_fpr=1 - SPECIFICITY, direction=direction, ax=right
        )
        yield hit, _picture(left, f"Values by group and ROC curve of {hit.feature}")


def _responders(result: ScreenResult) -> Picture | None:
    if result.responders is None:
        return None
    names = result.responders.hits.index
    height = max(0.125 * len(names), 0.4)
    margin = 0.2 + 0.075 * max(len(plain(name, 22)) for name in names)
    width = (9.65 if result.responders.hits["subtype"].max() >= 0 else 10.45) - margin
    (ax,) = _canvas(10.5, height + 0.35, (margin, 0.05, width, height))
    RespondersDisplay(result.responders, groups=result.groups).plot(ax)
    return _picture(ax, "Which samples are positive for which hits")


def _checks(result: ScreenResult) -> Iterator[Picture]:
    def axes() -> Any:
        return _canvas(3.5, 2.7, (0.65, 0.45, 2.7, 1.85))[0]

    pvalues, samples = plain_pvalues(result._table), result.samples
    if not np.isnan(pvalues).all():
        whose = " of the shift test" if "pvalue_shift" in result._table else ""
        first = next(iter(result.selectors.values()))
        is_one_sided = getattr(first, "alternative", None) in ("greater", "less")
        right = " One at the right is the other direction." if is_one_sided else ""
        yield _picture(
            PValueDisplay(pvalues).plot(axes()).ax_,
            f"P-values{whose}. Chance gives the dashed level, and markers a peak at "
            f"the left.{right}",
        )
    if samples["pc1"].notna().any():
        yield _picture(
            SampleMapDisplay.from_result(result, ax=axes()).ax_,
            "The samples by group. Close points are alike across the features.",
        )
        if (suspect := result._suspect) is not None:
            yield _picture(
                SampleMapDisplay.from_result(result, color_by=suspect, ax=axes()).ax_,
                f"The same samples by {suspect.name}.",
            )
    if samples["missing"].any():
        missing, is_case = (
            100 * samples["missing"].to_numpy(),
            samples["is_case"].to_numpy(),
        )
        display = MarkerDisplay(
            missing[is_case],
            missing[~is_case],
            groups=_short_groups(result),
            name="% missing",
        )
        yield _picture(display.plot(axes()).ax_, "Missing values in each sample.")
