"""From names and selectors to fitted selectors, ours or not."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from .._estimators import labels_for, parameters_named
from .._validation import check_option
from ..exceptions import BiomarkerWarning
from ..feature_selection import METHODS, BaseSelector
from ..stats import adjust_pvalues
from ._data import ScreenData


def make_selectors(method: Any, **options: Any) -> dict[str, Any]:
    """Return unfitted selectors by name.

    An instance keeps its own parameters, except for the `options` that are not None.
    """
    is_several = isinstance(method, Iterable) and not isinstance(method, str)
    given = {k: v for k, v in options.items() if v is not None}
    selectors: dict[str, Any] = {}
    for one in method if is_several else [method]:
        if not isinstance(one, str):
            selectors[_free_name(one, selectors)] = _configure(one, given)
            continue
        for name in expand(one):
            selectors.setdefault(name, METHODS[name](**given))
    if not selectors:
        raise ValueError("method is empty; name at least one.")
    return selectors


def expand(name: str) -> list[str]:
    """Check a method's name; "all" is every method, the default first."""
    check_option("`method`", name, [*METHODS, "all"])
    return sorted(METHODS, key=lambda n: n != "adaptive") if name == "all" else [name]


def _free_name(selector: Any, taken: Iterable[str]) -> str:
    names = {kind: name for name, kind in METHODS.items()}
    base = name = names.get(type(selector), type(selector).__name__)
    count = 1
    while name in taken:
        count += 1
        name = f"{base}-{count}"
    return name


def _configure(selector: Any, given: dict[str, Any]) -> Any:
    if isinstance(selector, type) or not hasattr(selector, "get_support"):
        raise ValueError(
            "method must be a name such as 'pauc', a selector such as PAUCSelector(), "
            f"or a list of those; got {selector!r}."
        )
    own = selector.get_params(deep=False)
    for name in ("alpha", "alternative"):
        if name in given and name not in own:
            raise ValueError(
                f"{type(selector).__name__} has no parameter {name}. Leave {name} out, "
                "and configure the selector itself."
            )
    return clone(selector).set_params(**{k: v for k, v in given.items() if k in own})


def fit(selector: Any, data: ScreenData) -> Any:
    """Fit `selector`, with 1 for the cases unless its score function names a label."""
    for name in data.confounders:
        if not has_fit_parameter(selector, name):
            raise ValueError(
                f"{type(selector).__name__} cannot take {name}. Use a method that can."
            )
    selector.set_params(**dict.fromkeys(parameters_named(selector, "pos_label")))
    X = data.X
    if isinstance(X, pd.DataFrame) and not isinstance(selector, BaseSelector):
        X = X.to_numpy()  # scikit-learn refuses repeated names
    return selector.fit(X, labels_for(selector, data.is_case), **data.confounders)


def refit(selector: Any, data: ScreenData, alternative: str) -> Any:
    """Fit a copy of `selector` to one side; its warnings have been given already."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", BiomarkerWarning)
        return fit(clone(selector).set_params(alternative=alternative), data)


def results(selector: Any) -> dict[str, NDArray[Any]]:
    """Return the four columns that every method has; NaN where it has no such thing."""
    selected = selector.get_support()

    def fitted(name: str) -> NDArray[np.float64]:
        values: Any = getattr(selector, name, None)
        is_per_feature = np.shape(values) == selected.shape
        return np.asarray(values, float) if is_per_feature else selected * np.nan

    pvalues = fitted("pvalues_")
    has_qvalues = hasattr(selector, "qvalues_")
    return {
        "statistic": fitted("scores_"),
        "pvalue": pvalues,
        "qvalue": fitted("qvalues_") if has_qvalues else adjust_pvalues(pvalues),
        "selected": selected,
    }
