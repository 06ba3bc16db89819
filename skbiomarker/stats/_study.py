"""A checked study, served as blocks of features with the cases first."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._jit import kernel
from .._parallel import map_column_ranges
from .._validation import (
    Matrix,
    check_covariates,
    check_labels,
    check_matrix,
    check_option,
    check_same_rows,
    check_strata,
)

_SIGNS = {"greater": (1,), "less": (-1,), "two-sided": (1, -1)}
_SPARSE_CELLS = 2**19


class Block(NamedTuple):
    """Some features as rows: cases in ``values[:, :split]``, then the controls.

    A sparse feature holds at most one zero per group and is padded with NaN;
    ``extra_zeros[feature, group]`` counts the zeros that it leaves out.
    """

    values: NDArray[np.float64]
    split: int
    extra_zeros: NDArray[np.int64]
    start: int

    @property
    def features(self) -> slice:
        """The block's place among all features."""
        return slice(self.start, self.start + len(self.values))


def dense_block(values: NDArray[np.float64], split: int, start: int = 0) -> Block:
    """Wrap values that leave out no zeros."""
    return Block(values, split, np.zeros((len(values), 2), dtype=np.int64), start)


@dataclass(frozen=True)
class Study:
    """The arguments that all score functions share.

    `strata` and the columns of `covariates` are in the order of a block's samples,
    which are the matrix's rows `order`. `signs` holds 1 to look for higher values in
    cases and -1 for lower ones.
    """

    matrix: Matrix
    order: NDArray[np.intp]
    n_cases: int
    signs: tuple[int, ...]
    covariates: NDArray[np.float64]
    strata: NDArray[np.int64]
    n_jobs: int | None

    @property
    def n_controls(self) -> int:
        """Samples that are not cases."""
        return len(self.order) - self.n_cases

    @property
    def is_stratified(self) -> bool:
        """Whether there is more than one stratum."""
        return bool(self.strata.any())

    @property
    def is_adjusted(self) -> bool:
        """Whether there are covariates or strata."""
        return len(self.covariates) > 0 or self.is_stratified

    def subset(self, features: NDArray[np.intp]) -> "Study":
        """Keep only some features, given in rising order, without copying any."""
        whole = self.matrix
        if len(features) == whole.shape[1]:
            return self
        span = max(16, (self._cells_per_cut or 2**20) // whole.shape[0])

        def read(start: int, stop: int) -> Any:
            wanted = features[start:stop]
            runs = np.split(wanted, np.flatnonzero(np.diff(wanted // span)) + 1)
            parts = [whole.read(r[0], r[-1] + 1)[:, r - r[0]] for r in runs]
            return sparse.hstack(parts, "csc") if whole.is_sparse else np.hstack(parts)

        columns = range(whole.shape[1]) if whole.columns is None else whole.columns
        names = np.array(columns, dtype=object)[features]
        shape = whole.shape[0], len(features)
        return replace(
            self, matrix=replace(whole, shape=shape, read=read, columns=names)
        )

    def values(self) -> NDArray[np.float64]:
        """Return every feature as a row. This copies the matrix: use it on a subset."""

        def checked(block: Block) -> tuple[NDArray[np.float64]]:
            if (infinite := np.isinf(block.values)).any():
                first = int(infinite.any(axis=1).argmax())
                self.matrix.reject_infinity(block.start + first)
            return (block.values.T,)

        return np.ascontiguousarray(self.map_blocks(checked, dense=True)[0].T)

    @property
    def _cells_per_cut(self) -> int | None:
        if not self.matrix.is_sparse:
            return None
        # Cutting columns from a CSR matrix reads all of it, so make few, wide cuts.
        cuts = max(6, math.ceil(48 * self.matrix.stored_share))
        return max(_SPARSE_CELLS, math.prod(self.matrix.shape) // cuts)

    def map_blocks(
        self,
        work: Callable[[Block], tuple[NDArray[Any], ...]],
        *,
        dense: bool = False,
        light: bool = False,
    ) -> list[NDArray[Any]]:
        """Apply `work` to every block and join its arrays along their last axis.

        `work` owns the block and may overwrite it. With `dense`, and in an adjusted
        study, every sample keeps its place even if the matrix is sparse.
        """

        def work_on_range(start: int, stop: int) -> list[tuple[NDArray[Any], ...]]:
            return list(map(work, self._blocks(start, stop, dense or self.is_adjusted)))

        ranges = map_column_ranges(
            work_on_range,
            self.matrix.shape,
            n_jobs=self.n_jobs,
            cells=self._cells_per_cut,
            light=light,
        )
        results = [result for results in ranges for result in results]
        if len(results) == 1:
            return list(results[0])
        # Joined one at a time, so that the parts of each can go before the next.
        fields = list(zip(*results, strict=True))
        del ranges, results
        return [np.concatenate(fields.pop(0), axis=-1) for _ in range(len(fields))]

    def _blocks(self, start: int, stop: int, dense: bool) -> Iterator[Block]:
        columns = self.matrix.read(start, stop)
        if not self.matrix.is_sparse:
            yield self._from_dense(columns, start)
            return
        is_control = np.argsort(self.order) >= self.n_cases
        width = max(8, _SPARSE_CELLS // (4 if dense else 1) // len(self.order))
        for first in range(0, stop - start, width):
            if dense:
                part = columns[:, first : first + width].toarray()
                yield self._from_dense(part, start + first)
                continue
            bounds = columns.indptr[first : first + width + 1].astype(np.int64)
            stored = slice(bounds[0], bounds[-1])
            packed = _pack_sparse(
                columns.data[stored].astype(np.float64),
                is_control[columns.indices[stored]],
                bounds - bounds[0],
                self.n_cases,
                self.n_controls,
            )
            yield Block(*packed, start + first)

    def _from_dense(self, columns: NDArray[Any], start: int) -> Block:
        if columns.dtype != np.float32:
            columns = columns.astype(np.float64, copy=False)
        columns = columns.view()
        columns.flags.writeable = False  # one compilation for both kinds
        values = np.empty(columns.shape[::-1])
        _gather(columns, self.order, values)
        return dense_block(values, self.n_cases, start)


def check_study(
    X: Any,
    y: Any,
    alternative: str = "greater",
    pos_label: object = None,
    covariates: Any = None,
    strata: Any = None,
    n_jobs: int | None = None,
) -> Study:
    """Check the arguments of a score function."""
    signs = _SIGNS[check_option("alternative", alternative, _SIGNS)]
    matrix = check_matrix(X)
    is_case, _ = check_labels(y, pos_label)
    check_same_rows(X=X, y=y, covariates=covariates, strata=strata)
    codes = check_strata(strata, is_case)
    design = check_covariates(covariates, is_case, codes)
    order = np.argsort(~is_case, kind="stable")
    n_cases = int(np.count_nonzero(is_case))
    design = design.take(order, axis=1)
    return Study(matrix, order, n_cases, signs, design, codes[order], n_jobs)


@kernel
def _gather(columns: NDArray[Any], order: NDArray[np.intp], out: NDArray[Any]) -> None:
    """Write ``columns[order].T``, reading along whichever axis is contiguous."""
    n_features, n_samples = out.shape
    done = 0
    if abs(columns.strides[1]) < abs(columns.strides[0]):
        done = n_samples - n_samples % 4
        for i in range(0, done, 4):
            a, b = columns[order[i]], columns[order[i + 1]]
            c, d = columns[order[i + 2]], columns[order[i + 3]]
            at = np.uint64(i)
            for j in range(n_features):
                out[j, at] = a[j]
                out[j, at + np.uint64(1)] = b[j]
                out[j, at + np.uint64(2)] = c[j]
                out[j, at + np.uint64(3)] = d[j]
    for j in range(n_features):
        for i in range(done, n_samples):
            out[j, np.uint64(i)] = columns[np.uint64(order[np.uint64(i)]), j]


@kernel
def _pack_sparse(
    data: NDArray[np.float64],
    is_control: NDArray[np.bool_],
    bounds: NDArray[np.int64],
    n_cases: int,
    n_controls: int,
) -> tuple[NDArray[np.float64], int, NDArray[np.int64]]:
    """Lay out the stored values of CSC columns as the first fields of a `Block`."""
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
