"""Each feature's samples from the most to the least extreme, in blocks of ties."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel
from ._study import Block

# Up to this many samples every p-value is exact, whatever the ties.
EXACT_UP_TO = 30


class Ties(NamedTuple):
    """All that a permutation distribution depends on; one row per feature.

    ``ends[j, b]`` samples lie in the first b blocks of equal values, for b up to
    ``n_blocks[j]``. Any samples after those count as untied.
    """

    ends: NDArray[np.int32]
    n_blocks: NDArray[np.int64]
    n_cases: NDArray[np.int64]
    n_controls: NDArray[np.int64]


class Ranking(NamedTuple):
    """`Ties`, and the labels: ``cases[j, b]`` cases lie in the first b blocks."""

    ties: Ties
    cases: NDArray[np.int32]
    is_tied: NDArray[np.bool_]


def untied(n_cases: NDArray[np.int64], n_controls: NDArray[np.int64]) -> Ties:
    """Describe features that have no ties."""
    size = len(n_cases)
    return Ties(
        np.zeros((size, 1), np.int32), np.zeros(size, np.int64), n_cases, n_controls
    )


def rank_block(
    block: Block, counts: NDArray[np.int64], sign: int, top: float = 1.0
) -> Ranking:
    """Rank a sorted block: from the highest value, or the lowest if `sign` is -1.

    A statistic that ends after a share `top` of the controls needs only the start of
    the ranking: twice what the observed labels take to get there, and a margin.
    Relabellings that go further are too rare to move its p-value.
    """
    size, width = block.values.shape
    ends, cases = np.empty((2, size, width + 1), np.int32)
    ties = Ties(ends, np.empty(size, np.int64), counts[0], counts[1])
    is_tied = np.empty(size, np.bool_)
    _merge(
        block.values, block.split, block.extra_zeros, sign, top, *ties, cases, is_tied
    )
    return Ranking(ties, cases, is_tied)


@kernel
def _merge(
    values: NDArray[np.float64],
    split: int,
    extra_zeros: NDArray[np.int64],
    sign: int,
    top: float,
    ends: NDArray[np.int32],
    n_blocks: NDArray[np.int64],
    n_cases: NDArray[np.int64],
    n_controls: NDArray[np.int64],
    cases: NDArray[np.int32],
    is_tied: NDArray[np.bool_],
) -> None:
    for j in range(len(values)):
        case_zeros, control_zeros = extra_zeros[j, 0], extra_zeros[j, 1]
        cases_left, controls_left = (
            n_cases[j] - case_zeros,
            n_controls[j] - control_zeros,
        )
        case_at = cases_left - 1 if sign > 0 else 0
        control_at = split + (controls_left - 1 if sign > 0 else 0)
        n = limit = n_cases[j] + n_controls[j]
        enough_controls = int(top * n_controls[j]) + 1 if n > EXACT_UP_TO else n
        ends[j, 0] = cases[j, 0] = b = passed = cases_passed = 0
        previous = np.nan
        # The labels are as good as random, so the loop must not branch on them.
        while cases_left and controls_left:
            case, control = (
                values[j, np.uint64(case_at)],
                values[j, np.uint64(control_at)],
            )
            is_case = np.int64((case > control) == (sign > 0))
            value = max(case, control) if sign > 0 else min(case, control)
            if passed >= limit and value != previous:
                break
            b += value != previous
            previous = value
            case_at -= sign * is_case
            control_at -= sign - sign * is_case
            cases_left -= is_case
            controls_left -= 1 - is_case
            passed += 1
            cases_passed += is_case
            if (case_zeros or control_zeros) and value == 0:
                passed += case_zeros if is_case else control_zeros
                cases_passed += case_zeros * is_case
            ends[j, np.uint64(b)], cases[j, np.uint64(b)] = passed, cases_passed
            if passed - cases_passed >= enough_controls:
                limit, enough_controls = 2 * passed + 6 * n // n_controls[j], n
        is_case = np.int64(cases_left > 0)
        at, zeros = (case_at, case_zeros) if is_case else (control_at, control_zeros)
        for _ in range(
            0 if cases_left and controls_left else cases_left + controls_left
        ):
            value = values[j, at]
            b += value != previous
            previous = value
            at -= sign
            step = 1 + zeros * (value == 0)
            passed += step
            cases_passed += step * is_case
            ends[j, b], cases[j, b] = passed, cases_passed
        n_blocks[j] = b
        is_tied[j] = b < passed


@kernel
def block_end(ends: NDArray[np.int32], n_blocks: int, block: int) -> int:
    """Count the samples in the first `block` blocks of one row of `Ties`."""
    return ends[min(block, n_blocks)] + max(0, block - n_blocks)


@kernel
def pattern_keys(
    ends: NDArray, n_blocks: NDArray, n_cases: NDArray, n_controls: NDArray
) -> NDArray[np.uint64]:
    """Hash each row of `Ties`; features with one key have one null distribution."""
    keys = np.empty(len(ends), np.uint64)
    for j in range(len(ends)):
        key = np.uint64(n_cases[j] << 32 | n_controls[j])
        for b in range(1, n_blocks[j] + 1):
            if ends[j, b] - ends[j, b - 1] > 1:
                key *= np.uint64(0x9E3779B97F4A7C15)
                key ^= (key >> np.uint64(29)) + np.uint64(b << 32 | ends[j, b])
        keys[j] = key
    return keys


def group_by_key(keys: NDArray) -> list[NDArray[np.intp]]:
    """Split the positions in `keys` into groups of equal keys."""
    order = np.argsort(keys, kind="stable")
    ranked = keys[order]
    return np.split(order, np.flatnonzero(ranked[1:] != ranked[:-1]) + 1)
