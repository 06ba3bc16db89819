"""Treating any selector, or a pipeline that holds one, alike."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline

from .._estimators import steps_of
from .._validation._features import default_names


def check_selector(selector: Any) -> Any:
    """Return a selector, or a pipeline without the steps that follow its selector.

    Those do not change the selection, and would fail on an empty one.
    """
    if isinstance(selector, type) or not hasattr(selector, "get_params"):
        raise ValueError(
            f"Expected a selector such as PAUCSelector(); got {selector!r}."
        )
    if isinstance(selector, Pipeline):
        for end in range(len(selector), 0, -1):
            step = selector[end - 1]
            parts = [step, *getattr(step, "get_params", dict)().values()]
            if any(hasattr(part, "get_support") for part in parts):
                return selector[:end]
    return selector


def trace_last(
    fitted: Any, n_features: int, attribute: str = "get_support"
) -> tuple[Any, NDArray[np.intp]]:
    """Return the last step with `attribute`, and the input columns that reach it."""
    steps = steps_of(fitted)
    while steps and not hasattr(steps[-1], attribute):
        steps.pop()
    if not steps:
        raise ValueError(
            f"{type(fitted).__name__} has no {attribute} after fit. Give a feature "
            "selector that has, or a pipeline that holds one."
        )
    columns = np.arange(n_features)
    for step, following in pairwise(steps):
        columns = columns[_kept_by(step, len(columns))]
        if getattr(following, "n_features_in_", len(columns)) != len(columns):
            raise _untraceable(step)
    return steps[-1], columns


def _kept_by(step: Any, n_inputs: int) -> NDArray[np.intp]:
    if hasattr(step, "get_support"):
        return np.flatnonzero(step.get_support())
    if not hasattr(step, "get_feature_names_out"):
        return np.arange(n_inputs)
    names = getattr(step, "feature_names_in_", default_names(n_inputs))
    kept = step.get_feature_names_out(names)
    if np.array_equal(kept, names):
        return np.arange(n_inputs)
    if getattr(step, "verbose_feature_names_out", False):  # a ColumnTransformer
        kept = [name.partition("__")[2] for name in kept]
    positions = pd.Index(names).get_indexer(kept)
    if (positions < 0).any():
        raise _untraceable(step)
    return positions


def _untraceable(step: Any) -> ValueError:
    return ValueError(
        f"The output of {type(step).__name__} cannot be traced back to the columns of "
        "X, so the selection names no features. Move that step after the selector."
    )


def selected_mask(fitted: Any, n_features: int) -> NDArray[np.bool_]:
    """Return which columns of its input a fitted selector or pipeline selects."""
    selector, columns = trace_last(fitted, n_features)
    mask = np.zeros(n_features, dtype=bool)
    mask[columns[selector.get_support()]] = True
    return mask
