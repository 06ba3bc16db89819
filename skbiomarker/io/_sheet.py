"""Sample sheets, which are joined by ID and never by position."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ._annotations import text_frame
from ._columns import is_counter
from ._log import Log
from ._names import counted, fold, listed, positions
from ._options import Draft, Options
from ._table import Table
from ._vocabulary import describes_samples, names_ids, names_samples, names_subjects

_PUNCTUATION = re.compile(r"[-_. ]")
_RUN_FILE = re.compile(r"(?:.*[/\\])?(.+)\.(?:raw|d|wiff|mzx?ml|bam|cel)(?:\.gz)?")
_PREFIX = re.compile(r"^x(?=\d)|^((lfq.)?intensity|ibaq)[ .]")


def _loosely(name: str) -> str:
    """Undo what programs do to an ID: 01-a is also X01.A and runs/01-a.raw."""
    name = fold(name)
    if file := _RUN_FILE.fullmatch(name):
        name = file[1]
    return _PUNCTUATION.sub(".", fold(_PREFIX.sub("", name)))


def id_columns(frame: pd.DataFrame, named: str | None, label: str | None) -> list[int]:
    """List the columns of a frame of text that may name the samples, the best first.

    A column that just numbers the rows is offered only if there is no other, since
    joining on it would be joining by position.
    """
    if named is not None and (found := positions(named, list(frame.columns))):
        return found[:1]
    ranked, counters = [], []
    for j, (name, column) in enumerate(frame.items()):
        filled = column[column != ""]
        n_distinct = filled.nunique()
        if label and fold(name) == fold(label):
            continue
        if n_distinct < len(frame) / 2:
            if names_samples(name) and n_distinct > 3:  # several rows per sample
                ranked.append((True, 3, j))
            continue
        numbers = pd.to_numeric(filled, errors="coerce").to_numpy(float)
        counts_rows, repeats = is_counter(numbers), n_distinct < len(filled)
        measures = describes_samples(name) or (numbers > np.floor(numbers)).any()
        if names_samples(name):
            ranked.append((counts_rows, 0, j))
        elif names_subjects(name):
            ranked.append((counts_rows or repeats, 1, j))
        elif counts_rows:
            counters.append(j)
        elif (names_ids(name) or not measures) and (j == 0 or not repeats):
            ranked.append((repeats, 2, j))
    return [j for *_, j in sorted(ranked)] or counters


@dataclass(frozen=True)
class Sheet:
    """A sample sheet as text, and the columns of it that may hold the IDs."""

    frame: pd.DataFrame
    source: str
    candidates: list[int]

    def ids(self, column: int) -> list[str]:
        """Return one column."""
        return self.frame.iloc[:, column].tolist()

    def known(self, names: Iterable[str]) -> list[bool]:
        """Tell for each name whether the sheet has it as an ID."""
        keys = {_loosely(name) for j in self.candidates for name in self.ids(j)}
        return [bool(name) and _loosely(name) in keys for name in names]


def table_as_sheet(table: Table, options: Options) -> Sheet:
    """Take a file's table for a sample sheet."""
    cells = table.text(range(len(table.header)))
    return _as_sheet(text_frame(cells, table.header), table.source, options)


def frame_as_sheet(frame: pd.DataFrame, options: Options) -> Sheet:
    """Take a frame for a sample sheet, with its index unless that is the default."""
    if any(frame.index.names) or not isinstance(frame.index, pd.RangeIndex):
        names = [name or "" for name in frame.index.names]
        frame = frame.rename_axis(names).reset_index(allow_duplicates=True)
    cells = frame.astype(object).where(frame.notna(), "").map(str).to_numpy(object)
    return _as_sheet(text_frame(cells, list(map(str, frame))), "`samples`", options)


def _as_sheet(text: pd.DataFrame, source: str, options: Options) -> Sheet:
    text = text.loc[:, (text != "").any().to_numpy() | (text.columns != "")]
    return Sheet(text, source, id_columns(text, options.id_column, options.label))


