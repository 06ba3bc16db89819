"""The names of the features, and the ways in which a user may point at some."""

from collections.abc import Iterator, Set
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._typing import Positions
from ._matrix import Matrix


def default_names(n_features: int) -> list[str]:
    """Return x0, x1 and so on, as scikit-learn names the columns of an array."""
    return [f"x{j}" for j in range(n_features)]


def feature_names(matrix: Matrix) -> NDArray[Any]:
    """Return the columns' names as text."""
    names = default_names(matrix.shape[1]) if matrix.columns is None else matrix.columns
    # Iterating over a pandas index of text is slow.
    listed = names.tolist() if hasattr(names, "tolist") else names
    return np.array([str(name) for name in listed], dtype=object)


def check_features(name: str, chosen: Any, matrix: Matrix) -> Positions:
    """Turn a fitted selector, a mask, positions or names into distinct positions."""
    n_features = matrix.shape[1]
    if hasattr(chosen, "get_support"):
        fitted_names = getattr(chosen, "feature_names_in_", None)
        chosen = chosen.get_support()
        if fitted_names is not None:
            chosen = pd.Series(chosen, fitted_names)
    is_lazy = isinstance(chosen, Set | Iterator)
    given = np.atleast_1d(list(chosen) if is_lazy else chosen)
    if given.dtype == object:
        given = np.array(given.tolist())
    if not given.size:
        return np.empty(0, np.intp)
    if given.ndim != 1 or given.dtype.kind not in "biuU":
        raise ValueError(
            f"{name} must be a fitted selector, or a mask, positions or names of "
            "features."
        )
    if given.dtype.kind == "U":
        return _by_name(name, given, matrix)
    is_zero_one = len(given) > 2 and np.isin(given, (0, 1)).all()
    if given.dtype.kind != "b" and not is_zero_one:
        return _by_integer(name, pd.unique(given.astype(np.intp)), matrix)
    if len(given) != n_features:
        raise ValueError(
            f"{name} is a mask of {len(given)} features, but X has {n_features}."
        )
    if _is_in_another_order(chosen, matrix):
        return np.sort(_by_name(name, chosen.index[given.astype(bool)], matrix))
    return np.flatnonzero(given)


def _is_in_another_order(mask: Any, matrix: Matrix) -> bool:
    """Tell a mask indexed by feature, such as a column of a ranked summary."""
    if not isinstance(mask, pd.Series):
        return False
    names, index = feature_names(matrix), pd.Index(map(str, mask.index))
    both_named = matrix.columns is not None and mask.index.inferred_type == "string"
    return (both_named or index.isin(names).all()) and not np.array_equal(index, names)


def _by_name(name: str, wanted: Any, matrix: Matrix) -> Positions:
    names, wanted = pd.Index(feature_names(matrix)), pd.Index(map(str, wanted)).unique()
    positions, absent = names.get_indexer_non_unique(wanted)
    if absent.size:
        raise ValueError(f"{name} names {wanted[absent[0]]!r}, which is not in X.")
    if len(positions) > len(wanted):
        found = names[positions]
        raise ValueError(
            f"Several columns of X are named {found[found.duplicated()][0]!r}. Give "
            f"{name} as a mask or as positions."
        )
    return positions


def _by_integer(name: str, given: Positions, matrix: Matrix) -> Positions:
    """Take integers for positions, or for names such as numeric gene IDs."""
    are_positions = given.min() >= 0 and given.max() < matrix.shape[1]
    if matrix.columns is not None and pd.Index(given).isin(matrix.columns).all():
        named = _by_name(name, given, matrix)
        if are_positions and set(named) != set(given):
            raise ValueError(
                f"{name} could be names or positions, since the columns are named by "
                "integers. Pass a mask, such as X.columns.isin(names)."
            )
        return named
    if not are_positions:
        raise ValueError(f"{name} must hold positions from 0 to {matrix.shape[1] - 1}.")
    return given
