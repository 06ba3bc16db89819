"""Files that appear whole or not at all, and CSV that a spreadsheet does not run."""

import errno
import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@")


def _as_text(cell: object) -> object:
    runs = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if runs else cell


def to_csv(frame: pd.DataFrame) -> str:
    """Return the columns as CSV, with an apostrophe before any would-be formula."""
    safe = frame.rename(columns=_as_text)
    for j, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(j, frame.iloc[:, j].map(_as_text))
    return safe.to_csv(index=False, lineterminator="\n")


def write_together(folder: str | os.PathLike[str], texts: Mapping[str, str]) -> None:
    """Write each text under its name, replacing no file until all are written."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for target in (folder / name for name in texts):
        if target.is_dir():
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR), str(target))
    with TemporaryDirectory(prefix=".writing-", dir=folder) as staging:
        for name, text in texts.items():
            Path(staging, name).write_text(text, encoding="utf-8", newline="")
        for name in texts:
            Path(staging, name).replace(folder / name)
