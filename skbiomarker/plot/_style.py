"""What the displays share: colours, axes, and names as plain text."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
from matplotlib.artist import Artist
from matplotlib.axes import Axes

CASES, CONTROLS, GUIDE, REGION = "#c2410c", "#2563a8", "#57606a", "#fbe9d9"
LEVELS = ("#0f766e", "#7c3aed", "#ca8a04", "#be185d", "#0284c7", "#4d7c0f", "#92400e")
# Beyond this many points, a vector file is smaller and quicker with them as an image.
MOST_VECTOR_POINTS = 1_000


def open_axes(ax: Axes | None) -> Axes:
    """Return `ax` or the axes of a new figure, with no top or right edge."""
    if ax is None:
        _, ax = plt.subplots(layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def add_legend(ax: Axes, lines: Sequence[Artist], title: str | None = None) -> None:
    """List `lines` by their labels, even those with a "$" or a leading "_"."""
    legend = ax.legend(lines, [""] * len(lines), title=title, fontsize="small")
    for text, line in zip(legend.get_texts(), lines, strict=True):
        text.set(text=line.get_label(), parse_math=False)


def literal(name: object) -> str:
    """Keep matplotlib from reading a name with two dollar signs as a formula."""
    return str(name).replace("$", r"\$")


def plain(name: object, width: int = 28) -> str:
    """Shorten a name to one printable line that matplotlib does not read as maths."""
    text = "".join(c if c.isprintable() else " " for c in str(name))
    if len(text) > width:
        text = text[: width - 1] + "…"
    return literal(text)
