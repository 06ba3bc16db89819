"""From a study's cases and controls to the cross-validated performance of a panel."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..feature_selection import METHODS
from ..io import Comparison
from ..model_selection import SignatureValidation
from ._adjusted_auc import adjusted_auc
from ._panel_choice import BestPanel, cross_validate_panel, fewest_units
from ._panel_result import PanelValidation

_LARGEST_MATCHED_SET = 4
_OUTER_FOLDS = 5


def validate_panel(
    groups: Comparison,
    *,
    notes: Sequence[str],
    methods: Sequence[str],
    panel_sizes: Sequence[int],
    alpha: float | None,
    alternative: str,
    n_splits: int | None,
    random_state: int,
    **options: Any,
) -> PanelValidation:
    """Choose, impute, scale and fit within each training fold.

    The panel is the best features or, with `alpha`, the hits among them. Of several
    methods or sizes, an inner cross-validation picks one. `options` go to
    `validate_signature`.
    """
    candidates = {
        f"the best {size} by {method}": METHODS[method](
            alternative=alternative,
            max_features=size,
            **({"min_features": size} if alpha is None else {"alpha": alpha}),
        )
        for size in sorted({min(size, groups.X.shape[1]) for size in panel_sizes})
        for method in methods
    }
    X, is_case = groups.X.to_numpy(), (groups.y == groups.pos_label).to_numpy()
    together = _held_out_together(groups)
    units = np.arange(len(X)) if together is None else pd.factorize(together)[0]
    fewest = fewest_units(units, is_case)
    n_splits = n_splits or min(_OUTER_FOLDS, fewest)
    _check_folds(n_splits, fewest, len(candidates) > 1, together)
    confounders = {"covariates": groups.covariates, "strata": groups.strata}
    params = {name: value for name, value in confounders.items() if value is not None}
    final = BestPanel(candidates, random_state).fit(X, is_case, units, **params)
    result = cross_validate_panel(
        final,
        X,
        is_case,
        groups=None if together is None else units,
        params={"units": units, **params},
        n_splits=n_splits,
        random_state=random_state,
        **options,
    )

    at_specificity = f"sensitivity at {100 * result.target_specificity:g}% specificity"
    metrics = result.per_repeat.rename(
        columns={"auc": "AUC", "sensitivity_at_specificity": at_specificity}
    )
    notes = [*notes, *_describe(groups, final, result, alpha)]
    if together is not None:
        notes.append(f"Samples with the same {together.name!r} are held out together.")
    if params:
        metrics["adjusted AUC"] = adjusted_auc(result.scores, is_case, groups)
        notes.append(
            "The adjusted AUC is what the panel adds to the covariates and strata; the "
            "other figures include whatever it shares with them."
        )
    performance = pd.DataFrame({"mean": metrics.mean(), "sd": metrics.std()})
    panel = pd.DataFrame(
        {
            "feature": groups.X.columns,
            "in_panel": final.get_support(),
            "qvalue": final.selector_.qvalues_,
            "share_of_folds": result.selection_frequency.to_numpy(),
        }
    )
    panel = panel[panel["in_panel"] | (panel["share_of_folds"] > 0)]
    return PanelValidation(
        tuple(notes),
        performance.reset_index(names="metric"),
        panel.sort_values(
            ["in_panel", "share_of_folds", "qvalue"], ascending=[False, False, True]
        ),
    )


def _check_folds(
    n_splits: int, fewest: int, nested: bool, together: pd.Series | None
) -> None:
    """Refuse folds that leave fewer than two of a group for the innermost fit."""
    unit = "sample(s)" if together is None else f"value(s) of {together.name!r}"
    left = fewest - math.ceil(fewest / n_splits)
    if n_splits > fewest:
        remedy = "Lower `n_splits`."
    elif left < 2 + nested:
        remedy = "Too few would be left to choose a panel from."
    else:
        return
    raise ValueError(
        f"The smaller group has {fewest} {unit}, for {n_splits} fold(s). {remedy}"
    )


def _describe(
    groups: Comparison,
    final: BestPanel,
    result: SignatureValidation,
    alpha: float | None,
) -> list[str]:
    is_case = groups.y == groups.pos_label
    n_repeats, n_splits = result.n_selected.shape
    rule = "" if alpha is None else f", if they pass an FDR of {alpha:g}"
    notes = [
        f"Cases: {is_case.sum()} {groups.pos_label!r}. Controls: {(~is_case).sum()} "
        f"{groups.y[~is_case].iloc[0]!r}.",
        f"Panel: {final.name_}{rule}, in a logistic regression. It is chosen anew in "
        f"each of {n_splits} folds, in {n_repeats} split(s) of the samples.",
    ]
    if len(final.candidates) > 1:
        notes.append(
            f"An inner cross-validation picked it from {len(final.candidates)} "
            "methods and sizes, and does so again in each fold."
        )
    if result.n_empty_folds:
        notes.append(
            f"Nothing was selected in {result.n_empty_folds} of {result.n_folds} "
            "folds, which count as predictions at chance."
        )
    return notes


def _held_out_together(groups: Comparison) -> pd.Series | None:
    """Return the subjects or else the matched sets, which a fold must not split."""
    if groups.subjects is not None or groups.strata is None:
        return groups.subjects
    is_matched = groups.strata.value_counts().median() <= _LARGEST_MATCHED_SET
    return groups.strata if is_matched else None
