"""Tables that a spreadsheet reads as data, and files written whole or not at all."""

import errno
import os
import re
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

# Where decimals are commas, a spreadsheet starts a new cell at each semicolon.
_FORMULA = re.compile(r'(^|[;\t\r\n])(?=[\s"]*[=+\-@])')


def _as_text(cell: object) -> object:
    return _FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell


def to_csv(table: pd.DataFrame) -> str:
    """Return `table` without its index; an apostrophe precedes would-be formulas."""
    # As objects, floats are spelled by Python, which is twice as fast as by NumPy.
    safe = table.astype(object)
    for name in table.select_dtypes(exclude=["number", "bool"]):
        safe[name] = safe[name].map(_as_text)
    return safe.rename(columns=_as_text).to_csv(index=False, lineterminator="\r\n")


def write_files(folder: str | os.PathLike[str], texts: Mapping[str, str]) -> None:
    """Write each text under its name in `folder`. On failure, none is changed."""
    folder = Path(folder).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    for name in texts:
        if (folder / name).is_dir():
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR), str(folder / name))
    with TemporaryDirectory(prefix=".unfinished-", dir=folder) as scratch:
        for name, text in texts.items():
            Path(scratch, name).write_bytes(text.encode(errors="backslashreplace"))
            if (folder / name).exists():
                Path(scratch, f"{name}.old").write_bytes((folder / name).read_bytes())
        with ExitStack() as undo:
            for name in texts:
                undo.callback(_restore, Path(scratch), folder / name)
                os.replace(Path(scratch, name), folder / name)
            undo.pop_all()


def _restore(scratch: Path, target: Path) -> None:
    if (scratch / target.name).exists():  # it was never moved into place
        return
    earlier = scratch / f"{target.name}.old"
    if earlier.exists():
        os.replace(earlier, target)
    else:
        target.unlink()
