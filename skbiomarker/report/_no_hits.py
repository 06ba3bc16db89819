"""Why a screen found nothing, and what it could have found."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import chdtri, ndtr, stdtrit

from ..io._names import counted, listed
from ._data import ScreenData
from ._finding import Finding
from ._methods import refit, results

_POWER = 0.8


def explain(
    data: ScreenData, selectors: dict[str, Any], table: pd.DataFrame
) -> tuple[Finding, ...]:
    """Give the best q-value, the hits elsewhere, and the limits of this sample size."""
    first, *others = selectors
    selector = selectors[first]
    n_tested = int(table["pvalue"].notna().sum())
    if not n_tested:
        text = (
            "No feature has a p-value: each is constant or has too few values in a "
            "group, or the method gives none."
        )
        return (Finding("Nothing was tested", text),)
    best = table.iloc[0]
    findings = [
        Finding(
            "The best q-value",
            f"It is {table['qvalue'].min():.2g}, for {best['feature']!r} (p = "
            f"{best['pvalue']:.2g}, among {counted(n_tested, 'test')}).",
        )
    ]
    alternative = getattr(selector, "alternative", None)
    if alternative in ("greater", "less"):
        findings.append(_other_direction(selector, data))
    if others:
        counts = (
            f"{n} has {counted(selectors[n].get_support().sum(), 'hit')}"
            for n in others
        )
        findings.append(Finding("Other methods", f"{'; '.join(counts)}."))
    is_corrected = getattr(selector, "correction", "bh") is not None
    level = getattr(selector, "alpha", 0.1) / (n_tested if is_corrected else 1)
    level /= 2 if alternative == "two-sided" else 1
    n_cases, n_controls = (
        int(table[n][table["pvalue"].notna()].median())
        for n in ("n_cases", "n_controls")
    )
    findings.append(_detectable(n_cases, n_controls, level))
    return tuple(findings)


def _other_direction(selector: Any, data: ScreenData) -> Finding:
    side, word = (
        ("less", "lower")
        if selector.alternative == "greater"
        else ("greater", "higher")
    )
    other = results(refit(selector, data, side))
    hits = np.flatnonzero(other["selected"])
    if not hits.size:
        best = np.fmin.reduce(other["qvalue"])
        text = (
            f"Looking for {word} values gives no hits either; the best q-value is "
            f"{best:.2g}."
        )
    else:
        names = data.features[hits[np.argsort(other["pvalue"][hits], stable=True)]]
        text = (
            f"Looking for {word} values in cases gives {counted(len(hits), 'hit')}: "
            f"{listed(names, 4)}. Check which group are the cases; if either direction "
            "is of interest, use --alternative two-sided."
        )
    return Finding("The other direction", text, hits.size > 0)


def detectable_shift(n_cases: int, n_controls: int, level: float) -> float:
    """Return the shift, in SDs, at which a one-sided t test has 80% power."""
    df = n_cases + n_controls - 2
    critical = -stdtrit(df, level)
    # The power of a z test, averaged over the quantiles of the estimated SD.
    sds = np.sqrt(chdtri(df, (np.arange(200) + 0.5) / 200) / df)
    shift = brentq(
        lambda d: ndtr(d - critical * sds).mean() - _POWER, 0, 4 * critical + 4
    )
    return shift * np.sqrt(1 / n_cases + 1 / n_controls)


def cases_needed(n_cases: int, n_controls: int, level: float) -> int | None:
    """Count the cases that must outrank every control for a p-value of `level`."""
    taken = np.arange(n_cases)
    is_enough = np.cumprod((n_cases - taken) / (n_cases + n_controls - taken)) <= level
    return int(is_enough.argmax()) + 1 if is_enough.any() else None


def _detectable(n_cases: int, n_controls: int, level: float) -> Finding:
    text = (
        f"With {counted(n_cases, 'case')} and {counted(n_controls, 'control')}, a "
        f"lone marker needs p ≤ {level:.2g}."
    )
    if n_cases + n_controls > 2 and level < 0.5:
        shift = detectable_shift(n_cases, n_controls, level)
        text += (
            f" A t test has {_POWER:.0%} power for a shift of {shift:,.1f} SD in all "
            "cases."
        )
    if needed := cases_needed(n_cases, n_controls, level):
        text += (
            f" A marker of a subtype gets there if {needed} of the cases "
            f"({needed / n_cases:.0%}) lie beyond every control."
        )
    else:
        text += " A rank test cannot get there, even if the groups do not overlap."
    text += " Weaker markers may well exist; 'skbiomarker power' sizes a larger study."
    return Finding("What this sample size could detect", text)
