"""MaxQuant's proteinGroups.txt."""

import re

import numpy as np
import pandas as pd

from ._log import Log
from ._names import fold, listed
from ._numbers import read_cells
from ._options import Draft, Options
from ._table import Table

_QUANTITIES = ("LFQ intensity", "Reporter intensity corrected", "Intensity", "iBAQ")
_NAMES = ("majority protein ids", "protein ids")
_FLAGS = (
    "reverse",
    "decoy",
    "potential contaminant",
    "contaminant",
    "only identified by site",
)
_REPLICATE = re.compile(r"[-_. ]*(rep(licate)?[-_. ]?)?\d+(_[a-z])?$", re.IGNORECASE)


def _keys(header: list[str]) -> list[str]:
    """Return the names in lower case, and with the spaces that R turns into dots."""
    return [name.lower().replace(".", " ") for name in header]


def _sample_columns(header: list[str], quantity: str) -> dict[int, str]:
    prefix = quantity.lower() + " "
    return {
        j: header[j][len(prefix) :]
        for j, key in enumerate(_keys(header))
        if key.startswith(prefix) and key != "ibaq peptides"
    }


def is_maxquant(table: Table) -> bool:
    """Tell whether the table has protein groups and their intensities."""
    return not set(_NAMES).isdisjoint(_keys(table.header)) and any(
        _sample_columns(table.header, quantity) for quantity in _QUANTITIES
    )


def read_maxquant(table: Table, options: Options, log: Log) -> Draft:
    """Read one kind of intensity of the protein groups that are not flagged."""
    header = table.header
    offered = [name for name in _QUANTITIES if _sample_columns(header, name)]
    quantity = options.quantity or offered[0]
    samples = _sample_columns(header, quantity)
    if not samples:
        raise ValueError(
            f"{table.source} has no columns of `quantity` {quantity!r}; it has "
            f"{listed(offered)}."
        )
    found = {key: j for j, key in enumerate(_keys(header))}
    flags = [flag for flag in _FLAGS if flag in found]
    name = next(name for name in _NAMES if name in found)
    names, *marks = table.text([found[column] for column in (name, *flags)]).T
    kept = names != ""
    log.drop("row", np.array(table.row_numbers)[~kept], "with no protein")
    for flag, mark in zip(flags, marks, strict=True):
        flagged = kept & np.array([cell.strip() == "+" for cell in mark])
        log.drop("feature", names[flagged], f"marked as {flag}")
        kept &= ~flagged
    return Draft(
        read_cells(table, list(samples), options.decimal)[kept].transposed(),
        names[kept].tolist(),
        _groups_in_names(list(samples.values())),
        f"MaxQuant protein groups, {quantity}",
        scale="linear",
        zero_is_missing=True,
    )


def _groups_in_names(ids: list[str]) -> pd.DataFrame:
    """Offer the samples' names without their numbers as a column of groups."""
    groups = [_REPLICATE.sub("", name) for name in ids]
    useful = 2 <= len(set(map(fold, groups))) <= len(ids) / 2
    columns = {"name_prefix": groups} if useful else {}
    return pd.DataFrame(columns, index=pd.Index(ids), dtype=object)
