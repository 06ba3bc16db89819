"""A checked study, served as blocks of features with the cases first."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._parallel import map_column_ranges
from .._validation import (
    Matrix,
    check_alternative,
    check_covariates,
    check_labels,
    check_matrix,
    check_same_rows,
    check_strata,
)
from ._block import Block, sparse_block

_SPARSE_CELLS = 2**19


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
        samples, span = np.arange(whole.shape[0]), whole.shape[1]
        if not whole.is_view:
            span = max(16, (self._cells_per_cut or 2**20) // len(samples))

        def read(start: int, stop: int) -> Any:
            wanted = features[start:stop]
            runs = np.split(wanted, np.flatnonzero(np.diff(wanted // span)) + 1)
            cuts = ((whole.read(r[0], r[-1] + 1), r - r[0]) for r in runs)
            if whole.is_sparse:
                return sparse.hstack([cut[:, chosen] for cut, chosen in cuts], "csc")
            parts = [Block(cut, samples, 0).rows(chosen) for cut, chosen in cuts]
            return (parts[0] if len(parts) == 1 else np.concatenate(parts)).T

        names = features
        if whole.columns is not None:
            names = np.asarray(whole.columns, dtype=object)[features]
        shape = whole.shape[0], len(features)
        matrix = replace(whole, shape=shape, read=read, columns=names, is_view=False)
        return replace(self, matrix=matrix)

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
        cell_bytes: int = 24,
    ) -> list[NDArray[Any]]:
        """Apply `work` to every block and join its arrays along their last axis.

        `work` owns the block and may overwrite it. With `dense`, and in an adjusted
        study, every sample keeps its place even if the matrix is sparse. `cell_bytes`
        is the memory that `work` needs for each value.
        """

        def work_on_range(start: int, stop: int) -> list[tuple[NDArray[Any], ...]]:
            return list(map(work, self._blocks(start, stop, dense or self.is_adjusted)))

        ranges = map_column_ranges(
            work_on_range,
            self.matrix.shape,
            n_jobs=self.n_jobs,
            cells=self._cells_per_cut,
            cell_bytes=cell_bytes + (0 if self.matrix.is_view else 8),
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
            yield Block(columns, self.order, self.n_cases, start)
            return
        is_control = np.argsort(self.order) >= self.n_cases
        width = max(8, _SPARSE_CELLS // (4 if dense else 1) // len(self.order))
        for first in range(0, stop - start, width):
            part, at = slice(first, first + width), start + first
            if dense:
                yield Block(columns[:, part].toarray(), self.order, self.n_cases, at)
            else:
                yield sparse_block(columns, part, is_control, at)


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
    signs = check_alternative(alternative)
    matrix = check_matrix(X)
    is_case, _ = check_labels(y, pos_label)
    check_same_rows(X=X, y=y, covariates=covariates, strata=strata)
    codes = check_strata(strata, is_case)
    design = check_covariates(covariates, is_case, codes)
    order = np.argsort(~is_case, kind="stable")
    n_cases = int(np.count_nonzero(is_case))
    design = design.take(order, axis=1)
    return Study(matrix, order, n_cases, signs, design, codes[order], n_jobs)
