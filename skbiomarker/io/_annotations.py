"""The columns that describe the samples, from text to numbers and categories."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._log import Log
from ._markers import matches
from ._names import fold, listed
from ._numbers import EMPTY, to_number
from ._options import Options
from ._vocabulary import names_categories

_LEVEL = re.compile(r"\d{1,2}")


def text_frame(cells: NDArray[np.object_], names: Sequence[str]) -> pd.DataFrame:
    """Return cells as a frame of text without the spaces around it."""
    return pd.DataFrame(cells, columns=list(names), dtype=object).map(str.strip)


def type_annotations(text: pd.DataFrame, options: Options, log: Log) -> pd.DataFrame:
    """Turn blanks into NaN and numbers into floats, and unify spellings."""
    # A 0 that marks missing measurements is still a level of sex or status.
    missing = [marker for marker in options.missing if not _LEVEL.fullmatch(marker)]
    columns = []
    for name, column in text.items():
        is_label = options.label is not None and fold(name) == fold(options.label)
        empty = {""} if is_label else EMPTY  # NA may stand for "normal adjacent"
        counts = column.value_counts(sort=False).sort_values(
            ascending=False, kind="stable"
        )
        words = [
            w for w in counts.index if not (w.lower() in empty or matches(w, missing))
        ]
        values = (
            None if is_label or names_categories(name) else _as_numbers(words, options)
        )
        columns.append(column.map(values or _unify(name, words, log)))
    typed = pd.concat(columns, axis=1) if columns else text
    return typed.set_axis([name or "unnamed" for name in text.columns], axis=1)


def _as_numbers(words: list[str], options: Options) -> dict[str, float] | None:
    for decimal in options.decimal or ".,":
        numbers = {word: to_number(word, decimal) for word in words}
        if np.isfinite(list(numbers.values())).all():
            return numbers
    return None


def _unify(name: str, words: list[str], log: Log) -> dict[str, str]:
    """Map each word to the first that differs from it only in case or spacing."""
    usual: dict[str, str] = {}
    spelling = {word: usual.setdefault(fold(word), word) for word in words}
    if changed := [word for word in words if spelling[word] != word]:
        log.note(
            f"In {name!r}, read {listed(changed)} as "
            f"{listed(spelling[word] for word in changed)}."
        )
    return spelling
