"""Which samples belong to the first of two stages."""

import math
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._validation import check_number, check_vector

_MIN_PER_CLASS = 2
_LARGEST_MATCHED_SET = 10


def check_stage(stage: Any, is_case: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return the mask of stage 1 from a 1 or a 2 per sample."""
    numbers = check_vector("stage", stage)
    if len(others := np.setdiff1d(numbers, (1, 2))):
        raise ValueError(f"stage must be 1 or 2 for each sample; got {others[0]:g}.")
    return _check_sizes(numbers == 1, is_case, "stage")


def count_for_share(share: float, total: int) -> int:
    """Round to the nearest count, or up if that makes it large enough for a test."""
    exact = round(share * total, 9)
    return max(math.floor(exact + 0.5), min(math.ceil(exact), _MIN_PER_CLASS))


def draw_first_stage(
    rng: np.random.Generator,
    size: float,
    is_case: NDArray[np.bool_],
    strata: NDArray[np.int64],
    covariates: NDArray[np.float64],
) -> NDArray[np.bool_]:
    """Draw a share, or a count per class, balanced over strata and covariates.

    A small stratum is a matched set, of no use once split, so it is drawn whole.
    """
    classes = (is_case, ~is_case)
    totals = np.sum(classes, axis=1)
    if isinstance(size, Integral) and not isinstance(size, bool) and size > 0:
        wanted = np.minimum(size, totals)
    else:
        check_number("first_stage_size, unless a whole count,", size, 0, 1)
        wanted = np.array([count_for_share(size, total) for total in totals])

    counts = np.array([np.bincount(strata, members) for members in classes])
    is_set = (counts.sum(0) <= _LARGEST_MATCHED_SET) | (counts.min(0) == 1)
    is_set &= len(is_set) > 1
    sets = np.flatnonzero(is_set)
    set_means = [np.bincount(strata, row) / counts.sum(0) for row in covariates]
    keys = np.vstack([counts, *set_means])[:, sets]
    n_sets = round(len(sets) * wanted.sum() / totals.sum())
    is_first = np.isin(strata, sets[_draw_evenly(rng, keys, n_sets)])

    for members, count in zip(classes, wanted, strict=True):
        free = np.flatnonzero(members & ~is_set[strata])
        count = np.clip(count - is_first[members].sum(), 0, len(free))
        keys = np.vstack([strata, covariates])[:, free]
        is_first[free[_draw_evenly(rng, keys, count)]] = True
    return _check_sizes(is_first, is_case, f"first_stage_size={size!r}")


def _draw_evenly(
    rng: np.random.Generator, keys: NDArray[Any], count: int
) -> NDArray[np.intp]:
    """Sort the columns of `keys` and draw `count` of them at equal steps.

    The first key leads; of the others, those with few levels come first.
    """
    n_items = keys.shape[1]
    others = sorted(keys[1:], key=lambda key: -len(np.unique(key)))
    order = np.lexsort((rng.random(n_items), *others, keys[0]))
    return order[
        ((np.arange(count) + rng.random()) * n_items / max(count, 1)).astype(int)
    ]


def _check_sizes(
    is_first: NDArray[np.bool_], is_case: NDArray[np.bool_], cause: str
) -> NDArray[np.bool_]:
    for number, rows in enumerate((is_first, ~is_first), 1):
        for name, members in (("cases", is_case), ("controls", ~is_case)):
            if (count := np.count_nonzero(rows & members)) < _MIN_PER_CLASS:
                raise ValueError(
                    f"{cause} leaves stage {number} with {count} of the "
                    f"{members.sum()} {name}; each stage needs at least "
                    f"{_MIN_PER_CLASS} of each class. Change the split, or screen in "
                    "one stage."
                )
    return is_first
