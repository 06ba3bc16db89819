"""Tables of drugs by events."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse


def count_reports(
    reports: pd.DataFrame,
    *,
    drug: Hashable = "drug",
    event: Hashable = "event",
    report: Hashable | None = None,
) -> pd.DataFrame:
    """Count how often each drug is reported with each event.

    Parameters
    ----------
    reports : DataFrame
        One row per mention of a drug with an event.
    drug : str, default="drug"
    event : str, default="event"
        Names of those two columns.
    report : str, optional
        Name of the column or index level that identifies a report. A pair then
        counts once per report, however often it is listed. Without it every row counts.

    Returns
    -------
    DataFrame
        Drugs by events, both sorted.

    Examples
    --------
    >>> reports = pd.DataFrame(
    ...     {"id": [1, 1, 2], "drug": ["A", "A", "B"], "event": ["rash", "rash", "flu"]}
    ... )
    >>> count_reports(reports, report="id").loc["A"].to_dict()
    {'flu': 0, 'rash': 1}
    """
    table = pd.DataFrame(reports)
    names = [drug, event] if report is None else [drug, event, report]
    if len(set(names)) < len(names):
        raise ValueError(f"drug, event and report must differ; got {names}.")
    codes, labels = [], []
    for name in names:
        if name not in [*table.columns, *filter(None, table.index.names)]:
            raise ValueError(
                f"The reports have no column {name!r}, only {list(table.columns)}."
            )
        values = table[name] if name in table else table.index.get_level_values(name)
        code, label = pd.factorize(values, sort=True)
        if n_missing := np.count_nonzero(code < 0):
            raise ValueError(
                f"Column {name!r} has {n_missing} missing value(s). Fill them in or "
                "drop those rows."
            )
        codes.append(code)
        labels.append(label.rename(name))
    pairs = np.array(codes) if report is None else np.unique(codes, axis=1)
    counts = np.zeros((len(labels[0]), len(labels[1])), dtype=np.int64)
    np.add.at(counts, (pairs[0], pairs[1]), 1)
    return pd.DataFrame(counts, index=labels[0], columns=labels[1], copy=False)


def check_counts(counts: Any) -> pd.DataFrame:
    """Return a drugs-by-events table of whole numbers, as floats."""
    table = pd.DataFrame(counts.toarray() if sparse.issparse(counts) else counts)
    if min(table.shape) < 2:
        raise ValueError(
            f"counts needs at least 2 drugs (rows) and 2 events (columns); got shape "
            f"{table.shape}. Include the other drugs and events, summed if need be."
        )
    try:
        values = table.astype(np.float64).to_numpy()
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"counts must hold only numbers ({error}). Put the drugs' names in the "
            "index, or turn a list of reports into counts with count_reports."
        ) from None
    valid = np.isfinite(values) & (values >= 0) & (values == np.floor(values))
    if not valid.all():
        i, j = np.argwhere(~valid)[0]
        raise ValueError(
            "counts must be whole numbers, none negative, NaN or infinite; got "
            f"{values[i, j]:g} for drug {table.index[i]} and event {table.columns[j]}. "
            "A pair that was never reported counts 0."
        )
    if not values.any():
        raise ValueError("counts is all zeros: there are no reports to analyse.")
    return pd.DataFrame(values, table.index, table.columns, copy=False)
