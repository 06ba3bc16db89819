"""Which samples are positive for each hit, and a small panel that covers the cases."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .._docstrings import shared_docs
from .._parallel import map_column_ranges
from .._validation import (
    Matrix,
    RandomState,
    check_count,
    check_covariates,
    check_labels,
    check_matrix,
    check_number,
    check_option,
    check_same_rows,
    check_strata,
    make_rng,
)
from ._cutoffs import Array, feature_names, net_of, take_columns, upper_cutoffs
from ._subtypes import group_hits

Mask = NDArray[np.bool_]

SIGNS = {"greater": (1,), "less": (-1,), "two-sided": (1, -1)}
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


@shared_docs
def find_responders(
    X: ArrayLike,
    y: ArrayLike,
    support: Any,
    *,
    specificity: float = 0.95,
    max_panel_size: int = 5,
    n_permutations: int = 20,
    alternative: str | None = None,
    pos_label: object = None,
    covariates: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    random_state: RandomState = 0,
) -> Responders:
    """Find the samples that are positive for each hit, and the hits that share them.

    Pass all the features that were screened, not only the hits. Each shuffle of the
    labels picks as many features afresh from `X`, those with the most positive cases,
    so that the shuffled coverage includes the luck of the screen.

    Parameters
    ----------
    {data}
    support : array-like or fitted selector
        The hits: a mask over the features, their positions or their names.
    specificity : float, default=0.95
        A hit's cut-off is the lowest control that this share of controls does not
        exceed, as in :func:`~skbiomarker.stats.sensitivity_test`.
    max_panel_size : int, default=5
        The panel takes, in turn, the hit that adds the largest share of cases less
        that of controls, and stops early if none gains.
    n_permutations : int, default=20
        Shuffles of the labels, within `strata`.
    alternative : {"greater", "less", "two-sided"}, optional
        Whether high or low values are positive. Two-sided takes for each hit the side
        with more positive cases. By default the selector's, or else "greater".
    pos_label : int, bool or str, optional
        Label of the cases. Needed unless the selector has one, or the labels are
        booleans, {0, 1} or {-1, 1}.
    covariates, strata : array-like, optional
        Their linear effect is removed from each feature first, keeping its mean.
    random_state : int, Generator or RandomState, default=0

    Returns
    -------
    Responders

    Examples
    --------
    >>> from skbiomarker.datasets import make_screening_data
    >>> study = make_screening_data(n_features=500, n_subtypes=2, random_state=0)
    >>> found = find_responders(study.data, study.target, study.support)
    >>> found.positive.shape, found.hits["subtype"].nunique()
    ((200, 50), 2)
    """
    check_number("specificity", specificity, 0, 1, closed="right")
    check_count("max_panel_size", max_panel_size)
    check_count("n_permutations", n_permutations)
    if alternative is None:
        alternative = getattr(support, "alternative", "greater")
    if pos_label is None:
        pos_label = getattr(support, "pos_label", None)
    signs = SIGNS[check_option("alternative", alternative, SIGNS)]
    matrix = check_matrix(X)
    is_case, _ = check_labels(y, pos_label)
    check_same_rows(X=X, y=y, covariates=covariates, strata=strata)
    codes = check_strata(strata, is_case)
    matrix = net_of(matrix, check_covariates(covariates, is_case, codes), codes)
    rule = PanelRule(specificity, signs, max_panel_size, n_permutations, random_state)
    return rule.apply(matrix, is_case, codes, _positions(support, matrix))


def _positions(support: Any, matrix: Matrix) -> NDArray[np.intp]:
    """Turn a selector, mask, positions or names into positions."""
    n_features = matrix.shape[1]
    if hasattr(support, "get_support"):
        fitted = getattr(support, "feature_names_in_", None)
        support = support.get_support()
        if fitted is not None:
            support = pd.Series(support, fitted)
    given = np.atleast_1d(list(support) if isinstance(support, set) else support)
    if not given.size:
        return np.empty(0, np.intp)
    if given.ndim != 1 or given.dtype.kind not in "biuOU":
        raise ValueError("support must be a mask, positions or names of features.")
    is_mask = given.dtype.kind == "b"
    if given.dtype.kind in "iu" and len(given) == n_features > 2:
        is_mask = bool(np.isin(given, (0, 1)).all())
    if is_mask and len(given) != n_features:
        raise ValueError(
            f"support is a mask of {len(given)} features, but X has {n_features}."
        )
    if is_mask and _is_in_another_order(support, matrix):
        return np.sort(_named(support.index[given.astype(bool)], matrix))
    if is_mask:
        positions = np.flatnonzero(given)
    elif given.dtype.kind in "iu":
        positions = pd.unique(given.astype(np.intp))
        if positions.min() < 0 or positions.max() >= n_features:
            raise ValueError(f"support must hold positions from 0 to {n_features - 1}.")
    else:
        positions = _named(given, matrix)
    return positions


def _is_in_another_order(mask: Any, matrix: Matrix) -> bool:
    """Tell a mask indexed by feature, such as a column of a ranked summary."""
    if not isinstance(mask, pd.Series) or mask.index.inferred_type != "string":
        return False
    names = feature_names(matrix)
    is_comparable = matrix.columns is not None or mask.index.isin(names).all()
    return is_comparable and not np.array_equal(mask.index, names)


def _named(wanted: Any, matrix: Matrix) -> NDArray[np.intp]:
    names, wanted = pd.Index(feature_names(matrix)), pd.Index(map(str, wanted)).unique()
    positions, absent = names.get_indexer_non_unique(wanted)
    if absent.size:
        raise ValueError(f"support names {wanted[absent[0]]!r}, which is not in X.")
    if len(positions) > len(wanted):
        found = names[positions]
        raise ValueError(
            f"Several columns of X are named {found[found.duplicated()][0]!r}. Give "
            "support as a mask or as positions."
        )
    return positions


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

    def _call(self, values: Array, is_case: Mask) -> tuple[Array, Mask]:
        cutoffs = upper_cutoffs(values[~is_case], self.specificity)
        return cutoffs, values > cutoffs

    def _count(self, values: Array, is_case: Mask) -> NDArray[np.intp]:
        """Count each column's positive cases, with a row per sign."""
        cases, controls = values[is_case], values[~is_case]
        sides = (
            (cases, controls) if s > 0 else (-cases, -controls) for s in self.signs
        )
        return np.array(
            [(x > upper_cutoffs(x0, self.specificity)).sum(axis=0) for x, x0 in sides]
        )

    def _best_sides(self, values: Array, is_case: Mask) -> NDArray[np.intp]:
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
    ) -> Array:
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
