"""Tables of drugs by events."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from .._validation import check_vector

_COUNT_NAMES = {"count", "counts", "n", "freq", "frequency", "n_reports"}
_TOTAL_NAMES = {"all", "total", "totals", "grand total", "sum"}


def _as_frame(table: Any) -> pd.DataFrame:
    if hasattr(table, "iter_columns"):  # polars
        return pd.DataFrame(table.to_dict(as_series=False))
    return pd.DataFrame(table.toarray() if sparse.issparse(table) else table)


def _column(table: pd.DataFrame, name: Hashable) -> Any:
    if name not in [*table.columns, *filter(None, table.index.names)]:
        raise ValueError(
            f"The reports have no column {name!r}, only {list(table.columns)}."
        )
    return table[name] if name in table else table.index.get_level_values(name)


def _is_count(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    return np.isfinite(values) & (values >= 0) & (values == np.floor(values))


def _weights(table: pd.DataFrame, names: list[Hashable], count: Hashable) -> Any:
    """Return the number of reports that each row stands for."""
    by_report = len(names) == 3
    if count is None:
        others = [] if by_report else [c for c in table.columns if c not in names]
        for name in others:
            if str(name).lower() in _COUNT_NAMES:
                raise ValueError(
                    f"The reports have a column {name!r}. Pass count={name!r} if it "
                    "holds numbers of reports, or drop it to count each row once."
                )
        return 1
    if by_report:
        raise ValueError("Give report or count, not both: a summed row has no one ID.")
    weights = check_vector(f"Column {count!r}", _column(table, count))
    if not _is_count(weights).all():
        raise ValueError(f"Column {count!r} must hold whole numbers, none negative.")
    return weights.astype(np.int64)


def count_reports(
    reports: pd.DataFrame,
    *,
    drug: Hashable = "drug",
    event: Hashable = "event",
    report: Hashable | None = None,
    count: Hashable | None = None,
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
    count : str, optional
        Name of the column that holds each row's number of reports, if the list has
        been summed already.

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
    table = _as_frame(reports)
    names = [drug, event] if report is None else [drug, event, report]
    if len(set(names)) < len(names):
        raise ValueError(f"drug, event and report must differ; got {names}.")
    weights = _weights(table, names, count)
    codes, labels = [], []
    for name in names:
        code, label = pd.factorize(_column(table, name), sort=True)
        if n_missing := np.count_nonzero(code < 0):
            raise ValueError(
                f"Column {name!r} has {n_missing} missing value(s). Fill them in or "
                "drop those rows."
            )
        codes.append(code)
        labels.append(label.rename(name))
    pairs = np.array(codes) if report is None else np.unique(codes, axis=1)
    counts = np.zeros((len(labels[0]), len(labels[1])), dtype=np.int64)
    np.add.at(counts, (pairs[0], pairs[1]), weights)
    return pd.DataFrame(counts, index=labels[0], columns=labels[1], copy=False)


def _refuse_totals(values: NDArray[np.float64], names: pd.Index, kind: str) -> None:
    for i, name in enumerate(names):
        named_so = str(name).strip().lower() in _TOTAL_NAMES
        if named_so and np.array_equal(2 * values[i], values.sum(axis=0)):
            raise ValueError(
                f"The {kind} {name!r} of counts is the sum of the others, so every "
                "report would count twice. Drop it."
            )


def check_counts(counts: Any) -> pd.DataFrame:
    """Return a drugs-by-events table of whole numbers, as floats.

    A frame with the columns "drug" and "event" is a list of reports.
    """
    table = _as_frame(counts)
    if {"drug", "event"} <= set(table.columns):
        table = count_reports(table)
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
    valid = _is_count(values)
    if not valid.all():
        i, j = np.argwhere(~valid)[0]
        raise ValueError(
            "counts must be whole numbers, none negative, NaN or infinite; got "
            f"{values[i, j]:g} for drug {table.index[i]} and event {table.columns[j]}. "
            "A pair that was never reported counts 0."
        )
    if not values.any():
        raise ValueError("counts is all zeros: there are no reports to analyse.")
    _refuse_totals(values, table.index, "row")
    _refuse_totals(values.T, table.columns, "column")
    return pd.DataFrame(values, table.index, table.columns, copy=False)
