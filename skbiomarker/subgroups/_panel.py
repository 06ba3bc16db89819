"""Each hit's positive samples, and the greedy panel with its shuffled twin."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._parallel import map_column_ranges
from .._typing import Floats, Mask
from .._validation import Matrix, RandomState, make_rng
from .._validation._features import feature_names
from ._cutoffs import take_columns, upper_cutoffs
from ._subtypes import group_hits

_MOST_HITS = 15_000  # their distances take 2 GB to cluster
_MOST_CANDIDATES = 200


@dataclass(frozen=True, eq=False)
class Responders:
    """The result of `find_responders`.

    Attributes
    ----------
    positive : bool ndarray of shape (n_samples, n_hits)
        Whether the value is strictly beyond the hit's cut-off; False if it is missing.
    missing : bool ndarray of shape (n_samples, n_hits)
    is_case : bool ndarray of shape (n_samples,)
    hits : DataFrame
        A row per column of `positive`, indexed by feature: ``direction``, ``cutoff``,
        ``sensitivity``, the counts ``positive_cases`` and ``positive_controls``, and
        ``subtype``. Hits with one subtype number share their responders; -1 means that
        a hit shares them with no other.
    order : ndarray of shape (n_hits,)
        The hits as the clustering arranges them.
    panel : DataFrame
        A row per feature, in the order added. ``coverage`` is the share of cases
        positive for any feature so far, and ``specificity`` the share of controls
        positive for none. Both flatter, since these samples chose the features:
        ``shuffled_coverage`` is the mean that a panel of that size reaches when the
        labels mean nothing, and ``shuffled_max`` the highest.

    Examples
    --------
    >>> from skbiomarker.subgroups import find_responders
    >>> X, y = [[9], [8], [1], [2], [3], [1]], [1, 1, 1, 0, 0, 0]
    >>> find_responders(X, y, [True]).positive.ravel()
    array([ True,  True, False, False, False, False])
    """

    positive: Mask = field(repr=False)
    missing: Mask = field(repr=False)
    is_case: Mask = field(repr=False)
    hits: pd.DataFrame = field(repr=False)
    order: NDArray[np.intp] = field(repr=False)
    panel: pd.DataFrame


@dataclass(frozen=True)
class PanelRule:
    """The checked options of `find_responders`."""

    specificity: float
    signs: tuple[int, ...]
    max_size: int = 5
    n_permutations: int = 20
    random_state: RandomState = 0

    def apply(
        self,
        matrix: Matrix,
        is_case: Mask,
        strata: NDArray[np.int64],
        columns: NDArray[np.intp],
        sides: NDArray[Any] | None = None,
    ) -> Responders:
        """Describe the hits in `columns`, on the given `sides` (1 or -1) if any."""
        if len(columns) > _MOST_HITS:
            raise ValueError(
                f"support has {len(columns):,} hits; at most {_MOST_HITS:,} can be "
                "clustered. Keep the strongest."
            )
        values = take_columns(matrix, columns)
        sides = self._best_sides(values, is_case) if sides is None else sides
        cutoffs, positive = self._call(values * sides, is_case)
        missing = np.isnan(values)
        subtypes, order = group_hits(positive[is_case])
        n_positive, n_cases = positive[is_case].sum(axis=0), (~missing[is_case]).sum(0)
        is_callable = (n_cases > 0) & ~np.isnan(cutoffs)
        hits = pd.DataFrame(
            {
                "direction": np.where(sides > 0, "higher", "lower"),
                "cutoff": cutoffs * sides,
                "sensitivity": n_positive / np.where(is_callable, n_cases, np.nan),
                "positive_cases": n_positive,
                "positive_controls": positive[~is_case].sum(axis=0),
                "subtype": subtypes,
            },
            index=pd.Index(feature_names(matrix)[columns], name="feature"),
        )
        chosen = self._choose(positive, is_case)
        covered = np.logical_or.accumulate(positive[:, chosen], axis=1)
        shuffled = np.empty((1, 0))
        if chosen:
            shuffled = self._shuffled_coverage(matrix, is_case, strata, len(columns))
        panel = pd.DataFrame(
            {
                "coverage": covered[is_case].mean(axis=0),
                "specificity": 1 - covered[~is_case].mean(axis=0),
                "shuffled_coverage": shuffled.mean(axis=0)[: len(chosen)],
                "shuffled_max": shuffled.max(axis=0)[: len(chosen)],
            },
            index=hits.index[chosen],
        )
        return Responders(positive, missing, is_case, hits, order, panel)

    def _call(self, values: Floats, is_case: Mask) -> tuple[Floats, Mask]:
        cutoffs = upper_cutoffs(values[~is_case], self.specificity)
        return cutoffs, values > cutoffs

    def _count(self, values: Floats, is_case: Mask) -> NDArray[np.intp]:
        """Count each column's positive cases, with a row per sign."""
        cases, controls = values[is_case], values[~is_case]
        sides = (
            (cases, controls) if s > 0 else (-cases, -controls) for s in self.signs
        )
        return np.array(
            [(x > upper_cutoffs(x0, self.specificity)).sum(axis=0) for x, x0 in sides]
        )

    def _best_sides(self, values: Floats, is_case: Mask) -> NDArray[np.intp]:
        return np.array(self.signs)[self._count(values, is_case).argmax(axis=0)]

    def _choose(self, positive: Mask, is_case: Mask) -> list[int]:
        """Add, in turn, the column that raises sensitivity plus specificity most."""
        counts = positive[is_case].sum(axis=0)
        candidates = np.argsort(-counts, stable=True)[:_MOST_CANDIDATES]
        worth = np.where(is_case, (~is_case).sum(), -is_case.sum())
        pool, chosen = positive[:, candidates], []
        for _ in range(min(self.max_size, len(candidates))):
            gains = worth @ pool
            if gains.max() <= 0:
                break
            chosen.append(int(candidates[gains.argmax()]))
            worth[positive[:, chosen[-1]]] = 0
        return chosen

    def _shuffled_coverage(
        self, matrix: Matrix, is_case: Mask, strata: NDArray[np.int64], n_hits: int
    ) -> Floats:
        """Return the coverage by panel size, with a row per shuffle."""
        keys = make_rng(self.random_state).random((self.n_permutations, len(is_case)))
        shuffles = np.empty(keys.shape, dtype=bool)
        shuffles[:, np.argsort(strata)] = is_case[np.argsort(strata + keys, axis=1)]

        def count(start: int, stop: int) -> list[NDArray[np.intp]]:
            values = matrix.dense(start, stop)
            return [self._count(values, labels).max(axis=0) for labels in shuffles]

        counts = np.hstack(map_column_ranges(count, matrix.shape))
        best = np.argsort(-counts, stable=True)[:, : min(n_hits, _MOST_CANDIDATES)]
        needed = np.unique(best)
        pool = take_columns(matrix, needed)
        coverage = np.zeros((len(shuffles), min(self.max_size, best.shape[1])))
        for row, labels, columns in zip(coverage, shuffles, best, strict=True):
            values = pool[:, np.searchsorted(needed, columns)]
            _, positive = self._call(values * self._best_sides(values, labels), labels)
            chosen = self._choose(positive, labels)
            for size in range(len(chosen)):
                row[size:] = positive[labels][:, chosen[: size + 1]].any(axis=1).mean()
        return coverage
