"""Telling the measurements from the columns that describe the samples."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from ._markers import is_reading
from ._numbers import Cells
from ._options import Options
from ._vocabulary import describes_samples

_MAX_RUN = 30  # clinical columns of numbers, at one end of a table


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
    known to be. Apart from a telling name, the signs count only at either end of the
    table, where such columns are put.
    """
    is_feature = ~described
    for j in np.flatnonzero(is_feature):
        if j not in keep and describes_samples(names[j]):
            # In capitals and between two features, it is a gene's symbol.
            inside = 0 < j < len(names) - 1 and is_feature[j - 1] and is_feature[j + 1]
            symbol = names[j].isupper() and names[j].isalnum() and len(names) > 100
            is_feature[j] = inside and symbol
    typical = _Typical(names, cells.values, np.flatnonzero(is_feature))
    if is_feature[0] and 0 not in keep and typical.count > 1:
        is_feature[0] = not _holds_ids(names[0], cells, is_feature, typical)
    for side in (np.arange(len(names)), np.arange(len(names))[::-1]):
        # A few columns with a sample column further in may belong with that one.
        shallow = np.cumsum(is_feature[side]) <= min(_MAX_RUN, typical.count // 5)
        inner = int(np.flatnonzero(shallow & ~is_feature[side]).max(initial=-1))
        for step, j in enumerate(side):
            if is_feature[j] and j not in keep:
                is_feature[j] = typical.fits(names[j], cells.values[:, j], step < inner)
            if is_feature[j] and step > inner:
                break
    return ~is_feature & ~described


class _Typical:
    """What the names and values of most features look like."""

    def __init__(
        self, names: list[str], values: NDArray[np.float64], features: NDArray[np.intp]
    ) -> None:
        sample = features[:: len(features) // 500 + 1]
        self.count = len(features)
        most = max(min(0.9 * len(sample), len(sample) - 1), 1)
        self.fractional = sum(not _is_whole(values[:, j]) for j in sample) >= most
        self.graded = sum(not _is_coded(values[:, j]) for j in sample) > len(sample) / 2
        shapes = Counter(_shape(names[j]) for j in sample)
        self.shapes = {s for s, n in shapes.items() if n > 1 + len(sample) / 20}

    def fits(self, name: str, column: NDArray[np.float64], enclosed: bool) -> bool:
        """Tell whether a column at the edge, or `enclosed` near it, is a feature."""
        if not name or self.count < 2:
            return bool(name)
        if _shape(name) in self.shapes:
            return not (self.fractional and _is_coded(column))
        if (self.graded and _is_coded(column)) or (
            is_counter(column) and len(column) > 7
        ):
            return False
        # Large values may be whole only because they were rounded to a few digits.
        is_score = (
            self.fractional and _is_whole(column) and 0 < np.fmax.reduce(column) < 1000
        )
        return self.count < 20 or not (enclosed or is_score)


def _holds_ids(
    name: str, cells: Cells, is_feature: NDArray[np.bool_], typical: _Typical
) -> bool:
    """Tell whether the first column's numbers name the samples."""
    column = cells.values[:, 0]
    if not _is_whole(column) or len(np.unique(column)) < len(column):
        return False
    if not is_feature[1]:
        return True
    words = cells.codes[:, ~is_feature].T
    has_other_ids = any(len(set(codes)) > len(column) / 2 for codes in words)
    return (
        typical.fractional and _shape(name) not in typical.shapes and not has_other_ids
    )


def _is_whole(column: NDArray[np.float64]) -> bool:
    return not (column % 1 > 0).any()


def _shape(name: str) -> str:
    """Reduce a name to its style: IL6 and CD14 become A9, and Glucose becomes Aa."""
    return re.sub(r"\d+", "9", re.sub("[A-Z]+", "A", re.sub("[a-z]+", "a", name)))


def _is_coded(column: NDArray[np.float64]) -> bool:
    """Tell whether a column holds a few small whole numbers, each several times."""
    observed = column[~np.isnan(column)]
    levels = np.unique(observed)
    few = 2 <= len(levels) <= min(5, len(observed) // 3)
    return few and bool(np.isin(levels, range(-1, 10)).all())
