"""What a panel's scores add to the covariates and strata."""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from .._validation._confounders import check_covariates, check_strata, fit_residuals
from ..io import Comparison


def adjusted_auc(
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
