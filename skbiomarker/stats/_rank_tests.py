"""Permutation tests of the ranks."""

import math

from numpy.typing import ArrayLike

from .._docstrings import shared_docs
from .._validation import check_number, warn
from ..exceptions import SampleSizeWarning
from ._rank_screen import rank_scores
from ._rank_statistics import AUC, KolmogorovSmirnov, PartialAUC, Sensitivity
from ._scores import Scores
from ._study import Study, check_study


@shared_docs
def ks_test(
    X: ArrayLike,
    y: ArrayLike,
    *,
    alternative: str = "greater",
    pos_label: object = None,
    n_jobs: int | None = None,
    covariates: ArrayLike | None = None,
    strata: ArrayLike | None = None,
) -> Scores:
    """Test each feature with the one-sided Kolmogorov-Smirnov distance.

    Parameters
    ----------
    {data}
    {options}
    {confounders}

    Returns
    -------
    Scores
        The largest excess of the controls' distribution function over the cases', and
        its permutation p-value.

    Examples
    --------
    >>> X, y = [[2], [2], [3], [3], [3], [1], [1], [2], [2], [2]], [1] * 5 + [0] * 5
    >>> statistic, pvalue = ks_test(X, y)
    >>> print(statistic.round(4), pvalue.round(4))
    [0.6] [0.0833]
    """
    study = check_study(X, y, alternative, pos_label, covariates, strata, n_jobs)
    return rank_scores(study, KolmogorovSmirnov())


@shared_docs
def mann_whitney_test(
    X: ArrayLike,
    y: ArrayLike,
    *,
    alternative: str = "greater",
    pos_label: object = None,
    n_jobs: int | None = None,
    covariates: ArrayLike | None = None,
    strata: ArrayLike | None = None,
) -> Scores:
    """Test each feature with the Mann-Whitney rank-sum test.

    Parameters
    ----------
    {data}
    {options}
    {confounders}

    Returns
    -------
    Scores
        U, the pairs in which the case outranks the control with ties counting one
        half, and its permutation p-value.

    Examples
    --------
    >>> X, y = [[9], [7], [7], [2], [8], [7], [7], [3], [1]], [1] * 4 + [0] * 5
    >>> statistic, pvalue = mann_whitney_test(X, y)
    >>> print(statistic.round(4), pvalue.round(4))
    [12.] [0.3651]
    """
    study = check_study(X, y, alternative, pos_label, covariates, strata, n_jobs)
    return rank_scores(study, AUC(), raw=True)


@shared_docs
def auc_test(
    X: ArrayLike,
    y: ArrayLike,
    *,
    alternative: str = "greater",
    pos_label: object = None,
    n_jobs: int | None = None,
    covariates: ArrayLike | None = None,
    strata: ArrayLike | None = None,
) -> Scores:
    """Test each feature by the area under its ROC curve.

    Parameters
    ----------
    {data}
    {options}
    {confounders}

    Returns
    -------
    Scores
        The AUC, and the p-value of :func:`mann_whitney_test`.

    Examples
    --------
    >>> X, y = [[9], [7], [7], [2], [8], [7], [7], [3], [1]], [1] * 4 + [0] * 5
    >>> statistic, pvalue = auc_test(X, y)
    >>> print(statistic.round(4), pvalue.round(4))
    [0.6] [0.3651]
    """
    study = check_study(X, y, alternative, pos_label, covariates, strata, n_jobs)
    return rank_scores(study, AUC())


@shared_docs
def pauc_test(
    X: ArrayLike,
    y: ArrayLike,
    *,
    max_fpr: float = 0.05,
    alternative: str = "greater",
    pos_label: object = None,
    n_jobs: int | None = None,
    covariates: ArrayLike | None = None,
    strata: ArrayLike | None = None,
) -> Scores:
    """Test each feature by the high-specificity part of its ROC curve.

    This finds markers that are high in only some of the cases.

    Parameters
    ----------
    {data}
    max_fpr : float, default=0.05
        The area is taken over false-positive rates from 0 to this.
    {options}
    {confounders}

    Returns
    -------
    Scores
        The raw partial area, at most `max_fpr`, and its permutation p-value. Ties are
        diagonal segments of the curve.

    Examples
    --------
    >>> X, y = [[9], [7], [7], [2], [8], [7], [7], [3], [1]], [1] * 4 + [0] * 5
    >>> statistic, pvalue = pauc_test(X, y, max_fpr=0.3)
    >>> print(statistic.round(4), pvalue.round(4))
    [0.0812] [0.3413]
    """
    study = check_study(X, y, alternative, pos_label, covariates, strata, n_jobs)
    fpr = check_number("max_fpr", max_fpr, 0, 1, closed="right")
    _warn_if_few_controls(study, fpr)
    return rank_scores(study, PartialAUC(fpr))


@shared_docs
def sensitivity_test(
    X: ArrayLike,
    y: ArrayLike,
    *,
    specificity: float = 0.95,
    alternative: str = "greater",
    pos_label: object = None,
    n_jobs: int | None = None,
    covariates: ArrayLike | None = None,
    strata: ArrayLike | None = None,
) -> Scores:
    """Test each feature by its sensitivity at a fixed specificity.

    Parameters
    ----------
    {data}
    specificity : float, default=0.95
        The cut-off is the lowest control that at least this share of the controls
        does not exceed.
    {options}
    {confounders}

    Returns
    -------
    Scores
        The share of cases strictly above the cut-off, and its permutation p-value.

    Examples
    --------
    >>> X, y = [[9], [7], [7], [2], [8], [7], [7], [3], [1]], [1] * 4 + [0] * 5
    >>> statistic, pvalue = sensitivity_test(X, y, specificity=0.6)
    >>> print(statistic.round(4), pvalue.round(4))
    [0.25] [0.7302]
    """
    study = check_study(X, y, alternative, pos_label, covariates, strata, n_jobs)
    fpr = 1 - check_number("specificity", specificity, 0, 1, closed="right")
    _warn_if_few_controls(study, fpr)
    return rank_scores(study, Sensitivity(fpr))


def _warn_if_few_controls(study: Study, fpr: float) -> None:
    if fpr and fpr * study.n_controls < 1 - 1e-9:
        warn(
            f"{study.n_controls} controls are too few for a specificity of "
            f"{1 - fpr:g}, which needs {math.ceil(1 / fpr - 1e-9)}. The test counts "
            "the cases above the most extreme control; its p-values remain valid.",
            SampleSizeWarning,
        )
