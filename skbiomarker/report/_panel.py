"""From a study's cases and controls to the cross-validated performance of a panel."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, clone
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from .._validation._confounders import check_covariates, check_strata, fit_residuals
from ..exceptions import EmptySelectionWarning, SampleSizeWarning
from ..feature_selection import METHODS
from ..io import Comparison
from ..model_selection import SignatureValidation, validate_signature
from ._output import to_csv, write_files

_SHOWN = 20
_LARGEST_MATCHED_SET = 4
_OUTER_FOLDS, _INNER_FOLDS = 5, 3


@dataclass(frozen=True, eq=False)
class PanelValidation:
    """The held-out performance of a way to choose a panel, and what it chooses."""

    notes: tuple[str, ...]
    performance: pd.DataFrame
    panel: pd.DataFrame

    def to_text(self) -> str:
        """Return the summary for a terminal."""
        chosen = self.panel[self.panel["in_panel"]].drop(columns="in_panel")
        table = chosen.head(_SHOWN).to_string(
            index=False,
            max_colwidth=40,
            formatters={"qvalue": "{:.2g}".format, "share_of_folds": "{:.0%}".format},
        )
        return "\n".join(
            [
                *self.notes,
                "",
                "On held-out samples (sd is over the splits, not a standard error):",
                self.performance.set_index("metric")
                .rename_axis(None)
                .to_string(float_format="%.3f", na_rep="-"),
                "",
                f"Features in the panel chosen from all samples: {len(chosen)}.",
                *([table] if len(chosen) else []),
            ]
        )

    def save(self, directory: Path) -> None:
        """Write performance.csv and panel.csv, both or neither."""
        tables = {"performance.csv": self.performance, "panel.csv": self.panel}
        write_files(directory, {k: to_csv(table) for k, table in tables.items()})


class _BestPanel(BaseEstimator):
    """The candidate selector with the best AUC in an inner cross-validation."""

    def __init__(self, candidates: dict[str, Any], random_state: int) -> None:
        self.candidates = candidates
        self.random_state = random_state

    def fit(
        self, X: NDArray[Any], y: NDArray[np.bool_], units: Any, **confounders: Any
    ) -> Self:
        def inner_auc(name: str) -> float:
            return _cross_validate(
                self.candidates[name],
                X,
                y,
                groups=units,
                params=confounders,
                n_splits=min(_INNER_FOLDS, _fewest_units(units, y)),
                n_repeats=1,
                random_state=self.random_state,
                progress=False,
            ).auc

        names = list(self.candidates)
        self.name_ = max(names, key=inner_auc) if names[1:] else names[0]
        with warnings.catch_warnings():
            # Whether a fold could reach significance is no concern of a ranking.
            warnings.simplefilter("ignore", SampleSizeWarning)
            self.selector_ = clone(self.candidates[self.name_]).fit(X, y, **confounders)
        return self

    def get_support(self) -> NDArray[np.bool_]:
        return self.selector_.get_support()


def _cross_validate(selector: Any, *data: Any, **options: Any) -> SignatureValidation:
    classifier = make_pipeline(
        SimpleImputer(strategy="median", keep_empty_features=True),
        StandardScaler(),
        LogisticRegression(class_weight="balanced", max_iter=1000),
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SampleSizeWarning)
        warnings.simplefilter("ignore", EmptySelectionWarning)  # the notes count them
        return validate_signature(selector, classifier, *data, **options)


def _fewest_units(units: NDArray[np.intp], is_case: NDArray[np.bool_]) -> int:
    return min(len(np.unique(units[side])) for side in (is_case, ~is_case))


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
    fewest = _fewest_units(units, is_case)
    n_splits = n_splits or min(_OUTER_FOLDS, fewest)
    _check_folds(n_splits, fewest, len(candidates) > 1, together)
    confounders = {"covariates": groups.covariates, "strata": groups.strata}
    params = {name: value for name, value in confounders.items() if value is not None}
    final = _BestPanel(candidates, random_state).fit(X, is_case, units, **params)
    result = _cross_validate(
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
        metrics["adjusted AUC"] = _adjusted_auc(result.scores, is_case, groups)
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
    final: _BestPanel,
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


def _adjusted_auc(
    scores: NDArray[np.float64], is_case: NDArray[np.bool_], groups: Comparison
) -> NDArray[np.float64]:
    """Return each repeat's AUC within strata, net of the covariates' effect.

    Choosing features fairly does not stop a classifier from recognising the site.
    """
    strata = check_strata(groups.strata, is_case)
    design = check_covariates(groups.covariates, is_case, strata)
    if len(design):
        scores = np.array([_net_of(design, row, is_case, strata) for row in scores])
    wins, pairs = np.zeros(len(scores)), 0
    for stratum in np.unique(strata):
        cases = is_case[strata == stratum]
        ranks = rankdata(scores[:, strata == stratum], axis=1)
        wins += ranks[:, cases].sum(axis=1) - cases.sum() * (cases.sum() + 1) / 2
        pairs += cases.sum() * (~cases).sum()
    return wins / pairs


def _net_of(
    design: NDArray[np.float64],
    score: NDArray[np.float64],
    is_case: NDArray[np.bool_],
    strata: NDArray[np.int64],
) -> NDArray[np.float64]:
    """Remove the covariates' slopes, fitted beside the label to spare its effect."""
    label = is_case.astype(np.float64)
    own_label, own_score = (fit_residuals(v, design, strata) for v in (label, score))
    effect = own_label @ own_score / (own_label @ own_label)
    return fit_residuals(score - effect * label, design, strata) + effect * label
