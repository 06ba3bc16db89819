"""Checks of survival times, other trial outcomes and treatment arms."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .._validation import check_option, check_vector, warn
from .._validation._categories import check_flags
from ..exceptions import DataWarning

OUTCOMES = ("survival", "binary", "continuous")
_CENSORING_NAMES = {"censored", "is_censored", "censor", "censoring", "cnsr"}


class UninformativeSampleError(ValueError):
    """The values are valid but allow no fit, as can happen in a random split."""


def check_treatment(treatment: ArrayLike | None) -> NDArray[np.bool_]:
    """Return the mask of the treated patients of a two-arm trial."""
    meaning = "0 (control) or 1 (treated)"
    if treatment is None:
        raise ValueError(f"treatment is required: give each patient's arm, {meaning}.")
    treated = check_flags("treatment", treatment, meaning)
    if treated.all() or not treated.any():
        raise UninformativeSampleError(
            "treatment has only one arm; both controls (0) and treated (1) are needed."
        )
    return treated


def _time_and_event(y: Any) -> tuple[Any, Any]:
    if y is None:
        raise ValueError(
            "The fit requires y to be passed, but the target y is None. Give the two "
            "columns (time, event)."
        )
    if isinstance(y, pd.DataFrame):
        names, columns = list(y.columns), [column for _, column in y.items()]
    elif hasattr(y, "iter_columns"):  # polars
        names, columns = y.columns, [column.to_numpy() for column in y]
    elif (array := np.asarray(y)).dtype.names:
        names = list(array.dtype.names)
        columns = [array[name] for name in names]
    else:
        names = ["0", "1"]
        columns = list(array.T) if array.ndim == 2 else []
    if len(columns) != 2:
        raise ValueError(
            "y must have the two columns (time, event), as np.column_stack([time, "
            f"event]) gives; got shape {np.shape(y)}."
        )
    first, second = (str(name).lower() for name in names)
    is_flag = [column.dtype.kind == "b" for column in columns]
    if is_flag == [True, False] or first in ("event", "status") or second == "time":
        columns.reverse()
    if {first, second} & _CENSORING_NAMES:
        warn(
            "y has a column named for censoring, but its 1 is read as an event. If it "
            "marks the censored, invert it; either way, name it 'event'.",
            DataWarning,
        )
    return columns[0], columns[1]


def check_survival(y: Any, *, require_event: bool = True) -> NDArray[np.float64]:
    """Return `y` as the columns (time, event).

    The event may come first if its type or name gives it away, as in the structured
    arrays of scikit-survival. Time spans are counted in days.
    """
    time, event = _time_and_event(y)
    if time.dtype.kind == "M":
        raise ValueError("The time in y holds dates. Subtract the start of follow-up.")
    if time.dtype.kind == "m":
        time = time / np.timedelta64(1, "D")
    time = check_vector("The time in y", time)
    event = check_flags(
        "The event in y, its second column,", event, "0 (censored) or 1 (event)"
    )
    if (time < 0).any():
        raise ValueError(
            f"y has the negative time {time.min():g}; count time from the start of "
            "follow-up."
        )
    if require_event and not event.any():
        raise UninformativeSampleError(
            "y has no events: every time is censored. Code an observed event as 1."
        )
    return np.column_stack([time, event])


def check_outcome(y: Any, outcome: str) -> NDArray[np.float64]:
    """Return the outcome of a trial as floats; survival has two columns."""
    if check_option("outcome", outcome, OUTCOMES) == "survival":
        return check_survival(y)
    if outcome == "binary":
        values = check_flags("y", y, "0 (failure) or 1 (success)").astype(np.float64)
    else:
        values = check_vector("y", y)
    if (values == values[:1]).all():
        raise UninformativeSampleError(
            "y has one class or value only; the outcome must differ between patients."
        )
    return values
