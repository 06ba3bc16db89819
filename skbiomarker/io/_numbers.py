"""Numbers as they are written in different countries, and the words among them."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._rows import SEPARATOR
from ._table import Table

EMPTY = frozenset({"", "na", "n/a", "nan", "null", "#n/a", "<na>"})
_CHUNK_CELLS = 200_000
_SAMPLE_CELLS = 5_000
_ONE_COLUMN: dict[str, Any] = {
    "sep": "\r",
    "lineterminator": SEPARATOR,
    "header": None,
    "dtype": np.float64,
    "quoting": csv.QUOTE_NONE,
    "skip_blank_lines": False,
    "keep_default_na": False,
    "na_values": ["", "NA", "NaN", "nan"],
    "low_memory": False,
}
if np.lib.NumpyVersion(pd.__version__) < "3.1.0":  # which could be off in the last bit
    _ONE_COLUMN["float_precision"] = "round_trip"
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def _spelling(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{thousands} '\u2019]\d{{3}})+)"
    return re.compile(
        rf"[-+]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?", re.ASCII
    )


# None stands for a file that has shown no decimal mark: 1,234 is then no number.
_SPELLINGS = {
    ".": _spelling(".", ","),
    ",": _spelling(",", "."),
    None: _spelling(".", ""),
}
_PLAIN = {
    mark: str.maketrans(",", ".", ". '\u2019")
    if mark == ","
    else str.maketrans("", "", ", '\u2019")
    for mark in _SPELLINGS
}


def to_number(cell: str, decimal: str | None) -> float:
    """Return the value of a cell, or NaN if it is no number with this decimal mark."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("\u2212", "-")
    cell = cell.strip()
    if _SPELLINGS[decimal].fullmatch(cell):
        return float(cell.translate(_PLAIN[decimal]))
    return to_number(cell.rstrip("%"), decimal) / 100 if cell[-1:] == "%" else np.nan


def is_number(cell: str) -> bool:
    """Tell whether a cell is a number with either decimal mark."""
    return not (np.isnan(to_number(cell, ".")) and np.isnan(to_number(cell, ",")))


@dataclass(frozen=True)
class Cells:
    """A matrix of numbers. Where it had a word, ``words[codes[i, j]]`` is that word.

    Numbers and empty cells have the code 0; words and empty cells have the value NaN.
    """

    values: NDArray[np.float64]
    codes: NDArray[np.int32]
    words: list[str]

    def __getitem__(self, index: Any) -> "Cells":
        return Cells(self.values[index], self.codes[index], self.words)

    def transposed(self) -> "Cells":
        """Swap rows and columns."""
        return Cells(self.values.T, self.codes.T, self.words)