def no_match(sheet: Sheet, ours: str) -> ValueError:
    """Return the error for data, whose IDs `ours` describes, with none in common."""
    theirs = sheet.ids(sheet.candidates[0] if sheet.candidates else 0)
    return ValueError(
        f"No sample of the data is in {sheet.source}. The data have {ours}; the sheet "
        f"has {listed(theirs, 3)}. Use the same IDs in both, or name their column "
        "with `id_column`."
    )


def _match(ids: Sequence[str], listed_ids: Sequence[str]) -> list[int]:
    """Return each sample's row of the sheet, or -1; by spelling if that is needed."""
    distinct = all(
        len(set(map(_loosely, names))) == len(set(names)) for names in (ids, listed_ids)
    )
    key = _loosely if distinct else str
    rows = {key(name): i for i, name in enumerate(listed_ids) if name}
    return [rows.get(key(name), -1) for name in ids]


def _choose_column(ids: list[str], sheet: Sheet) -> tuple[int, list[int]]:
    matches = {j: _match(ids, sheet.ids(j)) for j in sheet.candidates}
    found = {j: len(ids) - rows.count(-1) for j, rows in matches.items()}
    if not any(found.values()):
        raise no_match(sheet, listed(ids, 3))
    best = max(found, key=found.__getitem__)
    names = sheet.frame.columns
    for j, rows in matches.items():
        tied = found[j] == found[best] and rows != matches[best]
        if tied and names_samples(names[j]) == names_samples(names[best]):
            raise ValueError(
                f"Columns {names[best]!r} and {names[j]!r} of {sheet.source} both hold "
                "the samples' IDs, in different orders. Choose with `id_column`."
            )
    return best, matches[best]


def join_sheet(draft: Draft, sheet: Sheet, log: Log) -> Draft:
    """Add the sheet's columns to the annotations, and keep the samples it lists."""
    ids = draft.annotations.index.tolist()
    column, found = _choose_column(ids, sheet)
    rows = np.array(found)
    kept = rows >= 0
    listed_ids = sheet.ids(column)
    used = {listed_ids[i] for i in rows[kept]}
    for where, names in (
        (sheet.source, [name for name in listed_ids if name in used]),
        ("the data", draft.annotations.index[kept]),
    ):
        if repeats := [name for name, count in Counter(names).items() if count > 1]:
            raise ValueError(
                f"Sample IDs repeat in {where}: {listed(repeats)}. Give each sample "
                "its own ID, or name another column with `id_column`."
            )
    name = sheet.frame.columns[column]
    key = f"column {name!r}" if name else "row names"
    log.note(f"Joined {counted(kept.sum(), 'sample')} to {sheet.source} by its {key}.")
    absent = [name for name in listed_ids if name and name not in used]
    unlisted = draft.annotations.index[~kept]
    log.drop("sample", unlisted, f"not listed in {sheet.source}", alarming=True)
    log.drop("sample", absent, f"of {sheet.source} with no data", alarming=True)

    own = draft.annotations[kept]
    others = [j for j in range(sheet.frame.shape[1]) if j != column]
    added = sheet.frame.iloc[rows[kept], others].set_axis(own.index)
    replaced = own.columns.map(fold).isin(set(map(fold, added.columns)) - {""})
    for name, values in own.loc[:, replaced].items():
        new = added.iloc[:, positions(name, list(added.columns))[0]]
        if (differs := (values.map(fold) != new.map(fold)) & (values != "")).any():
            log.note(
                f"{name!r} is taken from {sheet.source}; the data file has other "
                f"values for {listed(own.index[differs])}.",
                alarming=True,
            )
    annotations = pd.concat([added, own.loc[:, ~replaced]], axis=1)
    cells = draft.cells if kept.all() else draft.cells[kept]
    return replace(draft, cells=cells, annotations=annotations)
