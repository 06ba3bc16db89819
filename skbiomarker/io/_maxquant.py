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
_NAMES = ("Majority protein IDs", "Protein IDs")
_FLAGS = (
    "Reverse",
    "Decoy",
    "Potential contaminant",
    "Contaminant",
    "Only identified by site",
)
_REPLICATE = re.compile(r"[-_. ]*(rep(licate)?[-_. ]?)?\d+(_[a-z])?$", re.IGNORECASE)


def _sample_columns(header: list[str], quantity: str) -> dict[int, str]:
    prefix = quantity.lower() + " "
    return {
        j: name[len(prefix) :]
        for j, name in enumerate(header)
        if name.lower().startswith(prefix) and name != "iBAQ peptides"
    }


def is_maxquant(table: Table) -> bool:
    """Tell whether the table has protein groups and their intensities."""
    return any(name in table.header for name in _NAMES) and any(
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
    flags = [flag for flag in _FLAGS if flag in header]
    name = next(name for name in _NAMES if name in header)
    names, *marks = table.text([header.index(column) for column in (name, *flags)]).T
    kept = np.ones(len(names), bool)
    for flag, mark in zip(flags, marks, strict=True):
        flagged = kept & np.array([cell.strip() == "+" for cell in mark])
        log.drop("feature", names[flagged], f"marked as {flag.lower()}")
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
