"""Tests of the difference of means."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import comb

from .._docstrings import shared_docs
from .._parallel import map_column_ranges
from .._validation import warn
from ..exceptions import DataWarning
from ._block import Block
from ._contrasts import Contrast, pooled_contrast, welch_contrast
from ._null._student import student_tail
from ._scores import Scores
from ._study import Study, check_study
from ._variance_prior import fit_variance_prior


@shared_docs
def t_test(
    X: ArrayLike,
    y: ArrayLike,
    *,
    alternative: str = "greater",
    pos_label: object = None,
    n_jobs: int | None = None,
    covariates: ArrayLike | None = None,
    strata: ArrayLike | None = None,
) -> Scores:
    """Test each feature with Student's pooled-variance t.

    Covariates and strata are terms of the linear model, so pairs give the paired t.

    Parameters
    ----------
    {data}
    {options}
    {confounders}

    Returns
    -------
    Scores
        The t statistic. NaN for a constant feature; infinite, with the permutation
        p-value, for one that is constant within each group.

    Examples
    --------
    >>> X, y = [[4], [5], [6], [8], [1], [2], [3], [4]], [1] * 4 + [0] * 4
    >>> statistic, pvalue = t_test(X, y)
    >>> print(statistic.round(4), pvalue.round(4))
    [3.0361] [0.0115]
    """
    study = check_study(X, y, alternative, pos_label, covariates, strata, n_jobs)
    contrast, df_share = pooled_contrast(study)
    return _t_scores(study, contrast._replace(df=contrast.df * df_share))


@shared_docs
def welch_test(
    X: ArrayLike,
    y: ArrayLike,
    *,
    alternative: str = "greater",
    pos_label: object = None,
    n_jobs: int | None = None,
    covariates: ArrayLike | None = None,
    strata: ArrayLike | None = None,
) -> Scores:
    """Test each feature with Welch's t, which allows the groups unequal variances.

    It works on what a fit on the covariates leaves. Strata are blocks of a linear
    model with robust standard errors, so pairs give the paired t.

    Parameters
    ----------
    {data}
    {options}
    {confounders}

    Returns
    -------
    Scores
        The t statistic, on Satterthwaite's degrees of freedom. NaN for a constant
        feature, or with under two values in a group.

    Examples
    --------
    >>> X, y = [[4], [5], [6], [8], [1], [2], [3], [4]], [1] * 4 + [0] * 4
    >>> statistic, pvalue = welch_test(X, y)
    >>> print(statistic.round(4), pvalue.round(4))
    [3.0361] [0.0125]
    """
    study = check_study(X, y, alternative, pos_label, covariates, strata, n_jobs)
    return _t_scores(study, welch_contrast(study))


@shared_docs
def moderated_t_test(
    X: ArrayLike,
    y: ArrayLike,
    *,
    alternative: str = "greater",
    pos_label: object = None,
    n_jobs: int | None = None,
    covariates: ArrayLike | None = None,
    strata: ArrayLike | None = None,
) -> Scores:
    """Test each feature with a t whose variance borrows from the others (Smyth 2004).

    The result equals limma's ``eBayes``, except that features without variance are
    left out of the prior. Covariates and strata are terms of the linear model.

    Parameters
    ----------
    {data}
    {options}
    {confounders}

    Returns
    -------
    Scores
        The moderated t statistic. NaN for a constant feature.

    Examples
    --------
    >>> X, y = [[4, 2], [5, 9], [6, 20], [1, 1], [2, 5], [3, 12]], [1] * 3 + [0] * 3
    >>> statistic, pvalue = moderated_t_test(X, y)
    >>> print(statistic.round(4), pvalue.round(4))
    [3.4441 0.7687] [0.0098 0.2391]
    """
    study = check_study(X, y, alternative, pos_label, covariates, strata, n_jobs)
    contrast, df_share = pooled_contrast(study)
    varies = (contrast.sd > 0) | (np.abs(contrast.estimate) > 0)
    df = np.where(varies, np.maximum(contrast.df, 0), 0)
    prior = fit_variance_prior(contrast.sd, df)
    sd = np.where(varies, prior.posterior_sd(contrast.sd, df), np.nan)
    df = np.minimum(df + prior.df, df.sum()) * df_share
    return _t_scores(study, contrast._replace(sd=sd, df=df))


def _t_scores(study: Study, contrast: Contrast) -> Scores:
    with np.errstate(divide="ignore", invalid="ignore"):
        t = contrast.estimate / (contrast.sd * contrast.factor)
    t = np.abs(t) if len(study.signs) == 2 else study.signs[0] * t
    parts = map_column_ranges(
        lambda start, stop: student_tail(t[start:stop], contrast.df[start:stop]),
        (1, len(t)),
        n_jobs=study.n_jobs,
        cells=2**14,
    )
    pvalue = np.concatenate(parts)
    n1, n0 = contrast.counts
    if (perfect := np.flatnonzero(np.isinf(t))).size:
        warn(
            f"{len(perfect)} feature(s) differ between the groups but not within them, "
            f"the first in column {study.matrix.name(perfect[0])!r}. Their t is "
            "infinite, and their p-value is the chance of such a split.",
            DataWarning,
        )
        chance = _chance_of_the_labels(study.subset(perfect))
        pvalue[perfect] = np.where(t[perfect] > 0, chance, 1.0)
    pvalue = np.minimum(len(study.signs) * pvalue, 1)
    return Scores(t, pvalue, effect=contrast.effect, n_cases=n1, n_controls=n0)


def _chance_of_the_labels(study: Study) -> NDArray[np.float64]:
    """Return one over the relabellings of each feature's values within the strata."""
    samples = np.arange(len(study.order))
    cells = 2 * study.strata + (samples < study.n_cases)
    shape = 2 * study.strata.max() + 2, len(samples)
    members = sparse.csr_array((np.ones(len(samples)), (cells, samples)), shape)

    def work(block: Block) -> tuple[NDArray[np.float64]]:
        counts = members @ ~np.isnan(block.values.T)
        n0, n1 = counts[::2], counts[1::2]
        return (np.prod(1 / comb(n0 + n1, n1), axis=0),)

    return study.map_blocks(work, dense=True)[0]
