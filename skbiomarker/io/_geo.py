"""Series matrix files of the Gene Expression Omnibus."""

import re

import pandas as pd

from ._numbers import read_cells
from ._options import Draft, Options
from ._rows import Rows, split
from ._table import Table, check_widths

_BEGIN, _END = "!series_matrix_table_begin", "!series_matrix_table_end"
_DESCRIPTIVE = re.compile(
    r"!Sample_(title|description|source_name|platform_id)(_ch\d)?"
)


def is_geo(rows: Rows) -> bool:
    """Tell whether the file opens as a series matrix does."""
    return any(
        line.startswith(("!Series_", "!Sample_", _BEGIN)) for line in rows.lines[:5]
    )


def read_geo(rows: Rows, options: Options) -> Draft:
    """Read the table of probes, and the samples' characteristics above it."""
    marks = {
        split(line)[0]: i
        for i, line in enumerate(rows.lines)
        if line.startswith("!series_")
    }
    for mark in (_BEGIN, _END):
        if mark not in marks:
            raise ValueError(
                f"{rows.source} has no line {mark}. It is cut short or no series "
                "matrix; download it again."
            )
    begin = marks[_BEGIN]
    body = [i for i in range(begin + 2, marks[_END]) if rows.lines[i].strip()]
    header = split(rows.lines[begin + 1]) if body else []
    if len(header) < 2:
        raise ValueError(
            f"{rows.source} has no measurements. GEO keeps those of sequencing studies "
            "in the series' supplementary files."
        )
    lines, numbers = [rows.lines[i] for i in body], [i + 1 for i in body]
    table = Table(header, lines, numbers, rows.source, rows.delimiter)
    check_widths(table)
    cells = read_cells(table, range(1, len(header)), options.decimal or ".")
    return Draft(
        cells.transposed(),
        table.text([0])[:, 0].tolist(),
        _annotations(rows.lines[:begin], header[1:]),
        "a GEO series matrix",
    )


def _annotations(lines: list[str], ids: list[str]) -> pd.DataFrame:
    entries = [split(line) for line in lines if line.startswith("!Sample_")]
    accessions = next((e[1:] for e in entries if e[0] == "!Sample_geo_accession"), ids)
    columns: dict[str, dict[str, str]] = {}
    for tag, *cells in entries:
        name = tag.removeprefix("!Sample_").removesuffix("_ch1")
        is_characteristic = name.startswith("characteristics")
        if not (is_characteristic or _DESCRIPTIVE.fullmatch(tag)):
            continue
        for sample, cell in zip(accessions, cells, strict=False):
            # Samples need not have the same keys on the same line.
            key, colon, value = cell.partition(":")
            if is_characteristic and colon:
                key = key.strip() + name.removeprefix("characteristics")
            else:
                key, value = name, cell
            if value := value.strip():
                column = columns.setdefault(key, {})
                column[sample] = (
                    f"{column[sample]}; {value}" if sample in column else value
                )
    text = {
        key: [column.get(id_, "") for id_ in ids] for key, column in columns.items()
    }
    return pd.DataFrame(
        {key: cells for key, cells in text.items() if len(set(cells)) > 1},
        index=pd.Index(ids, name="geo_accession"),
        dtype=object,
    )
