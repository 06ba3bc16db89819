"""Splitting the samples, and selecting and fitting on one split."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import Pipeline

from .._validation import check_matrix
from ._classifier import predict_cases

Positions = NDArray[np.intp]


def as_table(X: Any) -> tuple[Any, pd.Index]:
    """Return `X` in a form that `take_rows` can index, and its feature names."""
    matrix = check_matrix(X)
    n_features = matrix.shape[1]
    if matrix.columns is None:
        names = pd.Index([f"x{j}" for j in range(n_features)], name="feature")
        return X.tocsr() if sparse.issparse(X) else np.asanyarray(X), names
    names = pd.Index(matrix.columns, name="feature", tupleize_cols=False)
    if not names.is_unique or names.inferred_type != "string":
        return matrix.dense(0, n_features), names  # scikit-learn refuses such names
    if isinstance(X, pd.DataFrame):
        return X.copy(), names  # a copy is consolidated, so its rows are quick to take
    return pd.DataFrame(matrix.dense(0, n_features), columns=names), names


def take_rows(data: Any, rows: Positions) -> Any:
    """Index an array, a sparse matrix or a pandas object by position."""
    return data.iloc[rows] if hasattr(data, "iloc") else data[rows]


def take_columns(X: Any, columns: Positions) -> Any:
    """Index the columns of a table by position."""
    return X.iloc[:, columns] if hasattr(X, "iloc") else X[:, columns]


def steps_of(estimator: Any) -> list[Any]:
    """Return the steps of a pipeline, or any other estimator as a single step."""
    if not isinstance(estimator, Pipeline):
        return [] if estimator in (None, "passthrough") else [estimator]
    return [inner for _, step in estimator.steps for inner in steps_of(step)]


def assign_folds(
    y: NDArray[Any],
    is_case: NDArray[np.bool_],
    groups: ArrayLike | None,
    *,
    n_splits: int,
    n_repeats: int,
    seed: int,
) -> Positions:
    """Return the fold that holds out each sample, one row per repeat."""
    subject = np.arange(len(y)) if groups is None else _subject_codes(groups)
    for members in (is_case, ~is_case):
        if (count := len(np.unique(subject[members]))) < n_splits:
            raise ValueError(
                f"Class {y[members].tolist()[0]!r} of y has only {count} "
                f"{'sample(s)' if groups is None else 'subject(s) in groups'}, fewer "
                f"than n_splits={n_splits}. Lower n_splits."
            )
    rng = np.random.RandomState(seed)
    if groups is not None:
        counts = np.array([np.bincount(subject, w) for w in (is_case, ~is_case)]).T
        return np.array(
            [_deal(counts, n_splits, rng)[subject] for _ in range(n_repeats)]
        )
    folds = np.empty((n_repeats, len(y)), dtype=np.intp)
    splitter = StratifiedKFold(n_splits, shuffle=True, random_state=rng)
    for repeat in folds:
        for fold, (_, test) in enumerate(splitter.split(is_case, is_case)):
            repeat[test] = fold
    return folds


def _deal(
    counts: NDArray[np.float64], n_splits: int, rng: np.random.RandomState
) -> Positions:
    """Give each subject, largest first, to the fold that has least of their classes.

    ``StratifiedGroupKFold`` has the same aim, but takes a third as long as quick fits
    do, and in scikit-learn 1.6 its shuffle undoes the strata.
    """
    shares = counts / counts.sum(axis=0)
    load = np.zeros((n_splits, 2))
    folds = np.empty(len(counts), dtype=np.intp)
    for subject in np.lexsort((rng.random(len(counts)), -counts.sum(axis=1))):
        # The small term sends a tie to the emptier fold.
        folds[subject] = (load @ (shares[subject] + 1e-9)).argmin()
        load[folds[subject]] += shares[subject]
    return folds


def _subject_codes(groups: ArrayLike) -> Positions:
    subjects = np.asarray(groups, dtype=object)
    if subjects.ndim != 1 or pd.isna(subjects).any():
        raise ValueError(
            "groups must name one subject for every sample, with none missing."
        )
    return pd.factorize(subjects)[0]


class FoldOutcome(NamedTuple):
    """The features of one fold and, unless there are none, its predictions."""

    selected: Positions
    called: NDArray[np.bool_] | None = None
    score: NDArray[np.float64] | None = None


@dataclass(frozen=True)
class Signature:
    """A selector and a classifier with their data; picklable, for any backend."""

    selector: Any
    estimator: Any
    X: Any
    y: NDArray[Any]
    case: object
    sample_params: Mapping[str, Any]
    other_params: Mapping[str, Any]

    def select(self, train: Positions) -> tuple[Positions, Any]:
        """Fit the selector on `train`; return its columns and all rows of them."""
        params = {name: take_rows(v, train) for name, v in self.sample_params.items()}
        selector = clone(self.selector)
        selector.fit(
            take_rows(self.X, train), self.y[train], **params, **self.other_params
        )
        if hasattr(selector, "get_support"):
            selected = np.flatnonzero(selector.get_support())
            panel = take_columns(self.X, selected)
            if isinstance(panel, pd.DataFrame):  # as transform does, but much sooner
                panel = panel.to_numpy(dtype=np.float64, na_value=np.nan)
            return selected, panel
        selected = self._traced_columns(selector)
        return selected, selector.transform(self.X) if len(selected) else None

    def _traced_columns(self, pipeline: Any) -> Positions:
        """Follow the names through a pipeline, in which any step may drop columns."""
        names = getattr(self.X, "columns", None)
        if names is None:
            names = pd.Index([f"x{j}" for j in range(self.X.shape[1])])
        kept = names.to_numpy()
        for step in steps_of(pipeline):
            if hasattr(step, "get_feature_names_out"):
                kept = step.get_feature_names_out(kept)
        columns = names.get_indexer(kept)
        if (columns < 0).any():
            raise ValueError(
                f"selector makes a new feature, {kept[columns.argmin()]!r}. Move the "
                "step that does so into estimator."
            )
        return columns

    def run_fold(
        self,
        task: tuple[Positions, Positions],
        selection: tuple[Positions, Any] | None = None,
    ) -> FoldOutcome:
        """Select, unless `selection` is given, then fit and predict."""
        train, test = task
        selected, X = selection or self.select(train)
        if not len(selected):
            return FoldOutcome(selected)
        classifier = clone(self.estimator)
        classifier.fit(take_rows(X, train), self.y[train])
        return FoldOutcome(
            selected, *predict_cases(classifier, take_rows(X, test), self.case)
        )
