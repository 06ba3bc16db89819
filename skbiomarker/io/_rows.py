"""Rows of cells, whatever kind of file they came from."""

from dataclasses import dataclass

# A row is one string with this between its cells: a list of strings would take ten
# times the memory, and such rows are parsed at the speed of C. To str.strip it is
# white space, so a row of empty cells is blank.
SEPARATOR = "\x1f"
HEAD = 100  # rows in which the header is looked for

MAX_TEXT_BYTES = 2**31
MAX_WORKBOOK_BYTES = 2**28
MAX_CELLS = 250_000_000


@dataclass(frozen=True)
class Rows:
    """The rows of a file, without their quotes.

    `delimiter` is what the file had between cells, or "" for a workbook whose
    numbers are stored as numbers. `unread` lists a workbook's other worksheets that
    have cells, and `is_one_of_several` says whether any has the label too.
    """

    lines: list[str]
    source: str
    delimiter: str
    worksheet: str | None = None
    unread: tuple[str, ...] = ()
    is_one_of_several: bool = False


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
