"""Stratified folds that keep a subject's samples together."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import StratifiedKFold

from .._typing import Positions
from .._validation._categories import encode_groups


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
    subject = np.arange(len(y)) if groups is None else encode_groups("groups", groups)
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


def _deal(counts: NDArray[Any], n_splits: int, rng: np.random.RandomState) -> Positions:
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
