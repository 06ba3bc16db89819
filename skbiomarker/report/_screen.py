"""The whole analysis in one call."""

import platform
import warnings
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .. import __version__
from .._docstrings import shared_docs
from .._estimators import declared_pos_label
from .._validation import check_alternative, warn
from ..subgroups import Responders
from ..subgroups._cutoffs import take_columns
from ..subgroups._panel import PanelRule
from . import _quality as quality
from ._confounding import broadest, check_annotations, examine_annotations
from ._data import ScreenData, check_data
from ._finding import Finding
from ._methods import fit, make_selectors
from ._no_hits import explain
from ._result import ScreenResult
from ._table import SPECIFICITY, plain_pvalues, tabulate

_PLOTTED_HITS = 6
_CLUSTERED_HITS = 50
_SHUFFLES = 10
_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba")


@shared_docs
def screen(
    X: ArrayLike,
    y: ArrayLike,
    *,
    method: Any = "adaptive",
    alpha: float | None = None,
    alternative: str | None = None,
    pos_label: object = None,
    covariates: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    annotations: Any = None,
    notes: Iterable[str] = (),
    settings: Mapping[str, object] | None = None,
    title: str = "Biomarker screen",
    n_jobs: int | None = None,
) -> ScreenResult:
    """Test every feature, describe the hits, and check whether they can be trusted.

    Parameters
    ----------
    {data}
    method : str, selector or a list of those, default="adaptive"
        A name in :data:`~skbiomarker.feature_selection.METHODS`, ``"all"``, or any
        scikit-learn selector. The first decides; the others are shown beside it. A
        selector is cloned and keeps its own parameters, except those given here.
    alpha : float, optional
        The false discovery rate. By default the selector's own: 0.1 for a name.
    alternative : {"greater", "less", "two-sided"}, optional
        Look for higher values in cases, for lower ones, or for either. By default the
        selector's own: "greater" for a name.
    pos_label : int, bool or str, optional
        Label of the cases. Needed unless the labels are booleans, {0, 1} or {-1, 1}.
    {confounders}
    annotations : DataFrame of shape (n_samples, n_annotations), optional
        What else is known of the samples, such as site, batch or age. Each column is
        checked for confounding; none is adjusted for.
    notes : list of str, optional
        Sentences on how the data were prepared, for the report.
    settings : dict, optional
        Further settings to record in the report.
    title : str, default="Biomarker screen"
    n_jobs : int, optional
        Number of threads; -1 uses all cores. It does not change the result.

    Returns
    -------
    ScreenResult

    Examples
    --------
    >>> from skbiomarker.datasets import make_screening_data
    >>> study = make_screening_data(150, n_features=500, n_markers=5, random_state=0)
    >>> result = screen(study.data, study.target, method=["pauc", "t"])
    >>> result.to_frame().columns[:5].tolist()
    ['feature', 'statistic', 'pvalue', 'qvalue', 'selected']
    >>> result.to_html().startswith("<!doctype html>")
    True
    """
    selectors = make_selectors(
        method, alpha=alpha, alternative=alternative, n_jobs=n_jobs
    )
    if pos_label is None:
        pos_label = declared_pos_label(None, *selectors.values())
    data = check_data(X, y, pos_label, covariates, strata, annotations)
    cautions = _fit_all(selectors, data)
    table = tabulate(data, selectors, n_jobs)
    hits = table[table["selected"]]

    overview, missing = quality.survey(data), quality.count_missing(data)
    samples = quality.describe_samples(data, overview, missing)
    effects = examine_annotations(data, overview)
    checks = (
        *check_annotations(data, effects, overview),
        quality.check_pvalues(plain_pvalues(table)),
        quality.check_missing(data, table, missing),
        quality.check_scale(overview),
        *quality.check_samples(data, overview, samples),
        *quality.check_level(data, samples),
        *cautions,
    )
    return ScreenResult(
        str(title),
        selectors,
        data.groups,
        tuple(data.adjusted_for()),
        checks,
        () if len(hits) else explain(data, selectors, table),
        _responders(data, selectors, hits) if len(hits) else None,
        samples,
        effects,
        (notes,) if isinstance(notes, str) else tuple(map(str, notes)),
        _settings(selectors, settings or {}),
        _table=table,
        _suspect=broadest(data, effects),
        _top_values=take_columns(data.net, hits.index.to_numpy()[:_PLOTTED_HITS]),
    )


def _fit_all(selectors: dict[str, Any], data: ScreenData) -> list[Finding]:
    """Fit the selectors; raise each warning once, and keep it for the report."""
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        for selector in selectors.values():
            fit(selector, data)
    distinct = {str(warning.message): warning.category for warning in raised}
    for message, category in distinct.items():
        warn(message, category)
    return [
        Finding("The test", m, True)
        for m, kind in distinct.items()
        if issubclass(kind, UserWarning)
    ]


def _responders(
    data: ScreenData, selectors: dict[str, Any], hits: pd.DataFrame
) -> Responders:
    top = hits.head(_CLUSTERED_HITS)
    alternative = getattr(next(iter(selectors.values())), "alternative", "two-sided")
    sides = np.where(top["direction"] == "lower", -1, 1)
    rule = PanelRule(
        SPECIFICITY, check_alternative(alternative), n_permutations=_SHUFFLES
    )
    return rule.apply(data.net, data.is_case, data.strata, top.index.to_numpy(), sides)


def _settings(selectors: dict[str, Any], given: Mapping[str, object]) -> dict[str, str]:
    settings = {str(name): str(value) for name, value in given.items()}
    for name, selector in selectors.items():
        own = selector.get_params(deep=False)
        settings[f"method {name}"] = ", ".join(
            f"{key}={getattr(value, '__name__', value)}"
            for key, value in own.items()
            if key not in ("pos_label", "n_jobs")
        )
    versions = {"skbiomarker": __version__, "Python": platform.python_version()}
    versions |= {name: version(name) for name in _LIBRARIES}
    settings["versions"] = ", ".join(map(" ".join, versions.items()))
    return settings
