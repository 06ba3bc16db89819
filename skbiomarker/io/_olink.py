"""Olink's long tables of NPX values, with one row per sample and assay."""

import re

import numpy as np
import pandas as pd

from ._log import Log
from ._names import counted, find_column, listed
from ._numbers import Cells, read_cells
from ._options import Draft, Options
from ._rows import MAX_CELLS, check_size
from ._table import Table

_CONTROL_ID = r"(?i)control[_ ]?sample|(neg|negative|plate|sample)[_ ]?(ctrl|control)"
_OF_ASSAYS = frozenset(
    {"npx", "lod", "uniprot", "missingfreq", "count", "extnpx", "pcnormalizednpx"}
)


def _keys(header: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", name).lower() for name in header]


def is_olink(table: Table) -> bool:
    """Tell whether the table has a sample, an assay and an NPX value in each row."""
    keys = set(_keys(table.header)) if len(table.header) < 200 else set()
    return {"sampleid", "npx"} <= keys and bool({"assay", "olinkid"} & keys)


def read_olink(table: Table, options: Options, log: Log) -> Draft:
    """Pivot to samples by assays, without the control samples and assays."""
    keys = _keys(table.header)
    value = find_column(
        options.quantity or table.header[keys.index("npx")], table.header, "quantity"
    )
    wanted = [j for j, key in enumerate(keys) if key not in _OF_ASSAYS and j != value]
    long = pd.DataFrame(
        {
            keys[j]: _categories(column)
            for j, column in zip(wanted, table.text(wanted).T, strict=True)
        }
    )
    if "assay" not in long:
        long["assay"] = long["olinkid"]
    named = ((long["sampleid"] != "") & (long["assay"] != "")).to_numpy()
    log.drop("row", np.array(table.row_numbers)[~named], "with no sample or assay")
    kept = named & ~_find_controls(long, log)
    if not kept.any():
        raise ValueError(f"{table.source} has no sample's value of a named assay.")
    long, cells = long[kept], read_cells(table, [value], options.decimal)[kept, 0]

    # The same protein can be on several panels, as assays of their own.
    parts = (
        ["olinkid"]
        if "olinkid" in long
        else [k for k in ("assay", "panel") if k in long]
    )
    columns = long.groupby(parts, sort=False, observed=True).ngroup().to_numpy()
    rows, ids = pd.factorize(long["sampleid"])
    names = _assay_names(long.iloc[np.unique(columns, return_index=True)[1]])
    shape = len(ids), len(names)
    check_size(table.source, shape[0] * shape[1], MAX_CELLS, "cells")
    if (repeated := pd.Index(rows * shape[1] + columns).duplicated()).any():
        samples = listed(ids[np.unique(rows[repeated])])
        raise ValueError(
            f"{table.source} has several values of one assay, such as "
            f"{names[columns[repeated][0]]!r}, for {samples}. "
            "Keep one run of each sample, or give each run its own ID."
        )
    wide = Cells(np.full(shape, np.nan), np.zeros(shape, np.int32), cells.words)
    wide.values[rows, columns], wide.codes[rows, columns] = cells.values, cells.codes
    _note_warnings(long, log)

    first = np.unique(rows, return_index=True)[1]
    annotations = {}
    for j in wanted:
        codes = long[keys[j]].cat.codes.to_numpy()
        if keys[j] not in ("sampleid", "assay") and (codes == codes[first][rows]).all():
            annotations[table.header[j]] = long[keys[j]].iloc[first].tolist()
    index = pd.Index(list(ids), name=table.header[keys.index("sampleid")])
    return Draft(
        wide,
        names,
        pd.DataFrame(annotations, index=index, dtype=object),
        f"Olink {table.header[value]} in long form",
        scale="log" if "npx" in keys[value] else None,
    )


def _categories(column: np.ndarray) -> pd.Categorical:
    codes, words = pd.factorize(column)
    return pd.Categorical([word.strip() for word in words])[codes]


def _find_controls(long: pd.DataFrame, log: Log) -> np.ndarray:
    samples = long["sampleid"].str.match(_CONTROL_ID)
    if "sampletype" in long:
        samples = long["sampletype"].str.match(_CONTROL_ID)
    assays = long["assay"].str.match(r"(?i)(ext|inc|amp|det)\w* (ctrl|control)")
    log.drop("sample", long["sampleid"][samples].unique(), "run as technical controls")
    log.drop("feature", long["assay"][assays].unique(), "run as technical controls")
    return (samples | assays).to_numpy(bool)


def _assay_names(assays: pd.DataFrame) -> list[str]:
    names = assays["assay"].astype(str)
    suffix = next((key for key in ("panel", "olinkid") if key in assays), "assay")
    longer = names + " (" + assays[suffix].astype(str) + ")"
    return longer.where(names.duplicated(keep=False), names).tolist()


def _note_warnings(long: pd.DataFrame, log: Log) -> None:
    for key in ("qcwarning", "sampleqc"):
        if key in long:
            flagged = long["sampleid"][long[key].str.match("(?i)warn|fail")].unique()
            if len(flagged):
                log.note(
                    f"Kept {counted(len(flagged), 'sample')} with a quality warning "
                    f"from Olink: {listed(flagged)}."
                )
