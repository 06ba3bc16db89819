"""Cross-validation of a selector and a classifier together."""

from collections.abc import Mapping, Sequence
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.pipeline import Pipeline, make_pipeline

from .._estimators import clone_with_defaults, declared_pos_label
from .._parallel import run_tasks, spawn_seeds
from .._typing import Positions
from .._validation import (
    RandomState,
    check_count,
    check_labels,
    check_number,
    check_option,
    check_same_rows,
    warn,
)
from ..exceptions import EmptySelectionWarning
from ..feature_selection._pipeline import check_selector
from ._classifier import (
    as_labels,
    check_classifier,
    measure,
)
from ._signature_folds import FoldOutcome, FoldRunner
from ._signature_result import MODES, SignatureValidation
from ._signature_splits import assign_folds
from ._tables import as_table


def validate_signature(
    selector: Any,
    estimator: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    mode: str = "full",
    n_splits: int = 5,
    n_repeats: int = 25,
    groups: ArrayLike | None = None,
    specificity: float = 0.9,
    pos_label: object = None,
    params: Mapping[str, Any] | None = None,
    random_state: RandomState = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> SignatureValidation:
    """Estimate how a panel of selected features will classify new samples.

    Each repeat splits the samples into stratified folds, pools the held-out
    predictions and computes the metrics from them. A fold in which nothing is selected
    predicts at chance: its samples get the commoner label and the median score of
    the other folds.

    Parameters
    ----------
    selector : estimator
        Any scikit-learn selector, or a pipeline or a search that contains one.
    estimator : classifier
        Fitted on the selected features. If they have missing values it must accept
        them, as a pipeline that starts with an imputer does. Its score is
        ``decision_function``, else ``predict_proba``, else ``predict``.
    X : array-like of shape (n_samples, n_features)
    y : array-like of shape (n_samples,)
    mode : {"full", "partial", "none"}, default="full"
        "full" selects and fits within each training fold. The other two leak, and
        exist to show by how much: "partial" selects once on all samples, and "none"
        also fits and scores on them.
    n_splits : int, default=5
    n_repeats : int, default=25
    groups : array-like of shape (n_samples,), optional
        The subject of each sample. A subject's samples are held out together.
    specificity : float, default=0.9
        Where on the ROC curve to read ``sensitivity_at_specificity``.
    pos_label : object, optional
        The label of the cases; by default the selector's or the estimator's. It is
        handed to any step whose own ``pos_label`` is None.
    params : dict, optional
        Arguments of the selector's ``fit``, such as ``{"strata": site}``. Those with
        one row per sample are split along with `X`.
    random_state : int, Generator or RandomState, optional
        Seeds the splits, and any step whose own ``random_state`` is None.
    n_jobs : int, optional
        The number of folds to fit at once. The result does not depend on it.
    progress : bool, default=True
        Show a bar during long runs.

    Returns
    -------
    SignatureValidation

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.feature_selection import SelectKBest
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = np.random.default_rng(0).normal(size=(60, 100)), np.arange(60) % 2
    >>> X[:, 7] += 3 * y
    >>> result = validate_signature(
    ...     SelectKBest(k=3), LogisticRegression(), X, y, n_repeats=2, random_state=0
    ... )
    >>> result.auc > 0.9, result.selection_frequency.idxmax()
    (True, 'x7')
    """
    check_option("mode", mode, MODES)
    check_count("n_splits", n_splits, 2)
    check_count("n_repeats", n_repeats)
    check_number("specificity", specificity, 0, 1, closed="right")
    check_classifier(estimator)
    selector, estimator = _split_at_selection(selector, estimator)
    is_case, case = check_labels(y, declared_pos_label(pos_label, selector, estimator))
    table, names = as_table(X)
    labels = as_labels(y)
    params = params or {}
    sample_params = {k: v for k, v in params.items() if np.shape(v)[:1] == labels.shape}
    check_same_rows(X=X, y=y, groups=groups, **sample_params)
    seed = _fixed_seed(random_state)
    runner = FoldRunner(
        clone_with_defaults(selector, pos_label=case, random_state=seed),
        clone_with_defaults(estimator, pos_label=case, random_state=seed),
        table,
        labels,
        case,
        sample_params,
        params,
    )

    everyone = np.arange(len(labels))
    if mode == "none":
        folds = np.zeros((1, len(labels)), dtype=np.intp)
        splits = [(everyone, everyone)]
    else:
        folds = assign_folds(
            labels, is_case, groups, n_splits=n_splits, n_repeats=n_repeats, seed=seed
        )
        splits = [
            (everyone[repeat != fold], everyone[repeat == fold])
            for repeat in folds
            for fold in range(n_splits)
        ]
    selection = None if mode == "full" else runner.select(everyone)
    outcomes = run_tasks(
        partial(runner.run_fold, selection=selection),
        splits,
        n_jobs=n_jobs,
        description="Validating",
        progress=progress,
    )

    called, scores = _pool(outcomes, folds, is_case)
    per_repeat = pd.DataFrame(
        measure(is_case, *repeat, specificity)
        for repeat in zip(called, scores, strict=True)
    ).rename_axis("repeat")
    panels = [outcome.selected for outcome in outcomes]
    counts = np.bincount(np.concatenate(panels), minlength=len(names))
    result = SignatureValidation(
        mode=mode,
        **per_repeat.mean().to_dict(),
        target_specificity=specificity,
        per_repeat=per_repeat,
        selection_frequency=pd.Series(counts / len(panels), names, name="frequency"),
        n_selected=np.reshape(list(map(len, panels)), (len(folds), -1)),
        folds=folds,
        predictions=labels[np.where(called, is_case.argmax(), is_case.argmin())],
        scores=scores,
        pos_label=case,
    )
    if result.n_empty_folds:
        warn(
            f"No features were selected in {result.n_empty_folds} of {result.n_folds} "
            f"folds (mode {mode!r}); they count as predictions at chance. To get a "
            "panel in every fold, loosen the selector or set its min_features.",
            EmptySelectionWarning,
        )
    return result


def compare_validation(
    selector: Any,
    estimator: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    random_state: RandomState = None,
    **options: Any,
) -> pd.DataFrame:
    """Show how much selecting outside the cross-validation inflates performance.

    Parameters
    ----------
    selector, estimator, X, y, random_state
        As in `validate_signature`. The modes share their splits.
    **options
        The other options of `validate_signature`, except `mode`.

    Returns
    -------
    DataFrame
        Indexed by mode ("none", "partial", "full"), with ``leaky``, the mean of each
        metric, its SD over the repeats (``auc_sd`` and so on) and ``n_empty_folds``.
        Only the row that is not leaky estimates performance on new samples.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.feature_selection import SelectKBest
    >>> from sklearn.naive_bayes import GaussianNB
    >>> noise, y = np.random.default_rng(0).normal(size=(60, 1000)), np.arange(60) % 2
    >>> table = compare_validation(
    ...     SelectKBest(), GaussianNB(), noise, y, n_repeats=2, random_state=0
    ... )
    >>> (table["auc"] > 0.8).to_dict()
    {'none': True, 'partial': True, 'full': False}
    """
    options["random_state"] = _fixed_seed(random_state)
    rows = {}
    for mode in MODES:
        result = validate_signature(selector, estimator, X, y, mode=mode, **options)
        summary = result.to_frame()
        rows[mode] = {
            "leaky": result.leaky,
            **summary["mean"],
            **summary["sd"].add_suffix("_sd"),
            "n_empty_folds": result.n_empty_folds,
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("mode")


def _fixed_seed(random_state: RandomState) -> int:
    """Keep an integer as it is, so that the splits are those of scikit-learn."""
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    return spawn_seeds(random_state, 1)[0]


def _split_at_selection(selector: Any, estimator: Any) -> tuple[Any, Any]:
    """Move the steps after the selector, which an empty panel breaks, to the fit."""
    head = check_selector(selector)
    if isinstance(selector, Pipeline) and len(head) < len(selector):
        estimator = make_pipeline(selector[len(head) :], estimator)
    return head, estimator


def _pool(
    outcomes: Sequence[FoldOutcome], folds: Positions, is_case: NDArray[np.bool_]
) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """Put each fold's predictions in their samples' places, one row per repeat."""
    # Empty folds all get one answer. A training fold's own majority would do worse
    # than chance, since it is the minority of the held-out fold.
    called = np.full(folds.shape, is_case.mean() > 0.5)
    scores = np.zeros(folds.shape)
    n_splits = len(outcomes) // len(folds)
    for repeat, fold_of in enumerate(folds):
        scored = np.zeros(len(is_case), dtype=bool)
        for fold in range(n_splits):
            outcome = outcomes[repeat * n_splits + fold]
            if outcome.score is not None:
                test = fold_of == fold
                called[repeat, test] = outcome.called
                scores[repeat, test] = outcome.score
                scored |= test
        if scored.any() and not scored.all():
            scores[repeat, ~scored] = np.median(scores[repeat, scored])
    return called, scores
