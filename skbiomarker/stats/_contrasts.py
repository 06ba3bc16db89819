"""The difference between cases and controls, with its standard errors."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._typing import Floats
from ._moments import Moments, block_moments
from ._regression import LabelFit, fit_label
from ._study import Block, Study, dense_block


class Contrast(NamedTuple):
    """Per feature; the t statistic is ``estimate / (sd * factor)`` on `df` df.

    `estimate` and `sd` are both 0 for a constant feature, and NaN if a group is empty.
    """

    counts: NDArray[np.int64]
    effect: Floats
    estimate: Floats
    sd: Floats
    factor: Floats
    df: NDArray


def pooled_contrast(study: Study) -> tuple[Contrast, Floats | int]:
    """Fit the linear model with one error variance.

    Also return the share of `df` that the test may claim; see `_noisy_strata`.
    """
    if not study.is_adjusted:
        counts, effect, norms = study.map_blocks(
            partial(block_moments, study), light=True
        )
        df = np.maximum(counts - 1, 0).sum(axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):
            sd = np.hypot(*norms) / np.sqrt(df)
            factor = np.sqrt((1 / counts).sum(axis=0))
        return Contrast(counts, effect, effect, sd, factor, df), 1

    def work(block: Block) -> tuple[NDArray, ...]:
        counts = block_moments(study, block, spread=False).counts
        fit = fit_label(study, block.values)
        inflation = df_share = np.ones(len(fit.df))
        with np.errstate(divide="ignore", invalid="ignore"):
            sd = np.sqrt(np.vecdot(fit.errors, fit.errors) / fit.df)
            if study.is_stratified:
                inflation, df_share = _noisy_strata(fit, study.strata)
        factor = np.sqrt(inflation / fit.information)
        sd *= fit.without_label.scale
        return counts, fit.effect, fit.effect, sd, factor, fit.df, df_share

    *fields, df_share = study.map_blocks(work)
    return Contrast(*fields), df_share


def _noisy_strata(fit: LabelFit, strata: NDArray[np.int64]) -> tuple[Floats, Floats]:
    """Return factors for the contrast's variance and df; both 1 as a rule.

    One error variance is too small if the strata that weigh most in the contrast are
    the noisiest. The model's answer stands unless the excess is beyond chance. Then
    each stratum has its own variance, on Satterthwaite's df.
    """
    order = np.argsort(strata, kind="stable")
    starts = np.flatnonzero(np.diff(strata[order], prepend=-1))
    room = np.where(fit.leverage > 0, 1 - fit.leverage, 0)
    weight, squares, df = (
        np.add.reduceat(values[:, order], starts, axis=1)
        for values in (fit.label**2, fit.errors**2, room)
    )
    df = np.maximum(df, 1e-9)
    weight /= fit.information[:, None]
    parts = weight * squares / df
    variance = parts.sum(axis=1)
    ratio = variance / (squares.sum(axis=1) / fit.df)
    error = np.sqrt(2 * ((weight - df / fit.df[:, None]) ** 2 / df).sum(axis=1))
    is_noisy = ratio > 1 + 1e-9 + 4 * error
    df_share = np.minimum(variance**2 / (parts**2 / df).sum(axis=1) / fit.df, 1)
    return np.where(is_noisy, ratio, 1.0), np.where(is_noisy, df_share, 1.0)


def welch_contrast(study: Study) -> Contrast:
    """Give each group its own error variance."""
    if not study.is_adjusted:
        moments = Moments(*study.map_blocks(partial(block_moments, study), light=True))
        return _welch(moments, moments.effect)

    def work(block: Block) -> Contrast:
        counts = block_moments(study, block, spread=False).counts
        fit = fit_label(study, block.values)
        if study.is_stratified:
            return _blocked_welch(fit, counts, study.n_cases)
        residuals = dense_block(fit.without_label.values, block.split)
        return _welch(block_moments(study, residuals), fit.effect)

    return Contrast(*study.map_blocks(work))


def _satterthwaite(errors: Floats, df: NDArray) -> tuple[Floats, Floats, Floats]:
    """Combine two standard errors into the last three fields of a `Contrast`."""
    total = np.hypot(*errors)
    return total, np.ones_like(total), 1 / ((errors / total) ** 4 / df).sum(axis=0)


def _welch(moments: Moments, effect: Floats) -> Contrast:
    counts = moments.counts
    with np.errstate(divide="ignore", invalid="ignore"):
        errors = moments.norms / np.sqrt(counts * (counts - 1))
        estimate = np.where(np.isnan(effect), np.nan, moments.effect)
        return Contrast(counts, effect, estimate, *_satterthwaite(errors, counts - 1.0))


def _blocked_welch(fit: LabelFit, counts: NDArray[np.int64], split: int) -> Contrast:
    """Use the HC2 sandwich: Welch's t for one stratum, and the paired t for pairs."""
    weight, room = fit.label**2, np.maximum(1 - fit.leverage, 1e-12)
    variance, total, squares = (
        np.add.reduceat(values, [0, split], axis=1).T
        for values in (weight * fit.errors**2 / room, weight, weight**2 / room)
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        errors = np.sqrt(variance) / fit.information
        errors[:, (counts.min(axis=0) < 2) | (fit.df < 1)] = np.nan
        rest = _satterthwaite(errors, total**2 / squares)
    return Contrast(counts, fit.effect, fit.coefficient, *rest)
