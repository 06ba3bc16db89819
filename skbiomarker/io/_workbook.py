"""From a workbook to the rows of one worksheet."""

from collections import Counter
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from ._names import fold, listed, positions
from ._rows import HEAD, MAX_WORKBOOK_BYTES, SEPARATOR, Rows, check_size

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_workbook(
    path: Path, worksheet: str | None, label: str | None, taken: str | None
) -> Rows:
    """Read `worksheet`, or else the largest that has `label` and is not `taken`."""
    check_size(path.name, path.stat().st_size, MAX_WORKBOOK_BYTES, "bytes")
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = book.sheet_names
        chosen = range(len(names)) if worksheet is None else positions(worksheet, names)
        merged = path.suffix.lower() != ".ods"  # calamine cannot give them of .ods
        sheets = [
            book.get_sheet_by_name(names[i], load_merged_cells=merged) for i in chosen
        ]
    except CalamineError as error:
        raise ValueError(
            f"{path.name} cannot be read as a workbook ({error}). If it is text, "
            "rename it to end in .csv."
        ) from None
    if not sheets:
        raise ValueError(
            f"{path.name} has no `worksheet` {worksheet!r}; it has {listed(names)}."
        )

    labelled = [s.name for s in sheets if label and sheets[1:] and _has(s, label)]
    sheet = max(
        sheets, key=lambda s: (s.name != taken, s.name in labelled, s.height * s.width)
    )
    cells = sheet.to_python(skip_empty_area=False) if sheet.height else []
    if merged:
        _fill_merged(cells, sheet.merged_cell_ranges or [])
    lines = [
        SEPARATOR.join(map(_spell, row)).replace("\n", " ").replace("\r", "")
        for row in cells
    ]
    typed = any(type(cell) is float and cell % 1 for row in cells for cell in row)
    source = f"worksheet {sheet.name!r} of {path.name}" if names[1:] else path.name
    unread = [s.name for s in sheets if s.height and s.name not in (sheet.name, taken)]
    delimiter = "" if typed else "\t"
    return Rows(lines, source, delimiter, sheet.name, tuple(unread), len(labelled) > 1)


def _has(sheet: Any, label: str) -> bool:
    head = sheet.to_python(nrows=HEAD) if sheet.height else []
    return fold(label) in {fold(c) for row in head for c in row if isinstance(c, str)}


def _fill_merged(cells: list[list[Any]], ranges: list[Any]) -> None:
    """Repeat a group's name beside each of the samples that its cell spans."""
    in_row = Counter(top for (top, _), _ in ranges)
    for (top, left), (bottom, right) in ranges:
        if left < right and in_row[top] == 1:
            continue  # a title or a footnote
        for row in cells[top : bottom + 1]:
            for j in range(left, min(right + 1, len(row))):
                row[j] = cells[top][left]


def _spell(cell: object) -> str:
    return repr(cell).removesuffix(".0") if type(cell) is float else str(cell)
