"""Checks of the measurements: p-values, missing values, scale and odd samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtr
from sklearn.utils.extmath import randomized_svd

from .._parallel import map_column_ranges
from .._typing import Floats
from ..io._names import counted, listed
from ..preprocessing._median import nan_median
from ..stats import adjust_pvalues
from ..subgroups._cutoffs import take_columns
from ._data import ScreenData
from ._finding import Finding, percent
from ._regression import added_effect

_MOST_FEATURES = 2_000
_MOST_CELLS = 2_000_000
_LEAST_FEATURES = 20  # to speak of a sample as a whole
_OUTLYING = 5  # robust SDs from the typical sample


@dataclass(frozen=True)
class Overview:
    """Evenly spaced features that vary, as robust z-scores; logged if `is_raw`."""

    scores: Floats
    is_complete: bool
    is_raw: bool


def survey(data: ScreenData) -> Overview:
    """Read enough of the features to judge the samples."""
    n_samples, n_features = data.matrix.shape
    count = min(n_features, _MOST_FEATURES, max(200, _MOST_CELLS // n_samples))
    columns = np.linspace(0, n_features - 1, count).round().astype(np.intp)
    values = take_columns(data.matrix, columns)
    is_measured = (~np.isnan(values)).sum(axis=0) >= min(4, n_samples)
    values = values[:, is_measured & (np.fmax.reduce(values) > np.fmin.reduce(values))]
    values /= np.fmax.reduce(np.abs(values), axis=None, initial=1e-300)
    is_raw = _needs_log(values)
    if is_raw:
        floor = np.fmin.reduce(np.where(values > 0, values, np.nan)) / 2
        values = np.log(np.maximum(values, floor))
    values -= nan_median(values)
    spread = 1.4826 * nan_median(np.abs(values))
    spread = np.where(spread > 0, spread, np.sqrt(np.nanmean(values**2, axis=0)))
    return Overview(values / np.fmax(spread, 1e-300), count == n_features, is_raw)


def _needs_log(values: Floats) -> bool:
    """Tell positive values that are skewed, or whose spread grows with their level."""
    if not values.size or (values < 0).any():
        return False
    values = values[:, np.nanstd(values, axis=0) > 1e-100]
    mean, sd = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    z = (values - mean) / sd
    is_binary = ((values == 0) | (values == np.fmax.reduce(values)) | np.isnan(z)).all(
        0
    )
    if is_binary.mean() > 0.5:
        return False
    skewness = np.median(np.nanmean(z * z * z, axis=0))
    if skewness > 1 and np.median(sd / mean) > 0.3:
        return True
    low, high = np.quantile(mean, [0.1, 0.9])
    is_wide = len(mean) >= _LEAST_FEATURES and high > 10 * low
    return bool(is_wide and np.polyfit(np.log(mean), np.log(sd), 1)[0] > 0.5)


def check_scale(overview: Overview) -> Finding:
    """Say whether the values look like raw intensities."""
    if not overview.is_raw:
        return Finding("Scale", "Nothing suggests that the values need a logarithm.")
    return Finding(
        "Scale",
        "The values look like raw intensities: positive, and skewed or more variable "
        "where they are higher. Tests of the mean and adjustments work better on "
        "logarithms (--log).",
        True,
    )


def check_pvalues(pvalues: Floats) -> Finding:
    """Compare the small p-values with their number by chance."""
    tested = pvalues[~np.isnan(pvalues)]
    if not tested.size:
        return Finding("P-values", "There are no p-values to check.")
    n_small = int((tested <= 0.05).sum())
    text = (
        f"{n_small:,} of {counted(len(tested), 'p-value')} are at most 0.05; chance "
        f"alone gives up to about {0.05 * len(tested):,.0f}."
    )
    is_broad = len(tested) >= 100 and n_small > 0.4 * len(tested)
    if is_broad:
        text += (
            " So broad a difference can be biology, as between tumour and normal "
            "tissue, but it is also the mark of a batch or of unequal loading."
        )
    return Finding("P-values", text, is_broad)


def count_missing(data: ScreenData) -> Floats:
    """Return each sample's share of missing values."""

    def count(start: int, stop: int) -> NDArray[np.intp]:
        return np.isnan(data.matrix.dense(start, stop)).sum(axis=1)

    shape = data.matrix.shape
    return np.sum(map_column_ranges(count, shape), axis=0) / shape[1]


