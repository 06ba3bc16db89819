"""How many of the true markers a selection finds, fold by fold or as a scorer."""

from collections.abc import Callable, Mapping, Sized
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import check_cv, cross_validate

from .._estimators import clone_with_defaults, declared_pos_label, labels_for, take_rows
from .._parallel import run_tasks, spawn_seeds
from .._typing import Mask
from .._validation import RandomState, check_labels, check_matrix, check_same_rows
from .._validation._features import check_features
from ..feature_selection._pipeline import (
    check_selector,
    selected_mask,
)
from ._classifier import predict_cases
from ._tables import as_table


def power_and_fdp(selected: Mask, support: Mask) -> tuple[float, float]:
    """Return the share of markers selected, and of selections that are no markers."""
    n_true, n_selected = np.count_nonzero(selected & support), selected.sum()
    power = n_true / support.sum() if support.any() else np.nan
    return float(power), float((n_selected - n_true) / max(n_selected, 1))


def _check_support(support: ArrayLike, X: Any) -> Mask:
    matrix = check_matrix(X)
    positions = check_features("support", support, matrix)
    n_features = matrix.shape[1]
    if isinstance(support, Sized) and len(support) not in (len(positions), n_features):
        raise ValueError("support repeats a feature.")
    return np.isin(np.arange(n_features), positions)


@dataclass(frozen=True, eq=False)
class _RecoveryScorer:
    support: ArrayLike
    is_power: bool
    sign: int = 1

    def __call__(self, estimator: Any, X: Any, y: Any = None) -> float:
        truth = _check_support(self.support, X)
        power, fdp = power_and_fdp(selected_mask(estimator, len(truth)), truth)
        return power if self.is_power else self.sign * fdp


def power_scorer(support: ArrayLike) -> Callable[..., float]:
    """Make a scorer of the share of true markers that a fitted selector selects.

    Parameters
    ----------
    support : array-like
        The true markers, as a mask, or as column numbers or names.

    Returns
    -------
    callable
        For the ``scoring`` of ``GridSearchCV``, ``cross_validate`` or
        ``learning_curve``. The estimator is a selector or a pipeline that holds one.
        Only its training samples matter.

    Examples
    --------
    >>> from skbiomarker import TTestSelector
    >>> X, y = [[i, i % 3] for i in range(40)], [0] * 20 + [1] * 20
    >>> power_scorer([True, True])(TTestSelector().fit(X, y), X, y)
    0.5
    """
    return _RecoveryScorer(support, is_power=True)


def fdp_scorer(support: ArrayLike, *, negate: bool = True) -> Callable[..., float]:
    """Make a scorer of minus the share of selected features that are not markers.

    Parameters
    ----------
    support : array-like
        The true markers, as a mask, or as column numbers or names.
    negate : bool, default=True
        Scikit-learn maximises scores, so a loss is negated, as in
        ``"neg_mean_squared_error"``. False gives the proportion itself.

    Returns
    -------
    callable
        See `power_scorer`. An empty selection scores 0.

    Examples
    --------
    >>> from skbiomarker import TTestSelector
    >>> X, y = [[i, i % 3] for i in range(40)], [0] * 20 + [1] * 20
    >>> fdp_scorer([True, False])(TTestSelector(min_features=2).fit(X, y), X, y)
    -0.5
    """
    return _RecoveryScorer(support, is_power=False, sign=-1 if negate else 1)


