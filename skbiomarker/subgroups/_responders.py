"""Which samples are positive for each hit, and a small panel that covers the cases."""

from typing import Any

from numpy.typing import ArrayLike

from .._docstrings import shared_docs
from .._estimators import declared_alternative, declared_pos_label
from .._validation import (
    RandomState,
    check_alternative,
    check_count,
    check_covariates,
    check_labels,
    check_matrix,
    check_number,
    check_same_rows,
    check_strata,
)
from .._validation._features import check_features
from ._cutoffs import net_of
from ._panel import PanelRule, Responders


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
        alternative = declared_alternative(support, default="greater")
    if pos_label is None:
        pos_label = declared_pos_label(None, support)
    signs = check_alternative(alternative)
    matrix = check_matrix(X)
    is_case, _ = check_labels(y, pos_label)
    check_same_rows(X=X, y=y, covariates=covariates, strata=strata)
    codes = check_strata(strata, is_case)
    matrix = net_of(matrix, check_covariates(covariates, is_case, codes), codes)
    rule = PanelRule(specificity, signs, max_panel_size, n_permutations, random_state)
    hits = check_features("support", support, matrix)
    return rule.apply(matrix, is_case, codes, hits)
