"""Plain tables, with the samples in rows or in columns."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._annotations import text_frame
from ._columns import find_clinical_columns, find_text_columns, is_counter
from ._log import Log
from ._markers import is_reading
from ._names import listed, no_such_column, positions
from ._numbers import Cells, read_cells
from ._options import Draft, Options
from ._rows import split
from ._sheet import Sheet, id_columns, no_match
from ._table import Table
from ._vocabulary import describes_samples

Text = Callable[[list[int]], NDArray[np.object_]]


def read_wide(table: Table, sheet: Sheet | None, options: Options, log: Log) -> Draft:
    """Read a table in whichever direction it runs."""
    cells = read_cells(table, range(len(table.header)), options.decimal)
    name_column = _feature_name_column(table, cells, sheet, options)
    if name_column is None:
        return _from_rows(table, cells, sheet, options, log)
    return _from_columns(table, cells, name_column, sheet, options, log)


def _feature_name_column(
    table: Table, cells: Cells, sheet: Sheet | None, options: Options
) -> int | None:
    """Return the column of the features' names, or None if features are columns."""
    label, header = options.label, table.header
    in_header = bool(label and positions(label, header))
    if in_header and sheet is None:
        return None
    mostly_text = 2 * np.count_nonzero(cells.codes, axis=0) > len(table.lines)
    edge = list(dict.fromkeys([*np.flatnonzero(mostly_text)[:10].tolist(), 0, 1]))
    columns = {
        j: [cell.strip() for cell in column]
        for j, column in zip(edge, table.text(edge).T, strict=True)
    }
    if sheet is not None:
        is_sample = sheet.known(header)
        in_rows = max(np.mean(sheet.known(c[:2000])) for c in columns.values())
        if sum(is_sample) < 2 or np.mean(is_sample) < in_rows:
            return None
        others = [j for j in edge if not is_sample[j]]
        if not others:
            raise ValueError(
                f"Every column of {table.source} is a sample. Put the features' names "
                "in the first column."
            )
        return min(others, key=lambda j: is_counter(cells.values[:, j]))
    if label:
        return next((j for j in edge if positions(label, columns[j])), None)
    has_groups = mostly_text[0] and cells.codes[0].all() and len(header) > 4
    return 0 if has_groups and describes_samples(columns[0][0]) else None


def _from_rows(
    table: Table, cells: Cells, sheet: Sheet | None, options: Options, log: Log
) -> Draft:
    start = _count_unit_rows(cells, options)
    log.drop(
        "row",
        [" ".join(split(line)).strip() for line in table.lines[:start]],
        "of text under the header",
    )
    rows = slice(start, None)
    is_feature, annotations = _split_variables(
        table.header,
        cells[rows],
        lambda part: table.text(part, rows),
        sheet,
        options,
        log,
    )
    candidates = id_columns(annotations, options.id_column, options.label)
    if sheet is not None and not any(
        any(sheet.known(annotations.iloc[:, j])) for j in candidates
    ):
        # With no ID in common, nothing says in which direction the table runs.
        first = annotations.iloc[:, candidates[0]] if candidates else ()
        down = f"{listed(first, 3)} down the rows, and " if candidates else ""
        across = listed(np.array(table.header)[is_feature], 3)
        raise no_match(sheet, f"{down}{across} in the header")
    if candidates:
        best = candidates[0]
        if sheet is not None:
            best = max(
                candidates, key=lambda j: sum(sheet.known(annotations.iloc[:, j]))
            )
        name, ids = annotations.columns[best], annotations.iloc[:, best].tolist()
        if not any(positions(other, [name]) for other in options.annotations):
            annotations = annotations.iloc[:, np.arange(annotations.shape[1]) != best]
    else:
        name, ids = None, [""] * len(annotations)
    numbers = table.row_numbers[rows]
    ids = [id_ or f"row {number}" for id_, number in zip(ids, numbers, strict=True)]
    return Draft(
        cells[rows, is_feature],
        [table.header[j] for j in np.flatnonzero(is_feature)],
        annotations.set_axis(pd.Index(ids, name=name or None)),
        "a table with samples in rows",
    )


def _count_unit_rows(cells: Cells, options: Options) -> int:
    """Count the leading rows that have words, such as units, in place of numbers."""
    has_numbers = ~np.isnan(cells.values)
    numeric = has_numbers.any(axis=0)
    for i, codes in enumerate(cells.codes[: has_numbers.any(axis=1).argmax()]):
        words = [cells.words[k] for k in np.unique(codes[numeric]) if k]
        if "-" not in words and all(is_reading(word, options) for word in words):
            return i
    return int(has_numbers.any(axis=1).argmax())


def _from_columns(
    table: Table,
    cells: Cells,
    name_column: int,
    sheet: Sheet | None,
    options: Options,
    log: Log,
) -> Draft:
    header = np.array(table.header, dtype=object)
    names = [cell.strip() for cell in table.text([name_column])[:, 0]]
    measured = ~np.isnan(cells.values)
    is_sample = (measured.any(axis=0) | (header != "")) & ~find_text_columns(
        cells[measured.any(axis=1)], options
    )
    named = (header != "") & (np.arange(len(header)) != name_column)
    if sheet is not None:
        known = np.array(sheet.known(table.header))
        unlisted = named & is_sample & ~known
        log.drop(
            "column", header[unlisted], f"not listed in {sheet.source}", alarming=True
        )
        named, is_sample = named & ~unlisted, known
    is_sample[name_column] = False
    log.drop("column", header[named & ~is_sample], "of text about the features")
    samples = np.flatnonzero(is_sample)

    def text(part: Sequence[int]) -> NDArray[np.object_]:
        rows = [split(table.lines[i])[: len(header)] for i in part]
        return np.array(rows, dtype=object).reshape(-1, len(header)).T[samples]

    cells = cells[:, samples].transposed()
    is_feature, annotations = _split_variables(names, cells, text, sheet, options, log)
    return Draft(
        cells[:, is_feature],
        [names[j] for j in np.flatnonzero(is_feature)],
        annotations.set_axis(pd.Index(header[samples])),
        "a table with samples in columns",
    )


def _split_variables(
    names: list[str],
    cells: Cells,
    text: Text,
    sheet: Sheet | None,
    options: Options,
    log: Log,
) -> tuple[NDArray[np.bool_], pd.DataFrame]:
    """Return the mask of the features, and the other variables as text."""
    keep = set()
    for name in options.keep:
        if not (found := positions(name, names)):
            raise no_such_column(name, names, "keep")
        keep.update(found)
    described = find_text_columns(cells, options)
    empty = np.isnan(cells.values).all(axis=0) & ~cells.codes.any(axis=0)
    padding = empty & np.array([not name for name in names])
    described |= padding
    described[list(keep)] = False
    for name in filter(None, (options.label, options.id_column, *options.annotations)):
        # The sheet's "age" is not the table's gene AGE.
        if name in names or not (sheet and positions(name, list(sheet.frame.columns))):
            described[positions(name, names)] = True
    clinical = find_clinical_columns(names, cells, described, keep)
    aside = np.array(names)[clinical].tolist()
    dropped = {aside[j] for name in options.drop for j in positions(name, aside)}
    if aside := [name for name in aside if name not in dropped]:
        log.note(
            "These numbers seem to describe the samples, and are not screened unless "
            f"named by `keep`: {listed(aside, 40)}."
        )
    others = np.flatnonzero((described | clinical) & ~padding).tolist()
    return ~(described | clinical), text_frame(text(others), [names[j] for j in others])