def cross_val_power(
    selector: Any,
    X: ArrayLike,
    y: ArrayLike,
    support: ArrayLike,
    *,
    cv: Any = 5,
    classifier: Any = None,
    groups: ArrayLike | None = None,
    params: Mapping[str, Any] | None = None,
    pos_label: object = None,
    random_state: RandomState = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Fit a selector on each training fold and compare it with the true markers.

    Parameters
    ----------
    selector : selector, or a pipeline that ends in one
    X : array-like of shape (n_samples, n_features)
    y : array-like of shape (n_samples,)
    support : array-like
        The true markers, as a mask, or as column numbers or names.
    cv : int, splitter or iterable, default=5
        As in ``cross_validate``; a number gives stratified folds.
    classifier : classifier, optional
        Fitted on the selected features and scored on the held-out samples.
    groups : array-like of shape (n_samples,), optional
        For the splitter.
    params : dict, optional
        For the selector's ``fit``, as in ``cross_validate``.
    pos_label : object, optional
        Label of the cases, unless the selector names it.
    random_state : int, Generator or RandomState, optional
        Seeds the estimators that have no seed of their own.
    n_jobs : int, optional
    progress : bool, default=True

    Returns
    -------
    DataFrame
        One row per fold: ``fold``, ``n_selected``, ``power``, ``fdp``, ``stability``
        and, with a classifier, ``auc``, which is 0.5 if nothing was selected.
        ``stability`` (Nogueira et al. 2018) belongs to all folds together: 1 if they
        select the same features, about 0 for chance, NaN if none selects any. Folds
        share samples, so their spread is no standard error; see `power_curve`.

    Examples
    --------
    >>> from skbiomarker import TTestSelector
    >>> X, y = [[i, i % 3] for i in range(40)], [0] * 20 + [1] * 20
    >>> cross_val_power(TTestSelector(), X, y, [True, False], cv=2)
       fold  n_selected  power  fdp  stability
    0     0           1    1.0  0.0        1.0
    1     1           1    1.0  0.0        1.0
    """
    selector = check_selector(selector)
    is_case, _ = check_labels(y, declared_pos_label(pos_label, selector))
    check_same_rows(X=X, y=y, groups=groups)
    table, _ = as_table(X)
    truth = _check_support(support, X)
    splits = list(check_cv(cv, is_case, classifier=True).split(table, is_case, groups))
    folds = run_tasks(
        partial(_run_fold, selector, classifier, table, is_case, params),
        list(zip(splits, spawn_seeds(random_state, len(splits)), strict=True)),
        n_jobs=n_jobs,
        description="Folds",
        progress=progress,
    )
    selections = np.array([selected for selected, _ in folds])
    result = pd.DataFrame({"fold": range(len(folds)), "n_selected": selections.sum(1)})
    result[["power", "fdp"]] = [power_and_fdp(mask, truth) for mask in selections]
    result["stability"] = _stability(selections)
    if classifier is not None:
        result["auc"] = [auc for _, auc in folds]
    return result


def _run_fold(
    selector: Any,
    classifier: Any,
    X: Any,
    is_case: Mask,
    params: Mapping[str, Any] | None,
    task: tuple[tuple[NDArray[np.intp], NDArray[np.intp]], int],
) -> tuple[Mask, float]:
    (train, test), seed = task
    (fitted,) = cross_validate(
        clone_with_defaults(selector, random_state=seed),
        X,
        labels_for(selector, is_case),
        cv=[(train, test)],
        scoring=lambda *_: 0.0,
        params=params,
        return_estimator=True,
        error_score="raise",
    )["estimator"]
    selected = selected_mask(fitted, X.shape[1])
    if classifier is None or len(set(is_case[test])) < 2:
        return selected, np.nan
    if not selected.any():
        return selected, 0.5
    labels = labels_for(classifier, is_case)
    model = clone_with_defaults(classifier, random_state=seed)
    model.fit(fitted.transform(take_rows(X, train)), labels[train])
    held_out = fitted.transform(take_rows(X, test))
    _, score = predict_cases(model, held_out, labels[is_case][0])
    return selected, float(roc_auc_score(is_case[test], score))


def _stability(selections: Mask) -> float:
    share = selections.mean()
    if len(selections) < 2 or share in (0, 1):
        return np.nan
    return float(1 - selections.var(axis=0, ddof=1).mean() / (share * (1 - share)))
