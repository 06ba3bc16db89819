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

_MAX_CLINICAL_RUN = 30


def is_counter(values: NDArray[np.float64]) -> bool:
    """Tell whether `values` number the rows from 0 or 1, in any order."""
    ordered = np.sort(values[~np.isnan(values)])
    return len(ordered) > 3 and ordered[0] in (0, 1) and all(np.diff(ordered) == 1)


def find_text_columns(cells: Cells, options: Options) -> NDArray[np.bool_]:
    """Mark the columns of text. A stray word among numbers does not make one."""
    n_numbers = np.count_nonzero(~np.isnan(cells.values), axis=0)
    n_words = np.count_nonzero(cells.codes, axis=0)
    is_text = n_words > n_numbers
    readings: dict[int, bool] = {0: True}

    def reads(code: int) -> bool:
        if code not in readings:
            readings[code] = is_reading(cells.words[code], options)
        return readings[code]

    for j in np.flatnonzero(is_text):
        words = [cells.words[k] for k in np.unique(cells.codes[:, j])[:3] if k]
        # "<50" and ">50" with no number among them are categories.
        bands = not n_numbers[j] and {"<", ">"} <= {word[0] for word in words}
        fractions = (cells.values[:, j] % 1 > 0).sum() > 1
        is_text[j] = bands or not (fractions or all(map(reads, cells.codes[:, j])))
    return is_text


def find_clinical_columns(
    names: list[str],
    values: NDArray[np.float64],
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
    features = np.flatnonzero(is_feature)
    typical = features[:: len(features) // 500 + 1]
    shapes = Counter(_shape(names[j]) for j in typical)
    graded = sum(not _is_coded(values[:, j]) for j in typical)
    fractional = int((values[:, typical] % 1 > 0).any(axis=0).sum())

    def is_odd(j: int, enclosed: bool) -> bool:
        column = values[:, j]
        if not names[j] or (is_counter(column) and len(column) > 7):
            return True
        if _is_coded(column) and 2 * graded > len(typical):
            return 2 * fractional > len(typical) or graded > 0.9 * len(typical)
        if len(features) < 20 or shapes[_shape(names[j])] > 1 + 0.05 * len(typical):
            return False
        whole = not (column % 1 > 0).any() and 0 < np.fmax.reduce(column) < 1000
        return enclosed or (whole and fractional > 0.9 * len(typical))

    for side in (np.arange(len(names)), np.arange(len(names))[::-1]):
        # A few columns with a sample column further in belong with the sample columns.
        depth = np.cumsum(is_feature[side])
        shallow = depth <= min(_MAX_CLINICAL_RUN, len(features) // 5)
        inner = int(np.flatnonzero(shallow & ~is_feature[side]).max(initial=-1))
        for step, j in enumerate(side):
            if is_feature[j] and j not in keep and is_odd(j, step < inner):
                is_feature[j] = False
            elif is_feature[j] and step > inner:
                break
    return ~is_feature & ~described


def _shape(name: str) -> str:
    """Reduce a name to its style: IL6 and CD14 become A9, and Glucose becomes Aa."""
    return re.sub(r"\d+", "9", re.sub("[A-Z]+", "A", re.sub("[a-z]+", "a", name)))


def _is_coded(column: NDArray[np.float64]) -> bool:
    """Tell whether a column holds a few small whole numbers, each several times."""
    observed = column[~np.isnan(column)]
    levels = np.unique(observed)
    few = 2 <= len(levels) <= min(5, len(observed) // 3)
    return few and bool(np.isin(levels, range(-1, 10)).all())
