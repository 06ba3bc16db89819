"""From a study's cases and controls to the cross-validated performance of a panel."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import rankdata
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from .._validation import check_option
from .._validation._confounders import check_covariates, check_strata, fit_residuals
from ..feature_selection import METHODS
from ..io import Comparison
from ..model_selection import validate_signature

_SHOWN = 20
_LARGEST_MATCHED_SET = 4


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
        SAVE


def validate_panel(
    groups: Comparison,
    *,
    notes: Sequence[str],
    method: str,
    panel_size: int,
    alpha: float | None,
    alternative: str,
    specificity: float,
    n_splits: int,
    n_repeats: int,
    random_state: int,
    n_jobs: int | None,
) -> PanelValidation:
    """Choose, impute, scale and fit within each training fold.

    The panel is the best `panel_size` features or, with `alpha`, the hits among them.
    """
    check_option("method", method, METHODS)
    size = min(panel_size, groups.X.shape[1])
    rule = {"min_features": size} if alpha is None else {"alpha": alpha}
    selector = METHODS[method](alternative=alternative, max_features=size, **rule)
    classifier = make_pipeline(
        SimpleImputer(strategy="median", keep_empty_features=True),
        StandardScaler(),
        LogisticRegression(class_weight="balanced", max_iter=1000),
    )
    X, is_case = groups.X.to_numpy(), (groups.y == groups.pos_label).to_numpy()
    confounders = {"covariates": groups.covariates, "strata": groups.strata}
    params = {name: value for name, value in confounders.items() if value is not None}
    ranking = selector.fit(X, is_case, **params)
    together = _held_out_together(groups)
    result = validate_signature(
        selector,
        classifier,
        X,
        groups.y.to_numpy(),
        n_splits=n_splits,
        n_repeats=n_repeats,
        groups=None if together is None else together.to_numpy(),
        specificity=specificity,
        pos_label=groups.pos_label,
        params=params,
        random_state=random_state,
        n_jobs=n_jobs,
    )

    at_specificity = f"sensitivity at {100 * specificity:g}% specificity"
    metrics = result.per_repeat.rename(
        columns={"auc": "AUC", "sensitivity_at_specificity": at_specificity}
    )
    controls = groups.y[~is_case].iloc[0]
    notes = [
        *notes,
        f"Cases: {is_case.sum()} {groups.pos_label!r}. Controls: {(~is_case).sum()} "
        f"{controls!r}.",
        f"Panel: the best {size} features by {method}"
        + ("" if alpha is None else f" that pass an FDR of {alpha:g}")
        + f", in a logistic regression; {n_splits} folds, repeated {n_repeats} times.",
    ]
    if together is not None:
        notes.append(f"Samples with the same {together.name!r} are held out together.")
    if params:
        metrics["adjusted AUC"] = _adjusted_auc(result.scores, is_case, groups)
        notes.append(
            "The adjusted AUC is what the panel adds to the covariates and strata; the "
            "other figures include whatever it shares with them."
        )
    panel = pd.DataFrame(
        {
            "feature": groups.X.columns,
            "in_panel": ranking.get_support(),
            "qvalue": ranking.qvalues_,
            "share_of_folds": result.selection_frequency.to_numpy(),
        }
    )
    panel = panel[panel["in_panel"] | (panel["share_of_folds"] > 0)]
    return PanelValidation(
        tuple(notes),
        metrics.agg(["mean", "std"])
        .T.set_axis(["mean", "sd"], axis=1)
        .reset_index(names="metric"),
        panel.sort_values(
            ["in_panel", "share_of_folds", "qvalue"], ascending=[False, False, True]
        ),
    )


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
