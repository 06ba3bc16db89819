"""From a text file or a workbook to rows of cells."""

import csv
import fileinput
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from ._names import fold, listed, positions

# A row is one string with this between its cells: a list of strings would take ten
# times the memory, and NumPy parses such rows at the speed of C. To str.strip it is
# white space, so a row of empty cells is blank.
SEPARATOR = "\x1f"
HEAD = 100  # rows in which the header is looked for

MAX_TEXT_BYTES = 2**31
MAX_WORKBOOK_BYTES = 2**28
MAX_CELLS = 250_000_000

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_QUOTED = re.compile(r'"[^"]*"')


@dataclass(frozen=True)
class Rows:
    """The rows of a file, without their quotes.

    `delimiter` is what the file had between cells, or "" for a workbook whose
    numbers are stored as numbers.
    """

    lines: list[str]
    source: str
    delimiter: str


def split(line: str) -> list[str]:
    """Return the cells of a row, without the spaces around them."""
    return [cell.strip() for cell in line.split(SEPARATOR)]


def check_size(what: str, size: int, limit: int, unit: str) -> None:
    """Refuse an input that would exhaust the memory."""
    if size > limit:
        raise ValueError(
            f"{what} has more than {limit:,} {unit}, the most that is read. Split it "
            "by features, or pass a memory-mapped array to a selector."
        )


def read_rows(
    path: Path, *, encoding: str, worksheet: str | None = None, label: str | None = None
) -> Rows:
    """Read a file; of a workbook, `worksheet` or the largest that has `label`."""
    if path.suffix.lower() in _WORKBOOKS:
        return _read_workbook(path, worksheet, label)
    if worksheet is not None:
        raise ValueError(f"{path.name} is no workbook, so `worksheet` does not apply.")
    lines = _read_lines(path, encoding)
    delimiter = _find_delimiter(lines)
    return Rows(_unquote(lines, delimiter, path.name), path.name, delimiter)


def _read_lines(path: Path, encoding: str) -> list[str]:
    check_size(path.name, path.stat().st_size, MAX_TEXT_BYTES, "bytes")
    try:
        with fileinput.hook_compressed(path, "r", encoding=encoding) as file:
            lines = file.readlines(MAX_TEXT_BYTES + 1)
    except UnicodeError:
        raise ValueError(
            f"{path.name} is not text in UTF-8 or the `encoding` given. Excel on "
            "Windows saves CSV as cp1252 and Unicode text as utf-16. A workbook or a "
            "compressed file needs its usual extension."
        ) from None
    except LookupError:
        raise ValueError(f"`encoding` {encoding!r} is not a known one.") from None
    except (EOFError, OSError, zlib.error) as error:
        if getattr(error, "errno", None):
            raise
        raise ValueError(
            f"{path.name} cannot be unpacked ({error}). Copy or download it again."
        ) from None
    check_size(path.name, sum(map(len, lines)), MAX_TEXT_BYTES, "bytes")
    return [line.rstrip("\n") for line in lines]


def _find_delimiter(lines: list[str]) -> str:
    """Choose the character that most rows have equally often."""
    sample = lines[:20] + lines[20 :: len(lines) // 40 + 1]
    sample = [_QUOTED.sub("", line) for line in sample if line.strip()]

    def agreement(delimiter: str) -> int:
        counts = Counter(line.count(delimiter) for line in sample)
        return max((rows for count, rows in counts.items() if count), default=0)

    # Commas come last among equals: they are decimal marks as well.
    best = max("\t;,|", key=agreement)
    spaces = 2 * agreement(best) < min(len(sample), agreement(" "))
    return " " if spaces else best


def _unquote(lines: list[str], delimiter: str, source: str) -> list[str]:
    """Put `SEPARATOR` between cells, with the csv module only as far as quotes go."""
    if delimiter == " ":
        lines, end = [line.strip() for line in lines], len(lines)
    else:
        end = next((i for i in range(len(lines), 0, -1) if '"' in lines[i - 1]), 0)
    # The extra row comes out alone unless a quote is still open.
    quoted = (line + "\n" for line in [*lines[:end], "end"])
    rows: list[str] = []
    previous_limit = csv.field_size_limit(2**31 - 1)  # MaxQuant's lists of IDs
    try:
        for cells in csv.reader(quoted, delimiter=delimiter, skipinitialspace=True):
            rows.append(SEPARATOR.join(cells).replace("\n", " "))
    finally:
        csv.field_size_limit(previous_limit)
    if rows.pop() != "end":
        raise ValueError(
            f"Row {len(rows) + 1} of {source} opens a quotation mark that is never "
            "closed. Remove it, or export the file again if it is cut short."
        )
    return rows + [line.replace(delimiter, SEPARATOR) for line in lines[end:]]


def _read_workbook(path: Path, worksheet: str | None, label: str | None) -> Rows:
    check_size(path.name, path.stat().st_size, MAX_WORKBOOK_BYTES, "bytes")
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = book.sheet_names
        chosen = range(len(names)) if worksheet is None else positions(worksheet, names)
        sheets = [book.get_sheet_by_name(names[i]) for i in chosen]
    except CalamineError as error:
        raise ValueError(
            f"{path.name} cannot be read as a workbook ({error}). If it is text, "
            "rename it to end in .csv."
        ) from None
    if not sheets:
        raise ValueError(
            f"{path.name} has no `worksheet` {worksheet!r}; it has {listed(names)}."
        )

    def merit(sheet: Any) -> tuple[bool, int]:
        head = sheet.to_python(nrows=HEAD) if label and len(sheets) > 1 else []
        texts = {fold(cell) for row in head for cell in row if isinstance(cell, str)}
        return fold(label) in texts, sheet.height * sheet.width

    sheet = max(sheets, key=merit)
    cells = sheet.to_python(skip_empty_area=False) if sheet.height else []
    lines = [
        SEPARATOR.join(map(_spell, row)).replace("\n", " ").replace("\r", "")
        for row in cells
    ]
    typed = any(type(cell) is float and cell % 1 for row in cells for cell in row)
    source = f"worksheet {sheet.name!r} of {path.name}" if names[1:] else path.name
    return Rows(lines, source, "" if typed else "\t")


def _spell(cell: object) -> str:
    return repr(cell).removesuffix(".0") if type(cell) is float else str(cell)
