"""Published statistics for a subset of outlying cases. They rank, but do not test."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from .._docstrings import shared_docs
from .._typing import Floats
from ._block import Block
from ._moments import block_moments
from ._study import check_study

_MAD_TO_SD = 1.4826


def _quantiles(values: Floats, *shares: float) -> Floats:
    """Return a column per share; ``nanquantile`` would loop over the rows in Python."""
    ordered = np.sort(values)
    last = np.maximum((ordered == ordered).sum(axis=1, keepdims=True) - 1, 0)
    place = last * np.array(shares)
    below = place.astype(np.intp)
    low = np.take_along_axis(ordered, below, axis=1)
    high = np.take_along_axis(ordered, np.minimum(below + 1, last), axis=1)
    return (low + (place - below) * (high - low)).T[..., None]


def _median(values: Floats) -> Floats:
    return _quantiles(values, 0.5)[0]


def _outlying_sum(cases: Floats, reference: Floats) -> Floats:
    low, median, high = _quantiles(reference, 0.25, 0.5, 0.75)
    return np.sum(cases - median, axis=1, keepdims=True, where=cases > 2 * high - low)


def _pooled_scale(pooled: Floats) -> Floats:
    return _MAD_TO_SD * _median(np.abs(pooled - _median(pooled)))


def _copa(cases: Floats, controls: Floats, pooled: Floats) -> tuple[Floats, Floats]:
    return _quantiles(cases, 0.9)[0] - _median(pooled), _pooled_scale(pooled)


def _outlier_sum(
    cases: Floats, controls: Floats, pooled: Floats
) -> tuple[Floats, Floats]:
    return _outlying_sum(cases, pooled), _pooled_scale(pooled)


def _ort(cases: Floats, controls: Floats, pooled: Floats) -> tuple[Floats, Floats]:
    within = np.hstack([cases - _median(cases), controls - _median(controls)])
    return _outlying_sum(cases, controls), _median(np.abs(within))


def _score(
    formula: Callable[[Floats, Floats, Floats], tuple[Floats, Floats]],
    X: ArrayLike,
    y: ArrayLike,
    alternative: str,
    pos_label: object,
    n_jobs: int | None,
) -> Floats:
    study = check_study(X, y, alternative, pos_label, n_jobs=n_jobs)

    def work(block: Block) -> tuple[Floats]:
        counts = block_moments(study, block, spread=False).counts
        sides = []
        for sign in study.signs:
            pooled = sign * block.values
            cases, controls = np.hsplit(pooled, [block.split])
            excess, scale = formula(cases, controls, pooled)
            sides.append((excess / np.where(scale > 0, scale, np.nan))[:, 0])
        return (np.where(counts.all(axis=0), np.max(sides, axis=0), np.nan),)

    return study.map_blocks(work, dense=True)[0]


@shared_docs
def copa_score(
    X: ArrayLike,
    y: ArrayLike,
    *,
    alternative: str = "greater",
    pos_label: object = None,
    n_jobs: int | None = None,
) -> Floats:
    """Score each feature by COPA (Tomlins et al. 2005).

    That is the cases' 90th percentile, in robust SDs from the pooled median.

    Parameters
    ----------
    {data}
    {options}

    Returns
    -------
    ndarray of shape (n_features,)
        Larger is stronger; NaN if the median absolute deviation is 0.

    Examples
    --------
    >>> X = [[x] for x in (1, 2, 3, 4, 5, 6, 2.5, 3.5, 4.5, 12, 20)]
    >>> copa_score(X, [0] * 6 + [1] * 5).round(3)
    array([5.756])
    """
    return _score(_copa, X, y, alternative, pos_label, n_jobs)


@shared_docs
def outlier_sum_score(
    X: ArrayLike,
    y: ArrayLike,
    *,
    alternative: str = "greater",
    pos_label: object = None,
    n_jobs: int | None = None,
) -> Floats:
    """Score each feature by the outlier sum (Tibshirani and Hastie 2007).

    It adds up the cases that are outliers of the pooled values, in robust SDs from
    the pooled median.

    Parameters
    ----------
    {data}
    {options}

    Returns
    -------
    ndarray of shape (n_features,)
        Larger is stronger; NaN if the median absolute deviation is 0.

    Examples
    --------
    >>> X = [[x] for x in (1, 2, 3, 4, 5, 6, 2.5, 3.5, 4.5, 12, 20)]
    >>> outlier_sum_score(X, [0] * 6 + [1] * 5).round(3)
    array([10.792])
    """
    return _score(_outlier_sum, X, y, alternative, pos_label, n_jobs)


@shared_docs
def ort_score(
    X: ArrayLike,
    y: ArrayLike,
    *,
    alternative: str = "greater",
    pos_label: object = None,
    n_jobs: int | None = None,
) -> Floats:
    """Score each feature by the outlier robust t (Wu 2007).

    It adds up the cases that are outliers by the controls' standard, in within-group
    median absolute deviations from the controls' median.

    Parameters
    ----------
    {data}
    {options}

    Returns
    -------
    ndarray of shape (n_features,)
        Larger is stronger; NaN if the median absolute deviation is 0.

    Examples
    --------
    >>> X = [[x] for x in (1, 2, 3, 4, 5, 6, 2.5, 3.5, 4.5, 12, 20)]
    >>> ort_score(X, [0] * 6 + [1] * 5).round(3)
    array([16.667])
    """
    return _score(_ort, X, y, alternative, pos_label, n_jobs)
