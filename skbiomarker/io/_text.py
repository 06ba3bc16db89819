"""From a text file to rows of cells."""

import bz2
import csv
import gzip
import re
import zlib
from collections import Counter
from pathlib import Path
from typing import Any

from ftfy import guess_bytes

from ._log import Log
from ._rows import MAX_TEXT_BYTES, SEPARATOR, Rows, check_size

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
_QUOTED = re.compile(r'"[^"]*"')


def read_text(path: Path, encoding: str | None, log: Log) -> Rows:
    """Read delimited text, which may be compressed."""
    lines = _read_lines(path, encoding, log)
    delimiter = _find_delimiter(lines)
    return Rows(_unquote(lines, delimiter, path.name), path.name, delimiter)


def _read_bytes(path: Path) -> bytes:
    check_size(path.name, path.stat().st_size, MAX_TEXT_BYTES, "bytes")
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            data = b"".join(file.readlines(MAX_TEXT_BYTES + 1))
    except (EOFError, OSError, zlib.error) as error:
        if getattr(error, "errno", None):
            raise
        raise ValueError(
            f"{path.name} cannot be unpacked ({error}). Copy or download it again."
        ) from None
    check_size(path.name, len(data), MAX_TEXT_BYTES, "bytes")
    return data


def _read_lines(path: Path, encoding: str | None, log: Log) -> list[str]:
    data = _read_bytes(path)
    try:
        text, used = (data.decode(encoding), None) if encoding else guess_bytes(data)
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"{path.name} cannot be read with `encoding` {encoding!r}: {error}."
        ) from None
    if "\0" in text:
        raise ValueError(
            f"{path.name} is not a text file. A workbook needs its usual extension, "
            "and any archive but .gz and .bz2 must be unpacked."
        )
    if used and not used.startswith("utf"):
        log.note(
            f"{path.name} is not UTF-8, and was read as Western European text. If "
            "its names look wrong, set `encoding`.",
            alarming=True,
        )
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff").removesuffix("\n").split("\n")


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