def find_decimal(table: Table, columns: Sequence[int]) -> str | None:
    """Return the decimal mark of most cells that can be read in only one way."""
    if not table.delimiter:
        return "."
    n_rows = len(table.lines)
    rows = slice(None, None, n_rows // 100 + 1)
    step = min(n_rows, 100) * len(columns) // _SAMPLE_CELLS + 1
    sample = table.text(columns[::step], rows)
    cells = {cell.strip().rstrip(" %") for cell in sample.flat}
    point, comma = ({c for c in cells if _SPELLINGS[m].fullmatch(c)} for m in ".,")
    if len(point) != len(comma):
        return "." if len(point) > len(comma) else ","
    ambiguous = sorted(filter(_AMBIGUOUS.fullmatch, cells))
    if not ambiguous:
        return None
    if table.delimiter == ",":
        return "."
    # 1.234 is a fraction among others like it, but beside 987 it may be a count.
    beside = sample[:, np.isin(sample, ambiguous).any(axis=0)]
    marks = {cell[-4] for cell in ambiguous}
    if marks == {"."} and table.delimiter != ";":
        whole = re.compile(r"\s*[1-9]\d\d\s*")
    else:
        whole = re.compile(r"\s*[1-9]\d*\s*")
    if len(marks) == 1 and not any(map(whole.fullmatch, beside.flat)):
        return marks.pop()
    raise ValueError(
        f"In {table.source}, {ambiguous[0]!r} may be a fraction or have a thousands "
        "separator, and no other number settles it. Set `decimal` to '.' or ','."
    )


def read_cells(table: Table, columns: Sequence[int], decimal: str | None) -> Cells:
    """Parse some columns. A `decimal` of None is taken from the cells."""
    decimal = decimal or find_decimal(table, columns)
    wanted = np.asarray(columns)
    shape = len(table.lines), len(wanted)
    values, codes = np.empty(shape), np.zeros(shape, np.int32)
    words = {"": 0}

    def parse_each(rows: slice, part: NDArray[np.intp]) -> None:
        text = table.text(wanted[part].tolist(), rows)
        values[rows, part], codes[rows, part] = _parse_text(text, decimal, words)

    # Columns that start with a word are set aside, so that the others parse in bulk.
    first = table.text(columns, slice(1))[0]
    is_plain = np.array([cell[:1].isdigit() for cell in first])
    doubtful = np.flatnonzero(~is_plain)
    is_plain[doubtful] = _parse_text(first[doubtful], decimal, words)[1] == 0
    step = _CHUNK_CELLS // len(table.header) + 1
    for start in range(0, shape[0], step):
        rows, plain = slice(start, start + step), np.flatnonzero(is_plain)
        block = _parse_bulk(table.lines[rows], wanted[plain], decimal)
        if block is None:
            parse_each(rows, np.arange(shape[1]))
            is_plain &= ~codes[rows].any(axis=0)
        else:
            values[rows, plain] = block
            parse_each(rows, np.flatnonzero(~is_plain))
    return Cells(values, codes, list(words))


def _parse_bulk(
    lines: list[str], columns: NDArray[np.intp], decimal: str | None
) -> NDArray[np.float64] | None:
    """Parse columns of plain numbers, blanks and NA; None if they hold more.

    pandas is slow on a wide table, so it gets the cells as one long column.
    """
    if not len(columns):
        return None
    distinct, places = np.unique(columns, return_inverse=True)
    text = _cells_in(lines, distinct)
    if decimal == ",":
        text = text.translate(bytes.maketrans(b".,", b"?."))
    try:
        # The last number keeps pandas from reading a column of True and False.
        parsed = pd.read_csv(io.BytesIO(text + b"0"), **_ONE_COLUMN).to_numpy()
    except ValueError:
        return None
    block = parsed[:-1].reshape(len(lines), -1)[:, places]
    return None if np.isinf(block).any() else block


def _cells_in(lines: list[str], columns: NDArray[np.intp]) -> bytes:
    """Return the cells of the sorted `columns`, row by row, each with a separator."""
    text = np.frombuffer(SEPARATOR.join([*lines, ""]).encode(), np.uint8)
    ends = np.flatnonzero(text == ord(SEPARATOR))
    row_starts = np.cumsum([0, *(len(line.encode()) + 1 for line in lines[:-1])])
    is_wanted = np.zeros(len(ends), bool)
    is_wanted[ends.searchsorted(row_starts)[:, None] + columns] = True
    return text[is_wanted.repeat(np.diff(ends, prepend=-1))].tobytes()


def _parse_text(
    text: NDArray[np.object_], decimal: str | None, words: dict[str, int]
) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """Parse each distinct cell once, adding those that are words to `words`."""
    index, distinct = pd.factorize(text.ravel())
    values = np.array(
        [np.nan if c[:1].isalpha() else to_number(c, decimal) for c in distinct]
    )
    is_word = ~np.isfinite(values)
    values[is_word], codes = np.nan, np.zeros(len(distinct), np.int32)
    codes[is_word] = [
        0 if word.lower() in EMPTY else words.setdefault(word, len(words))
        for word in map(str.strip, distinct[is_word])
    ]
    return values[index].reshape(text.shape), codes[index].reshape(text.shape)
