"""Checks of scalar parameters and of plain vectors."""

import math
from collections.abc import Collection, Hashable
from numbers import Integral, Real
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Option = TypeVar("Option")
RandomState = int | np.random.Generator | np.random.RandomState | None
_SIGNS = {"greater": (1,), "less": (-1,), "two-sided": (1, -1)}


def check_option(name: str, value: Option, options: Collection[object]) -> Option:
    """Return `value` if it is one of `options`."""
    if not (isinstance(value, Hashable) and value in tuple(options)):
        choices = ", ".join(map(repr, options))
        raise ValueError(f"{name} must be one of {choices}; got {value!r}.")
    return value


def check_alternative(alternative: str) -> tuple[int, ...]:
    """Return the signs to look for: 1 for higher values in cases, -1 for lower ones."""
    return _SIGNS[check_option("alternative", alternative, _SIGNS)]


def check_number(
    name: str,
    value: Any,
    low: float = -math.inf,
    high: float = math.inf,
    *,
    closed: Literal["neither", "left", "right", "both"] = "neither",
) -> float:
    """Return `value` as a float if it lies between `low` and `high`."""
    left, right = closed in ("left", "both"), closed in ("right", "both")
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if (
            low < number < high
            or (left and number == low)
            or (right and number == high)
        ):
            return number
    interval = f"{'[' if left else '('}{low:g}, {high:g}{']' if right else ')'}"
    raise ValueError(f"{name} must be a number in {interval}; got {value!r}.")


def check_count(name: str, value: Any, minimum: int = 1) -> int:
    """Return `value` as an int if it is a whole number of at least `minimum`."""
    if not isinstance(value, Integral) or isinstance(value, bool) or value < minimum:
        raise ValueError(
            f"{name} must be an integer of at least {minimum}; got {value!r}."
        )
    return int(value)


def check_vector(
    name: str, values: ArrayLike, *, allow_nan: bool = False
) -> NDArray[np.float64]:
    """Return `values` as a one-dimensional array of finite floats."""
    try:
        cells = np.asarray(values)
        if cells.dtype == object or isinstance(values, np.ma.MaskedArray):
            missing = pd.isna(cells) | np.ma.getmaskarray(np.ma.asarray(values))
            values = np.where(missing, np.nan, cells)
        vector = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold only numbers: {error}.") from None
    if vector.ndim != 1:
        raise ValueError(f"{name} must be one-dimensional; got shape {vector.shape}.")
    bad = np.isinf(vector) if allow_nan else ~np.isfinite(vector)
    if bad.any():
        first = int(bad.argmax())
        kind = "NaN" if np.isnan(vector[first]) else "infinity"
        raise ValueError(
            f"{name} contains {kind} at position {first}; correct or remove that value."
        )
    return vector


def make_rng(random_state: RandomState) -> np.random.Generator:
    """Turn whatever scikit-learn or NumPy users pass as a seed into a generator."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31 - 1, size=4))
    if random_state is not None and not isinstance(random_state, np.random.Generator):
        check_count("random_state", random_state, 0)
    return np.random.default_rng(random_state)
