"""The table among a file's rows: its header, without titles, totals and footnotes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._log import Log
from ._names import fold, positions
from ._rows import HEAD, MAX_CELLS, SEPARATOR, Rows, check_size, split

_NUMBER = re.compile(r"[-+]?[\d.,]*\d(e[-+]?\d+)?", re.IGNORECASE)
_VALUE = re.compile(r"[<>\u2212+-]? ?[.,]?\d")
_NO_VALUE = ("NA", "NaN", "nan")
_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|mean|average|avg|median|sd|std|stdev|summe|gesamt):?"
)


@dataclass(frozen=True)
class Table:
    """A header and rows of the same width; `row_numbers` count from 1, for messages."""

    header: list[str]
    lines: list[str]
    row_numbers: list[int]
    source: str
    delimiter: str

    def text(self, columns: Sequence[int], rows: slice = slice(None)) -> NDArray[Any]:
        """Return some columns as strings, with any spaces around them."""
        lines = self.lines[rows]
        if not len(columns):
            return np.empty((len(lines), 0), dtype=object)
        # NumPy would split all of a row to reach its first few cells.
        if (end := max(columns) + 1) <= len(self.header) / 8:
            cells = [
                cell for line in lines for cell in line.split(SEPARATOR, end)[:end]
            ]
            return np.array(cells, dtype=object).reshape(-1, end)[:, columns]
        return np.loadtxt(
            lines, object, delimiter=SEPARATOR, comments=None, usecols=columns, ndmin=2
        )


def find_table(
    rows: Rows, log: Log, label: str | None, *, is_numeric: bool = False
) -> Table:
    """Cut the table out of `rows`.

    `label` is a name that its header may have. If the table `is_numeric`, as a sample
    sheet need not be, a few words after an empty row at its end are a legend.
    """
    numbered = [(i, line) for i, line in enumerate(rows.lines, 1) if line.strip()]
    if not numbered:
        raise ValueError(f"{rows.source} is empty.")
    start = _find_header([line for _, line in numbered[:HEAD]], label)
    outside = []
    if label and (joined := _join_header_rows(numbered, start, label)):
        start, line = joined
        outside.append(numbered.pop(start + 1))
        numbered[start] = numbered[start][0], line
    header_line, body = numbered[start][1], numbered[start + 1 :]
    header = split(header_line)
    if len(header) < 2 and not (body and _width(body[0][1]) == 2):
        raise ValueError(
            f"{rows.source} has one column, {header[0][:60]!r}. Separate the columns "
            "by commas, semicolons or tabs."
        )
    for row in numbered[:start]:
        if label and fold(split(row[1])[0]) == fold(label) and _width(row[1]) > 2:
            body.insert(0, row)  # the groups, written above the samples' names
        else:
            outside.append(row)
    if is_numeric:
        outside += [body.pop() for _ in range(_count_legend_rows(body, len(header)))]
    while body and _is_footer(body[-1][1], len(header)):
        outside.append(body.pop())
    outside += [row for row in body if row[1] == header_line]
    body = [row for row in body if row[1] != header_line]
    log.drop(
        "row",
        [" ".join(line.replace(SEPARATOR, " ").split()) for _, line in sorted(outside)],
        f"of {rows.source} as a title, units, total or footnote",
    )
    if not body:
        raise ValueError(f"{rows.source} has a header but no rows of data.")
    numbers, lines = [i for i, _ in body], [line for _, line in body]
    header = _fit_header(header, lines)
    lines = _pad(lines, len(header))
    table = Table(header, lines, numbers, rows.source, rows.delimiter)
    check_widths(table)
    return table


def _width(line: str) -> int:
    return line.count(SEPARATOR) + 1


def _find_header(lines: list[str], label: str | None) -> int:
    """Return the row that has `label`, or else the first that spans the table."""
    spans = sorted(_width(line.strip()) for line in lines)
    span = max(spans[len(spans) * 3 // 4], 2)
    if span == 2 and label and fold(lines[0]) == fold(label):
        return 0  # R's row names and one column
    partial: list[int] = []
    full: list[int] = []
    for i, line in enumerate(lines):
        cells = split(line)
        names = [cell for cell in cells[1:] if cell]  # the corner may be empty
        # Titles are short, and the group names above a header repeat.
        if 2 * len(names) < span - 1 or 2 * len(set(names)) < len(names):
            continue
        numeric = np.mean([_is_numeric(name) for name in names[-20:]])
        if numeric > 0.5 and full:
            break
        if label and (found := positions(label, cells)):
            if found[0] or len(set(names)) > min(len(names) - 1, 0.8 * len(names)):
                return i
            continue  # a row of groups, in a table with samples in columns
        if numeric > 0.25 and partial:
            break
        partial.append(i)
        if len(names) >= span - 1 - span // 10:
            full.append(i)
    return (full or partial or [0])[0]


def _join_header_rows(
    numbered: list[tuple[int, str]], start: int, label: str
) -> tuple[int, str] | None:
    """Join the features' names to a row below them that has `label` and their units.

    Return the place of the upper row, which is `start` or the one above, and the line.
    """
    for top in range(max(start - 1, 0), min(start + 1, len(numbered) - 2)):
        upper, lower, *body = (line for _, line in numbered[top : top + HEAD])
        if _width(upper) != _width(lower):
            continue
        pairs = list(zip(split(upper), split(lower), strict=True))
        found = positions(label, [below for _, below in pairs])
        if not found or pairs[found[0]][0]:
            continue
        names = {above for above, _ in pairs if above}
        units = {below for above, below in pairs if above}
        # With samples in columns, the names of features stand under the label.
        j = found[0]
        groups = {line.split(SEPARATOR, j + 1)[j] for line in body if _width(line) > j}
        if len(names) > len(units) and 2 * len(groups) <= len(body):
            return top, SEPARATOR.join(above or below for above, below in pairs)
    return None


def _count_legend_rows(body: list[tuple[int, str]], width: int) -> int:
    """Count the last rows that have a few words and no value, up to an empty row."""
    count = 0
    for i in range(len(body) - 1, 0, -1):
        words = [cell for cell in split(body[i][1])[1:] if cell]
        if 2 * len(words) >= width - 1 or any(map(_VALUE.match, words)):
            break
        if body[i][0] > body[i - 1][0] + 1:
            count = len(body) - i
    return count


def _is_numeric(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def _is_footer(line: str, width: int) -> bool:
    cells = [cell for cell in split(line) if cell]
    if _SUMMARY.fullmatch(fold(cells[0])):  # with a group, SD is someone's initials
        return not any(cell.isalpha() and cell not in _NO_VALUE for cell in cells[1:])
    if _width(line) < width:
        return len(cells) == 1 or (
            len(cells) < width / 2
            and " " in cells[0]
            and not any(map(_is_numeric, cells))
        )
    return len(cells) == 1 and cells[0].count(" ") > 2


def _fit_header(header: list[str], lines: list[str]) -> list[str]:
    usual = Counter(map(_width, lines[:HEAD])).most_common(1)[0][0]
    ends = (line.rpartition(SEPARATOR)[2].strip() for line in lines)
    if usual == len(header) + 1 and header[0] and any(ends):
        return ["", *header]  # R writes no name above the row names
    return header if any(header[usual:]) else header[:usual]


def _pad(lines: list[str], width: int) -> list[str]:
    """Restore the empty cells at the ends of rows, if the file leaves them all out."""
    lacking = [max(width - _width(line), 0) for line in lines]
    if np.count_nonzero(lacking) < 2 or any(line.endswith(SEPARATOR) for line in lines):
        return lines
    return [line + SEPARATOR * n for line, n in zip(lines, lacking, strict=True)]


def check_widths(table: Table) -> None:
    """Refuse a table that is too large, or a row whose cells may have shifted."""
    expected = len(table.header)
    check_size(table.source, len(table.lines) * expected, MAX_CELLS, "cells")
    for line, number in zip(table.lines, table.row_numbers, strict=True):
        width = _width(line)
        if width < expected:
            cause = "Is the file cut short? An empty cell needs its separator too."
        elif width > expected and _width(line.rstrip()) > expected:
            cause = "Does a name or a number hold the separator, without quotes?"
        else:
            continue
        raise ValueError(
            f"Row {number} of {table.source} has {width} cells, but the header has "
            f"{expected}. {cause}"
        )
