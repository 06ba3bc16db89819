"""Annotations that are tied to the label, and whether they also move the features."""

import shlex
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._validation import fit_residuals
from ..io._names import listed
from ..stats import adjust_pvalues
from ._data import ScreenData
from ._finding import Finding
from ._quality import Overview
from ._regression import added_effect

_MOST_LEVELS = 50
_MOST_CODES = 8  # whole numbers with no more values than this are categories
_TIED = 0.05
_FDR = 0.05
_BROAD = 0.1  # of the features


class _Effects(NamedTuple):
    annotation: str
    kind: str
    status: str
    label_pvalue: float = np.nan
    n_affected: float = np.nan
    n_tested: float = np.nan


def examine_annotations(data: ScreenData, overview: Overview) -> pd.DataFrame:
    """Test each annotation against the label and, within groups, the features."""
    scores = np.clip(overview.scores.T, -3, 3)  # so that no single sample decides
    rows = {
        position: row
        for position, (name, column) in enumerate(data.annotations.items())
        if (row := _examine(str(name), column, data, scores))
    }
    return pd.DataFrame(list(rows.values()), list(rows), _Effects._fields)


def _encode(column: pd.Series) -> tuple[str, NDArray[np.float64]] | None:
    """Return the kind and the design rows; None for a constant or an identifier."""
    column = column.infer_objects()
    is_ordered = column.dtype.kind in "iufmM"
    codes, levels = pd.factorize(column if is_ordered else column.astype(str))
    is_coded = len(levels) <= min(_MOST_CODES, len(column) / 3) and (
        column.dtype.kind in "mM" or (is_ordered and (column % 1 == 0).all())
    )
    if len(levels) < 2:
        return None
    if is_ordered and not is_coded:
        return "number", column.rank(pct=True).to_numpy(np.float64)[None]
    if len(levels) > min(_MOST_LEVELS, max(2, len(column) / 2)):
        return None
    return "category", (codes == np.arange(1, len(levels))[:, None]).astype(np.float64)


def _examine(
    name: str, column: pd.Series, data: ScreenData, scores: NDArray[np.float64]
) -> _Effects | None:
    known = column.notna().to_numpy()
    if not (encoded := _encode(column[known])):
        return None
    kind, added = encoded
    label = data.is_case[known].astype(np.float64)
    if np.ptp(label) == 0:
        return _Effects(name, kind, "known in one group only")
    design, strata = data.design[:, known], data.strata[known]
    (pvalue,) = added_effect(label[None], design, strata, added)
    is_covered = np.isnan(pvalue) or _is_linear_in(column[known], design, strata)
    if data.confounders and (is_covered or name in data.adjusted_for()):
        return _Effects(name, kind, "adjusted for")
    left = fit_residuals(label, np.vstack([design, added]), strata)
    if np.abs(left).max() < 1e-8:
        return _Effects(name, kind, "determines the label")
    pvalues = added_effect(scores[:, known], np.vstack([design, label]), strata, added)
    n_affected = int((adjust_pvalues(pvalues) <= _FDR).sum())
    n_tested = int((~np.isnan(pvalues)).sum())
    status = "not tied to the label"
    if pvalue < _TIED:
        status = "confounder" if n_affected else "tied to the label"
    elif n_affected > _BROAD * n_tested:
        status = "moves the features"
    return _Effects(name, kind, status, pvalue, n_affected, n_tested)


def _is_linear_in(
    column: pd.Series, design: NDArray[np.float64], strata: NDArray[np.int64]
) -> bool:
    """Tell a number that is among the covariates, whose ranks would not be."""
    if (
        column.dtype.kind not in "iuf"
        or np.isinf(values := column.to_numpy(float)).any()
    ):
        return False
    return np.abs(fit_residuals(values, design, strata)).max() < 1e-8 * np.ptp(values)


def check_annotations(
    data: ScreenData, effects: pd.DataFrame, overview: Overview
) -> list[Finding]:
    """Warn of each annotation that could be behind the hits, the broadest first."""
    if effects.empty:
        text = "None could be checked. Site, batch, age or sex may still confound."
        return [Finding("Annotations", text)]
    ranked = effects.sort_values("n_affected", ascending=False, kind="stable")
    findings = [
        _describe(row, data, overview.is_complete)
        for row in ranked.itertuples()
        if row.status in ("confounder", "tied to the label", "moves the features")
    ]
    same = effects["annotation"][effects["status"] == "determines the label"]
    if len(same):
        text = (
            f"The group can be read from {listed(same)}. That is harmless if it "
            "restates the diagnosis. If it is a batch, site or date, no analysis can "
            "tell its effect from that of the disease."
        )
        findings.append(Finding("Annotations", text, True))
    clear = "No annotation is tied to the label beyond those adjusted for."
    if not (effects["status"] == "adjusted for").any():
        clear = "No annotation is tied to the label."
    return findings or [Finding("Annotations", clear)]


def _describe(row: Any, data: ScreenData, is_complete: bool) -> Finding:
    can_stratify = row.kind == "category" and "strata" not in data.confounders
    option = "--strata" if can_stratify else "--covariate"
    remedy = f"run again with {option} {shlex.quote(row.annotation)}"
    tied = f"It differs between cases and controls (p = {row.label_pvalue:.1g})"
    features = (
        f"{row.n_affected:,.0f} of {row.n_tested:,.0f} "
        f"{'' if is_complete else 'sampled '}features differ by it within the groups"
    )
    texts = {
        "confounder": f"{tied}, and {features}. Hits may reflect it and not the "
        f"disease. Unless it follows from the disease, {remedy}.",
        "tied to the label": f"{tied}, though no feature clearly differs by it within "
        f"the groups. If it does not follow from the disease, {remedy} and compare.",
        "moves the features": f"{features}. It is not clearly tied to the label, but "
        f"it adds noise and can pass for a subtype: {remedy}.",
    }
    is_warning = row.n_affected > 0 or row.label_pvalue < 0.001
    return Finding(f"Annotation {row.annotation!r}", texts[row.status], is_warning)


def broadest(data: ScreenData, effects: pd.DataFrame) -> pd.Series | None:
    """Return the annotation by which most features differ, if any do."""
    if not (effects["n_affected"] > 0).any():
        return None
    return data.annotations.iloc[:, effects["n_affected"].idxmax()]
