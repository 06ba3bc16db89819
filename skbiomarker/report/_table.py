"""One row per feature: the tests, and how well the feature classifies."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._parallel import map_column_ranges
from ..feature_selection import BaseSelector
from ..feature_selection._base import rank_features
from ..stats import auc_test
from ..subgroups._cutoffs import upper_cutoffs
from ._data import ScreenData
from ._methods import refit, results

SPECIFICITY = 0.95


def tabulate(
    data: ScreenData, selectors: dict[str, Any], n_jobs: int | None
) -> pd.DataFrame:
    """Return the ranked table, indexed by each feature's position in X."""
    first, *others = selectors
    selector = selectors[first]
    columns = results(selector)
    order = rank_features(columns["pvalue"], columns["statistic"])
    net: Any = data.net  # the score functions take a checked matrix too
    ranks = auc_test(net, data.is_case, n_jobs=n_jobs)
    sides = _tested_sides(selector, data, ranks.statistic)
    auc = np.where(sides > 0, ranks.statistic, 1 - ranks.statistic)
    # A marker of a few cases is on the tested side even with an AUC under 0.5.
    is_on_side = columns["selected"] | (columns["pvalue"] <= 0.05) | (auc >= 0.5)
    leaning = np.where(is_on_side, sides, -sides)
    if getattr(selector, "alternative", None) == "two-sided":
        leaning = sides
    direction = np.where(leaning > 0, "higher", "lower").astype(object)
    direction[np.isnan(auc) | ((auc == 0.5) & (ranks.effect == 0))] = None
    sensitivity, cutoff = _at_cutoff(data, sides, n_jobs)
    table = pd.DataFrame(
        {
            "feature": data.features,
            **columns,
            "direction": direction,
            "auc": auc,
            "sensitivity": sensitivity,
            "cutoff": cutoff,
            "n_cases": ranks.n_cases,
            "n_controls": ranks.n_controls,
            "effect": ranks.effect,
        }
    ).iloc[order]
    if isinstance(selector, BaseSelector):
        # A subclass may sort its summary in another way than `order`.
        own = BaseSelector.summary(selector).set_axis(table.index)
        if own["significant"].equals(own["selected"]) or own["qvalue"].isna().all():
            own = own.drop(columns="significant")
        table = table.assign(**own)
    for name in others:
        table[f"qvalue_{name}"] = results(selectors[name])["qvalue"][order]
    if table[["pvalue", "statistic"]].isna().all(axis=None):
        table = table.sort_values(["selected", "auc"], ascending=False, kind="stable")
    return table


def _tested_sides(selector: Any, data: ScreenData, auc: NDArray[Any]) -> NDArray[Any]:
    """Return 1 where the p-value is that of higher values, and -1 of lower ones."""
    alternative = getattr(selector, "alternative", None)
    if alternative in ("greater", "less"):
        return np.full(len(auc), 1 if alternative == "greater" else -1)
    is_lower = auc < 0.5
    if alternative == "two-sided":
        up, down = (
            refit(selector, data, side).pvalues_ for side in ("greater", "less")
        )
        is_lower = np.where(np.isclose(up, down, atol=0), is_lower, down < up)
    return np.where(is_lower, -1, 1)


def _at_cutoff(
    data: ScreenData, sides: NDArray[Any], n_jobs: int | None
) -> NDArray[np.float64]:
    """Return a row of sensitivities and one of cut-offs."""

    def describe(start: int, stop: int) -> list[NDArray[np.float64]]:
        values = data.net.dense(start, stop) * sides[start:stop]
        cutoffs = upper_cutoffs(values[~data.is_case], SPECIFICITY)
        cases = values[data.is_case]
        n_cases = (~np.isnan(cases)).sum(axis=0)
        n_cases = np.where((n_cases > 0) & ~np.isnan(cutoffs), n_cases, np.nan)
        return [(cases > cutoffs).sum(axis=0) / n_cases, cutoffs * sides[start:stop]]

    return np.hstack(map_column_ranges(describe, data.net.shape, n_jobs=n_jobs))


def plain_pvalues(table: pd.DataFrame) -> NDArray[np.float64]:
    """Return p-values that are uniform under the null, which weighted ones are not."""
    return table.get("pvalue_shift", table["pvalue"]).to_numpy()
