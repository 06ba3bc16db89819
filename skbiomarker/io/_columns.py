"""Telling the measurements from the columns that describe the samples."""

from collections import Counter
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from ._markers import is_reading
from ._numbers import Cells
from ._options import Options
from ._vocabulary import describes_samples

_SERIAL_DATES = 33_000, 51_000  # 1990 to 2039, as a spreadsheet counts days


def is_counter(values: NDArray[np.float64]) -> bool:
    """Tell whether `values` number the rows from 0 or 1, in any order."""
    ordered = np.sort(values[~np.isnan(values)])
    return len(ordered) > 3 and ordered[0] in (0, 1) and all(np.diff(ordered) == 1)


def find_text_columns(cells: Cells, options: Options) -> NDArray[np.bool_]:
    """Mark the columns of text. A stray word among numbers does not make one."""
    n_numbers = np.count_nonzero(~np.isnan(cells.values), axis=0)
    n_words = np.count_nonzero(cells.codes, axis=0)
    is_text = n_words > n_numbers
    for j in np.flatnonzero(is_text):
        words = [cells.words[k] for k in np.unique(cells.codes[:, j]) if k]
        if n_numbers[j]:
            is_text[j] = len(words) > 3 and (cells.values[:, j] % 1 > 0).sum() < 2
        elif {word[0] for word in words} == {"<", ">"}:
            continue  # "<50" and ">50" with no number among them are categories
        is_text[j] &= not all(is_reading(word, options) for word in words)
    return is_text


def find_clinical_columns(
    names: list[str],
    cells: Cells,
    described: NDArray[np.bool_],
    keep: Collection[int],
) -> NDArray[np.bool_]:
    """Mark the columns of numbers that are no measurements.

    `described` marks the columns known not to be features, and `keep` lists those
    known to be. Losing a marker is worse than screening a clinical variable, so the
    values count against a column only at either end of the table.
    """
    is_feature = ~described
    for j in np.flatnonzero(is_feature):
        if j not in keep and describes_samples(names[j]):
            # In capitals and between two features, it is a gene's symbol.
            inside = 0 < j < len(names) - 1 and is_feature[j - 1] and is_feature[j + 1]
            symbol = names[j].isupper() and names[j].isalnum() and len(names) > 100
            is_feature[j] = inside and symbol
    features = np.flatnonzero(is_feature)
    if len(features) < 2:
        return ~is_feature & ~described
    sample = cells.values[:, features[:: len(features) // 500 + 1]]
    fractional = (sample % 1 > 0).any(axis=0).mean() >= 0.8  # so these are no counts
    stems = Counter(_stem(names[j]) for j in features)

    def is_safe(j: int) -> bool:  # g30 is a feature if g29 is
        return j in keep or (names[j][-1:].isdigit() and stems[_stem(names[j])] > 1)

    if is_feature[0] and not is_safe(0):
        is_feature[0] = not _holds_ids(cells, is_feature, fractional)
    for side in (features, features[::-1]):
        for j in side[is_feature[side]]:
            is_code = not names[j] or (fractional and _holds_codes(cells.values[:, j]))
            if is_safe(j) or not is_code:
                break
            is_feature[j] = False
    return ~is_feature & ~described


def _stem(name: str) -> str:
    return name.rstrip("0123456789")


def _holds_ids(cells: Cells, is_feature: NDArray[np.bool_], fractional: bool) -> bool:
    """Tell whether the first column's numbers name the samples."""
    column = cells.values[:, 0]
    if (column % 1 > 0).any() or len(np.unique(column)) < len(column):
        return False
    words = cells.codes[:, ~is_feature].T
    has_other_ids = any(len(set(codes)) > len(column) / 2 for codes in words)
    return not is_feature[1] or (fractional and not has_other_ids)


def _holds_codes(column: NDArray[np.float64]) -> bool:
    """Tell whether a column holds row numbers, dates or a few small whole numbers."""
    observed = column[~np.isnan(column)]
    levels = np.unique(observed)
    if len(levels) < 2 or (levels % 1).any():
        return False
    few = (
        len(levels) <= min(5, len(observed) // 3) and -1 <= levels[0] < levels[-1] < 10
    )
    dates = _SERIAL_DATES[0] < levels[0] and levels[-1] < _SERIAL_DATES[1]
    return few or (len(observed) > 7 and (dates or is_counter(column)))