def check_missing(data: ScreenData, table: pd.DataFrame, missing: Floats) -> Finding:
    """Say how much is missing, and whether that depends on the group."""
    if not missing.any():
        return Finding("Missing values", "No value is missing.")
    text = (
        f"Of all values, {percent(missing.mean())} are missing "
        f"({percent(missing[data.is_case].mean())} in cases, "
        f"{percent(missing[~data.is_case].mean())} in controls). Each feature is "
        "tested on the samples that have it."
    )
    uneven = [name[:24] for name in _unevenly_missing(table, data.is_case)]
    if len(uneven):
        text += (
            f" Missing far more often in one group: {listed(uneven, 4)}. If a blank "
            "means too low to detect, that is itself a signal, which the tests do not "
            "see: declare it with --below-detection '' (or 0, for MaxQuant)."
        )
    return Finding("Missing values", text, len(uneven) > 0 or missing.mean() > 0.3)


def _unevenly_missing(table: pd.DataFrame, is_case: NDArray[np.bool_]) -> NDArray[Any]:
    """Name the features whose presence differs between the groups, at an FDR of 5%."""
    n, n1 = len(is_case), is_case.sum()
    seen = (table["n_cases"] + table["n_controls"]).to_numpy()
    partial = (seen > 0) & (seen < n)
    seen, in_cases = seen[partial], table["n_cases"].to_numpy()[partial]
    sd = np.sqrt(seen / n * (1 - seen / n) * n1 * (n - n1) / (n - 1))
    z = (np.abs(in_cases - seen * n1 / n) - 0.5) / sd
    is_uneven = adjust_pvalues(np.minimum(2 * ndtr(-z), 1)) <= 0.05
    names = table["feature"].to_numpy()[partial][is_uneven]
    return names[np.argsort(-z[is_uneven], stable=True)]


def describe_samples(
    data: ScreenData, overview: Overview, missing: Floats
) -> pd.DataFrame:
    """Tabulate each sample's level, spread around it and missing share."""
    level = spread = np.full(len(missing), np.nan)
    components = np.full((len(missing), 2), np.nan)
    is_outlying = np.zeros(len(missing), dtype=bool)
    if overview.scores.shape[1] >= _LEAST_FEATURES:
        level = nan_median(overview.scores, axis=1)
        spread = 1.4826 * nan_median(np.abs(overview.scores - level[:, None]), axis=1)
        tame = np.clip(np.nan_to_num(overview.scores), -5, 5)
        left, sizes, _ = randomized_svd(tame - tame.mean(axis=0), 2, random_state=0)
        components = left * sizes
        # The floors keep a very even study from flagging trifles.
        for values, floor in ((np.abs(level), 0.2), (spread, 0.15), (missing, 0.04)):
            for group in (data.is_case, ~data.is_case):
                excess = values[group] - nan_median(values[group])
                usual = np.fmax(1.4826 * nan_median(np.abs(excess)), floor)
                is_outlying[group] |= excess > _OUTLYING * usual
    return pd.DataFrame(
        {
            "is_case": data.is_case,
            "level": level,
            "spread": spread,
            "missing": missing,
            "outlying": is_outlying,
            "pc1": components[:, 0],
            "pc2": components[:, 1],
        },
        index=pd.Index(data.samples, name="sample"),
    )


def check_samples(
    data: ScreenData, overview: Overview, samples: pd.DataFrame
) -> list[Finding]:
    """Name outlying and repeated samples."""
    if overview.scores.shape[1] < _LEAST_FEATURES:
        return [Finding("Samples", "There are too few features to judge the samples.")]
    findings = [Finding("Samples", "No sample stands apart from the others.")]
    if len(odd := samples.index[samples["outlying"]]):
        text = (
            f"Outlying in overall level, spread or missing values: {listed(odd)}. A "
            "few such cases can pass for a subtype; see whether the hits hold without "
            "them (--drop ID)."
        )
        findings = [Finding("Samples", text, True)]
    rows = pd.Series([row.tobytes() for row in overview.scores])
    is_informative = (np.abs(overview.scores) > 0).sum(axis=1) >= _LEAST_FEATURES
    if len(twins := samples.index[rows.duplicated(keep=False) & is_informative]):
        text = (
            f"These samples have the same values as another: {listed(twins)}. Counted "
            "twice, a sample overstates the evidence."
        )
        findings.append(Finding("Repeated samples", text, True))
    return findings


def check_level(data: ScreenData, samples: pd.DataFrame) -> list[Finding]:
    """Warn if the typical feature differs between the groups."""
    level = samples["level"].to_numpy()
    gap = nan_median(level[data.is_case]) - nan_median(level[~data.is_case])
    if not abs(gap) > 0.2:
        return []
    label = data.is_case[None].astype(np.float64)
    (pvalue,) = added_effect(level[None], data.design, data.strata, label)
    text = (
        f"Cases are {'higher' if gap > 0 else 'lower'} than controls across the board, "
        f"by {abs(gap):.1f} SD in the typical feature (p = {pvalue:.1g}). If that is "
        "loading or dilution, equalise the samples (--normalize median)."
    )
    return [Finding("Overall level", text, True)] if pvalue < 0.01 else []
