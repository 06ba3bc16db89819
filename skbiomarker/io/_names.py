"""Comparing and listing names as people type them."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence

_WHOLE_NUMBER = re.compile(r"(-?)0*(\d+)(?:[.,]0*)?")


def fold(text: object) -> str:
    """Return what is left of `text` apart from case, spacing and Unicode form."""
    folded = " ".join(unicodedata.normalize("NFKC", str(text)).casefold().split())
    whole = _WHOLE_NUMBER.fullmatch(folded)  # a spreadsheet turns 007 and 7.0 into 7
    return whole[1] + whole[2] if whole else folded


def listed(names: Iterable[object], limit: int = 6) -> str:
    """Quote the first few names for a message."""
    quoted = [repr(str(name)[:60]) for name in names]
    more = f" and {len(quoted) - limit:,} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + more


def counted(count: int, noun: str) -> str:
    """Return "1 sample" or "2 samples"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def positions(name: str, names: Sequence[str]) -> list[int]:
    """Find `name` as it is spelled or, failing that, in another case or spacing."""
    if name in names:
        return [j for j, other in enumerate(names) if other == name]
    key = fold(name)
    return [j for j, other in enumerate(names) if fold(other) == key]


def find_column(name: str, names: Sequence[str], option: str) -> int:
    """Return the position of the one column that `option` names."""
    found = positions(name, names)
    if len(found) > 1:
        raise ValueError(
            f"{len(found)} columns are named {name!r}, so `{option}` is ambiguous. "
            "Rename all but one."
        )
    if not found:
        raise no_such_column(name, names, option)
    return found[0]


def no_such_column(name: str, names: Sequence[str], option: str) -> ValueError:
    """Return the error for a column that is not there, with the likely ones."""
    close = difflib.get_close_matches(name, names[:5000], 1, 0.7)
    hint = f"Did you mean {close[0]!r}? " if close else ""
    choices = f"The columns are {listed(names, 12)}." if len(names) else ""
    return ValueError(
        f"There is no column {name!r} for `{option}`. {hint}{choices}".strip()
    )


def as_texts(values: object) -> tuple[str, ...]:
    """Return one name, several or None as a tuple of text."""
    if values is None:
        return ()
    if isinstance(values, Iterable) and not isinstance(values, str):
        return tuple(map(str, values))
    return (str(values),)
