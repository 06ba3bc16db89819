"""One reader for every format."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from .._validation import check_option
from ._annotations import type_annotations
from ._geo import is_geo, read_geo
from ._log import Log
from ._markers import resolve_markers
from ._maxquant import is_maxquant, read_maxquant
from ._names import as_texts, counted, listed, no_such_column, positions
from ._olink import is_olink, read_olink
from ._options import Draft, Options
from ._rows import Rows
from ._sheet import Sheet, frame_as_sheet, join_sheet, table_as_sheet
from ._study import Study
from ._table import find_table
from ._text import read_text
from ._wide import read_wide
from ._workbook import WORKBOOKS, read_workbook

Samples: TypeAlias = str | PathLike[str] | pd.DataFrame

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(
    rf"\d\d?-{_MONTH}(-\d+)?|{_MONTH}-\d\d"
    r"|\d{4}-\d\d-\d\d( 00:00:00)?|\d\d?/\d\d?/\d+",
    re.IGNORECASE,
)


def read_study(
    path: str | PathLike[str],
    *,
    samples: Samples | None = None,
    label: str | None = None,
    id_column: str | None = None,
    annotations: str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
    drop: str | Iterable[str] = (),
    missing: object = (),
    below_detection: object = (),
    above_range: object = (),
    decimal: str | None = None,
    quantity: str | None = None,
    worksheet: str | None = None,
    encoding: str | None = None,
) -> Study:
    r"""Read a table, a GEO series matrix, MaxQuant protein groups or Olink NPX values.

    The format is recognised from the content. Names of columns match whatever their
    case and spacing.

    Parameters
    ----------
    path : path-like
        A text file, which may end in .gz or .bz2, or a workbook.
    samples : path-like or DataFrame, optional
        A sample sheet, with one row per sample. It is joined by ID; samples that it
        does not list are left out, with a warning.
    label : str, optional
        The column of the groups. It helps to find the header, the worksheet and the
        direction of the table.
    id_column : str, optional
        The column of the samples' IDs, in the file or the sheet. Found if not given.
    annotations : str or list of str, optional
        Columns that describe the samples, beyond those that are recognised.
    keep : str or list of str, optional
        Columns that are features, whatever they look like.
    drop : str or list of str, optional
        Features, annotations or, by their IDs, samples to leave out.
    missing, below_detection, above_range : str, number or list, optional
        Cells that stand for such values, as ``"n.d."`` or ``0``. A final ``*`` is any
        ending, as in ``"<*"``. Other text among a feature's numbers is an error.
    decimal : {".", ","}, optional
        The decimal mark. Found if not given.
    quantity : str, optional
        MaxQuant's columns to read, such as "iBAQ", or Olink's in place of "NPX".
    worksheet : str, optional
        By default the largest, of those that have `label` if any does. If that one
        has no measurements, it is the sample sheet of the largest other one.
    encoding : str, optional
        That of text files, if not UTF-8, UTF-16 or Western European.

    Returns
    -------
    Study

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "study.csv")
    ...     _ = path.write_text("id;group;age;IL6\nA;case;61;2,5\nB;control;58;1,25")
    ...     study = read_study(path)
    >>> study.data.to_dict()
    {'IL6': {'A': 2.5, 'B': 1.25}}
    >>> list(study.annotations)
    ['group', 'age']
    """
    check_option("decimal", decimal, (".", ",", None))
    options = Options(
        label=label,
        id_column=id_column,
        annotations=as_texts(annotations),
        keep=as_texts(keep),
        drop=as_texts(drop),
        missing=as_texts(missing),
        below_detection=as_texts(below_detection),
        above_range=as_texts(above_range),
        decimal=decimal,
        quantity=quantity,
        worksheet=worksheet,
        encoding=encoding,
    )
    rows, draft, log = _read_draft(Path(path), samples, options)
    if not draft.features and rows.unread and samples is None:
        # The label was on the workbook's own sample sheet.
        rows, draft, log = _read_draft(Path(path), path, options)
    if not draft.features:
        raise ValueError(
            f"{rows.source} has no columns of measurements, only "
            f"{listed(draft.annotations.columns)}. Name any that are with `keep`; "
            "or, if this is the sample sheet, give it as `samples`."
        )
    values, is_below = resolve_markers(draft, options, log)
    _warn_about_names(draft.features, log)
    typed = type_annotations(draft.annotations, options, log)
    summary = (
        f"Read {rows.source} ({draft.description}): {counted(len(values), 'sample')} "
        f"and {counted(len(draft.features), 'feature')}, from "
        f"{listed(draft.features[:1])} to {listed(draft.features[-1:])}."
    )
    if typed.shape[1]:
        summary += f" Sample columns: {listed(typed.columns, 20)}."
    data = pd.DataFrame(values, typed.index, draft.features, copy=False)
    return Study(data, typed, is_below, log.frame(), (summary, *log.notes), draft.scale)


def _read_draft(
    path: Path, samples: Samples | None, options: Options
) -> tuple[Rows, Draft, Log]:
    log, sheet, taken = Log(), None, None
    if isinstance(samples, pd.DataFrame):
        sheet = frame_as_sheet(samples, options)
    elif samples is not None:
        rows = _read_rows(Path(samples), replace(options, worksheet=None), log)
        sheet = table_as_sheet(find_table(rows, log, options.label), options)
        taken = rows.worksheet if path.samefile(samples) else None
    own = replace(options, label=None) if sheet else options
    rows = _read_rows(path, own, log, taken)
    reason = "that `worksheet` does not name"
    log.drop("worksheet", rows.unread, reason, alarming=rows.is_one_of_several)
    draft = _read_format(rows, sheet, options, log)
    _check_columns(draft, sheet, options)
    if sheet is not None:
        draft = join_sheet(draft, sheet, log)
    return rows, _drop(draft, options.drop, log), log


def _read_rows(
    path: Path, options: Options, log: Log, taken: str | None = None
) -> Rows:
    if path.suffix.lower() in WORKBOOKS:
        return read_workbook(path, options.worksheet, options.label, taken)
    if options.worksheet is not None:
        raise ValueError(f"{path.name} is no workbook, so `worksheet` does not apply.")
    return read_text(path, options.encoding, log)


def _read_format(rows: Rows, sheet: Sheet | None, options: Options, log: Log) -> Draft:
    if is_geo(rows):
        return read_geo(rows, options)
    table = find_table(rows, log, options.label, is_numeric=True)
    if is_olink(table):
        return read_olink(table, options, log)
    if is_maxquant(table):
        return read_maxquant(table, options, log)
    if options.quantity is not None:
        raise ValueError(
            f"`quantity` is for MaxQuant and Olink files, and {rows.source} is neither."
        )
    return read_wide(table, sheet, options, log)


def _check_columns(draft: Draft, sheet: Sheet | None, options: Options) -> None:
    """Check the names of sample columns before anything else can go wrong."""
    names = [
        *(() if sheet is None else sheet.frame.columns),
        *draft.annotations.columns,
    ]
    if draft.annotations.index.name:
        names.append(str(draft.annotations.index.name))
    if options.label is not None and positions(options.label, options.drop):
        raise ValueError(f"{options.label!r} is given both as `label` and as `drop`.")
    if options.id_column is not None and not positions(options.id_column, names):
        raise no_such_column(options.id_column, names, "id_column")
    if options.label is not None and not positions(options.label, names):
        error = no_such_column(options.label, names, "label")
        hint = (
            "" if sheet else " If the groups are in another file, give it as `samples`."
        )
        raise ValueError(f"{error}{hint}")


def _drop(draft: Draft, drop: tuple[str, ...], log: Log) -> Draft:
    if not drop:
        return draft
    annotations, n_features = draft.annotations, len(draft.features)
    names = [*draft.features, *annotations.columns, str(annotations.index.name or "")]
    ids = annotations.index.tolist()
    kept, kept_rows = np.ones(len(names), bool), np.ones(len(ids), bool)
    for name in drop:
        if found := positions(name, names):
            kept[found] = False
        elif found := positions(name, ids):
            kept_rows[found] = False
        else:
            raise no_such_column(name, [*annotations.columns, *draft.features], "drop")
    if not kept_rows.any():
        raise ValueError("`drop` names every sample, which leaves nothing to read.")
    log.drop("sample", annotations.index[~kept_rows], "as asked")
    log.drop("column", np.array(names)[~kept], "as asked")
    is_feature = kept[:n_features]
    annotations = annotations.loc[kept_rows, kept[n_features:-1]]
    if not kept[-1]:
        annotations = annotations.set_axis(
            [str(i + 1) for i in range(len(annotations))]
        )
    return replace(
        draft,
        cells=draft.cells[np.ix_(kept_rows, is_feature)],
        features=[names[j] for j in np.flatnonzero(is_feature)],
        annotations=annotations,
    )


def _warn_about_names(features: list[str], log: Log) -> None:
    if repeats := [name for name, count in Counter(features).items() if count > 1]:
        log.note(
            f"Several features share a name, and each is kept: {listed(repeats)}.",
            alarming=True,
        )
    if dates := list(dict.fromkeys(filter(_DATE.fullmatch, features))):
        log.note(
            f"Some features are named like dates: {listed(dates)}. A spreadsheet may "
            "have converted gene symbols; the names are kept as they are.",
            alarming=True,
        )
