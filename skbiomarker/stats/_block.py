"""Some features of a study, read where they lie or copied out as rows."""

from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from .._jit import kernel
from .._typing import Floats

_READABLE = np.dtype(np.float64), np.dtype(np.float32)


class Cells(NamedTuple):
    """Sample i of feature j is ``flat[offsets[i] + j * step]``.

    Unlike a strided array, this lets one compiled kernel serve every layout, and use
    vectors if `step` is 1.
    """

    flat: NDArray[np.floating]
    offsets: NDArray[np.uint64]
    step: int


class Block:
    """Some features, from `start` on, whose first `split` samples are the cases.

    The samples are the rows `order` of `columns`. A sparse feature holds at most one
    zero per group and is padded with NaN; ``extra_zeros[feature, group]`` counts the
    zeros that it leaves out.
    """

    def __init__(
        self,
        columns: NDArray[Any],
        order: NDArray[np.intp],
        split: int,
        start: int = 0,
        extra_zeros: NDArray[np.int64] | None = None,
    ) -> None:
        self.size, self.width = columns.shape[1], len(order)
        self.split, self.start = split, start
        if extra_zeros is None:
            extra_zeros = np.zeros((self.size, 2), dtype=np.int64)
        self.extra_zeros = extra_zeros
        self.cells = _cells(columns, order)
        self._values: Floats | None = None

    @property
    def values(self) -> Floats:
        """The features as rows. They may be edited, and `cells` follows."""
        if self._values is None:
            self._values = self.rows(np.arange(self.size))
            self.cells = _cells(self._values.T, np.arange(self.width))
        return self._values

    def rows(self, features: NDArray[np.intp]) -> Floats:
        """Copy some of the features."""
        values = np.empty((len(features), self.width))
        _gather(*self.cells, features, values)
        return values


def dense_block(
    values: Floats,
    split: int,
    start: int = 0,
    extra_zeros: NDArray[np.int64] | None = None,
) -> Block:
    """Wrap features that are rows already."""
    block = Block(values.T, np.arange(values.shape[1]), split, start, extra_zeros)
    block._values = values
    return block


def sparse_block(
    columns: Any, features: slice, is_control: NDArray[np.bool_], start: int
) -> Block:
    """Pack some `features` of a CSC array."""
    bounds = columns.indptr[features.start : features.stop + 1].astype(np.int64)
    stored, n_controls = slice(bounds[0], bounds[-1]), np.count_nonzero(is_control)
    values, split, extra_zeros = _pack_sparse(
        columns.data[stored].astype(np.float64),
        is_control[columns.indices[stored]],
        bounds - bounds[0],
        len(is_control) - int(n_controls),
        int(n_controls),
    )
    return dense_block(values, split, start, extra_zeros)


def _cells(columns: NDArray[Any], order: NDArray[np.intp]) -> Cells:
    size = columns.itemsize
    is_regular = all(step >= 0 and step % size == 0 for step in columns.strides)
    if not (is_regular and columns.flags.aligned and columns.dtype in _READABLE):
        columns, size = columns.astype(np.float64), 8
    down, across = columns.strides[0] // size, columns.strides[1] // size
    span = (columns.shape[0] - 1) * down + (columns.shape[1] - 1) * across + 1
    flat = as_strided(columns, (span * (columns.size > 0),), (size,), writeable=False)
    return Cells(flat, (order * down).view(np.uint64), across)


@kernel
def first_value(flat: NDArray, first: int, offsets: NDArray) -> float:
    """Return the first value that is not missing of the feature at `first`, or 0."""
    for offset in offsets:
        value = flat[np.uint64(first) + offset]
        if value == value:
            return value
    return 0.0


@kernel
def _gather(
    flat: NDArray, offsets: NDArray, step: int, features: NDArray, out: Floats
) -> None:
    n_samples, done = len(offsets), 0
    if step == 1:  # neighbouring features are contiguous, so read across them
        done = n_samples - n_samples % 4
        for i in range(0, done, 4):
            a, b, c, d = offsets[i], offsets[i + 1], offsets[i + 2], offsets[i + 3]
            at = np.uint64(i)
            for k in range(len(features)):
                j = np.uint64(features[k])
                out[k, at] = flat[a + j]
                out[k, at + np.uint64(1)] = flat[b + j]
                out[k, at + np.uint64(2)] = flat[c + j]
                out[k, at + np.uint64(3)] = flat[d + j]
    for k in range(len(features)):
        first = np.uint64(features[k] * step)
        for i in range(done, n_samples):
            out[k, np.uint64(i)] = flat[first + offsets[np.uint64(i)]]


@kernel
def _pack_sparse(
    data: NDArray[np.float64],
    is_control: NDArray[np.bool_],
    bounds: NDArray[np.int64],
    n_cases: int,
    n_controls: int,
) -> tuple[NDArray[np.float64], int, NDArray[np.int64]]:
    """Return the values, the split and the extra zeros of a `Block`."""
    n_features = len(bounds) - 1
    case_width = control_width = 1
    for j in range(n_features):
        stored_controls = 0
        for i in range(bounds[j], bounds[j + 1]):
            stored_controls += is_control[i]
        case_width = max(case_width, bounds[j + 1] - bounds[j] - stored_controls + 1)
        control_width = max(control_width, stored_controls + 1)
    values = np.full((n_features, case_width + control_width), np.nan)
    extra_zeros = np.zeros((n_features, 2), dtype=np.int64)
    for j in range(n_features):
        cases = controls = 0
        for i in range(bounds[j], bounds[j + 1]):
            if data[i] != 0:
                values[j, case_width + controls if is_control[i] else cases] = data[i]
                controls += is_control[i]
                cases += 1 - is_control[i]
        if cases < n_cases:
            values[j, cases] = 0
            extra_zeros[j, 0] = n_cases - cases - 1
        if controls < n_controls:
            values[j, case_width + controls] = 0
            extra_zeros[j, 1] = n_controls - controls - 1
    return values, case_width, extra_zeros
