"""Cells that say a value is missing, below detection or above the range."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..preprocessing._detection import detection_floor
from ._log import Log
from ._names import counted, fold, listed
from ._numbers import EMPTY, Cells, is_number, to_number
from ._options import Draft, Options

_READING = re.compile(
    r"[<>\u2264\u2265] ?([\d.,e+-]+|[a-z.]{0,5})|#.*|-?inf(inity)?|oor.*"
    r"|(below|above) .*|b?[lu]?lo[dq]|bdl|b[lq][lq]|n\.?[dq]\.?|not (detect|quant).*"
    r"|undet.*|filtered|-+|\d+[.,]\d+ ?\*+|\d+[.,]\d+ ?[pnμumf](g|m|mol)(/.{1,3})?"
)


def matches(word: str, markers: Sequence[str]) -> bool:
    """Tell whether `word` is one of `markers`, in which a final * is any ending."""
    key = fold(word)
    return any(
        key.startswith(marker[:-1]) if marker[1:].endswith("*") else key == marker
        for marker in map(fold, markers)
    )


def is_reading(word: str, options: Options) -> bool:
    """Tell whether `word` is what an instrument or analyst writes for a measurement."""
    declared = options.missing + options.below_detection + options.above_range
    return (
        bool(_READING.fullmatch(fold(word)))
        or matches(word, declared)
        or is_number(word)
    )


def _marked(cells: Cells, markers: Sequence[str]) -> NDArray[np.bool_]:
    mask = np.zeros(cells.values.shape, bool)
    if markers:
        used = np.unique(cells.codes[cells.codes > 0])
        mask |= np.isin(
            cells.codes, [k for k in used if matches(cells.words[k], markers)]
        )
    for marker in markers:
        if fold(marker) in EMPTY:
            mask |= np.isnan(cells.values) & (cells.codes == 0)
        else:
            mask |= cells.values == to_number(marker.replace(",", "."), ".")
    return mask


def resolve_markers(
    draft: Draft, options: Options, log: Log
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return the matrix of numbers, and the mask of those below detection."""
    cells = draft.cells
    below = _marked(cells, options.below_detection)
    above = _marked(cells, options.above_range)
    missing = _marked(cells, options.missing + ("0",) * draft.zero_is_missing)
    declared = below | above | missing
    if (stray := (cells.codes > 0) & ~declared).any():
        raise _stray_text(draft, stray)
    values = np.where(declared, np.nan, cells.values)
    if above.any():
        values = np.where(above, -detection_floor(-values), values)
        log.note(f"Above the range, and ranked highest: {_share(above)}.")
    if below.any():
        values = np.where(below, detection_floor(values), values)
        log.note(f"Below detection, and ranked lowest: {_share(below)}.")
    if (absent := np.isnan(values)).any():
        zeros = draft.zero_is_missing and not matches("0", options.below_detection)
        hint = " A 0 is missing, unless `below_detection` is 0." if zeros else ""
        log.note(f"Missing, and left out feature by feature: {_share(absent)}.{hint}")
    return values, below


def _share(mask: NDArray[np.bool_]) -> str:
    count = int(np.count_nonzero(mask))
    return f"{counted(count, 'value')} ({100 * count / mask.size:.2g}%)"


def _stray_text(draft: Draft, stray: NDArray[np.bool_]) -> ValueError:
    row, column = np.unravel_index(stray.argmax(), stray.shape)
    codes, words = draft.cells.codes, draft.cells.words
    word = words[codes[row, column]]
    cell = (
        f"Feature {draft.features[column]!r} has {word[:60]!r} for sample "
        f"{draft.annotations.index[row]!r}"
    )
    if is_number(word):
        return ValueError(
            f"{cell}, which is not written like the file's other numbers. Correct it, "
            "or set `decimal` to '.' or ','."
        )
    kinds = [words[k] for k in np.unique(codes[stray])]
    others = f" ({stray.sum():,} cells have {listed(kinds)})" if stray.sum() > 1 else ""
    marker = word[0] + "*" if word[0] in "<>" and kinds[1:] else word[:60]
    option = (
        "above_range" if ">" in word or word[:3].lower() == "inf" else "below_detection"
    )
    return ValueError(
        f"{cell}, which is no number{others}. Say what it means with `{option}` "
        f"{marker!r} or `missing` {marker!r}, or leave the feature out with `drop`."
    )
