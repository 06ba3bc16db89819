"""What the user says about a file, and what each format makes of it."""

from dataclasses import dataclass

import pandas as pd

from ._numbers import Cells


@dataclass(frozen=True)
class Options:
    """The arguments of `read_study`."""

    label: str | None
    id_column: str | None
    annotations: tuple[str, ...]
    keep: tuple[str, ...]
    drop: tuple[str, ...]
    missing: tuple[str, ...]
    below_detection: tuple[str, ...]
    above_range: tuple[str, ...]
    decimal: str | None
    quantity: str | None
    worksheet: str | None
    encoding: str | None


@dataclass(frozen=True)
class Draft:
    """Samples by features, before the sample sheet and the words are dealt with.

    `annotations` holds text and is indexed by sample ID. `scale` is "log" or "linear"
    where the format fixes it.
    """

    cells: Cells
    features: list[str]
    annotations: pd.DataFrame
    description: str
    scale: str | None = None
    zero_is_missing: bool = False
