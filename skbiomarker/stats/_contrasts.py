"""The difference between cases and controls, with its standard errors."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel
from .._typing import Floats
from ._block import Block, dense_block
from ._moments import Moments, block_moments, hypot
from ._regression import LabelFit, fit_label, sums_by_stratum
from ._study import Study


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
        counts, effect, *rest = study.map_blocks(partial(_pooled, study), cell_bytes=2)
        return Contrast(counts, effect, effect, *rest), 1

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


def _pooled(study: Study, block: Block) -> tuple[NDArray, ...]:
    counts, effect, norms = block_moments(study, block)
    return counts, effect, *_pooled_errors(counts, norms)


@kernel
def _pooled_errors(counts: NDArray, norms: Floats) -> tuple[Floats, Floats, NDArray]:
    """Return the last three fields of a `Contrast`."""
    size = counts.shape[1]
    sd, factor, df = np.empty(size), np.empty(size), np.empty(size, np.int64)
    for j in range(size):
        df[j] = max(counts[0, j] - 1, 0) + max(counts[1, j] - 1, 0)
        sd[j] = hypot(norms[0, j], norms[1, j]) / math.sqrt(df[j])
        factor[j] = math.sqrt(1 / counts[0, j] + 1 / counts[1, j])
    return sd, factor, df


def _noisy_strata(fit: LabelFit, strata: NDArray[np.int64]) -> tuple[Floats, Floats]:
    """Return factors for the contrast's variance and df; both 1 as a rule.

    One error variance is too small if the strata that weigh most in the contrast are
    the noisiest. The model's answer stands unless the excess is beyond chance. Then
    each stratum has its own variance, on Satterthwaite's df.
    """
    weight, squares, df = sums_by_stratum(fit, strata)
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

    def work(block: Block) -> Contrast:
        moments = block_moments(study, block, spread=not study.is_adjusted)
        if not study.is_adjusted:
            return _welch(moments, moments.effect)
        fit = fit_label(study, block.values)
        if study.is_stratified:
            return _blocked_welch(fit, moments.counts, study.n_cases)
        residuals = dense_block(fit.without_label.values, block.split)
        return _welch(block_moments(study, residuals), fit.effect)

    return Contrast(*study.map_blocks(work, cell_bytes=24 if study.is_adjusted else 2))


@kernel
def _satterthwaite(errors: Floats, dfs: NDArray) -> tuple[Floats, Floats, Floats]:
    """Combine two standard errors into the last three fields of a `Contrast`."""
    size = errors.shape[1]
    sd, df = np.empty(size), np.empty(size)
    for j in range(size):
        sd[j] = hypot(errors[0, j], errors[1, j])
        first, second = (errors[0, j] / sd[j]) ** 2, (errors[1, j] / sd[j]) ** 2
        df[j] = 1 / (first**2 / dfs[0, j] + second**2 / dfs[1, j])
    return sd, np.ones(size), df


def _welch(moments: Moments, effect: Floats) -> Contrast:
    counts, df = moments.counts, moments.counts - 1.0
    with np.errstate(divide="ignore", invalid="ignore"):
        errors = moments.norms / np.sqrt(counts * df)
    estimate = np.where(np.isnan(effect), np.nan, moments.effect)
    return Contrast(counts, effect, estimate, *_satterthwaite(errors, df))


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
