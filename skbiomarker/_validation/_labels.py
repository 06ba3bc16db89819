"""Which samples are the cases."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..exceptions import PositiveLabelWarning
from ._warn import warn


def _listed(classes: list[Any]) -> str:
    return ", ".join(map(repr, classes[:5])) + (", ..." if len(classes) > 5 else "")


def _as_labels(y: ArrayLike, name: str) -> NDArray[Any]:
    if y is None:
        raise ValueError(
            f"The test requires {name} to be passed, but the target {name} is None."
        )
    labels = np.asarray(y)
    if labels.dtype.kind == "U" and not isinstance(y, np.ndarray):
        labels = np.asarray(y, dtype=object)  # NumPy would spell a NaN as "nan"
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1:
        raise ValueError(
            f"{name} should be a 1d array of labels; got shape {labels.shape}."
        )
    missing = pd.isna(labels)
    if missing.any():
        raise ValueError(
            f"{name} has {missing.sum()} missing label(s) (NaN or None), the first at "
            f"position {missing.argmax()}. Label those samples or leave them out."
        )
    return labels


def _two_classes(labels: NDArray[Any], name: str) -> list[Any]:
    classes = list(dict.fromkeys(labels.tolist()))
    if len(classes) < 2:
        raise ValueError(
            f"{name} has {len(classes)} class ({_listed(classes)}); both cases and "
            "controls are needed."
        )
    if len(classes) > 2:
        continuous = labels.dtype.kind == "f" and any(c % 1 for c in classes)
        raise ValueError(
            f"Only binary classification is supported: {name} has {len(classes)} "
            f"classes ({_listed(classes)}). "
            + (
                "It looks continuous; split it into cases and controls."
                if continuous
                else "Keep the samples of two of them, or merge classes."
            )
        )
    return classes


def _case_label(classes: list[Any], pos_label: object, name: str) -> Any:
    if pos_label is not None:
        if np.ndim(pos_label) or pos_label not in classes:  # type: ignore[arg-type]
            raise ValueError(
                f"pos_label={pos_label!r} is not in {name}, whose labels are "
                f"{_listed(classes)}."
            )
        return classes[classes.index(pos_label)]
    if not all(isinstance(c, int | float | np.number | np.bool_) for c in classes):
        raise ValueError(
            f"{name} has the labels {_listed(classes)}. Say which one marks the cases "
            "with pos_label."
        )
    control, case = sorted(classes)
    if case != 1 or control not in (0, -1):
        warn(
            f"{name} has the labels {control!r} and {case!r}; {case!r} is taken for "
            "the cases. Set pos_label to confirm or change that.",
            PositiveLabelWarning,
        )
    return case


def resolve_pos_label(y: ArrayLike, pos_label: object = None) -> Any:
    """Return the label of the cases.

    It is `pos_label` if given, and 1 for booleans, {0, 1} and {-1, 1}. Of two other
    numbers the larger is taken, with a warning. Text is never guessed at, since
    "control" sorts after "case".
    """
    return _case_label(_two_classes(_as_labels(y, "y"), "y"), pos_label, "y")


def check_labels(
    y: ArrayLike, pos_label: object = None, *, name: str = "y", min_per_class: int = 2
) -> tuple[NDArray[np.bool_], Any]:
    """Return the mask of the cases and their label; see `resolve_pos_label`."""
    labels = _as_labels(y, name)
    classes = _two_classes(labels, name)
    case = _case_label(classes, pos_label, name)
    is_case = np.asarray(labels == case, dtype=bool)
    n_cases = np.count_nonzero(is_case)
    for label in classes:
        count = n_cases if label == case else len(labels) - n_cases
        if count < min_per_class:
            raise ValueError(
                f"Class {label!r} of {name} has only {count} sample(s); each class "
                f"needs at least {min_per_class}."
            )
    return is_case, case


def check_same_rows(**arrays: Any) -> None:
    """Check that the arguments describe the same samples in the same order.

    Arguments that are None are skipped. Rows are matched by position, so two pandas
    objects that hold the same index in different orders are refused.
    """
    (first_name, first), *others = [(k, v) for k, v in arrays.items() if v is not None]
    for name, other in others:
        if np.isscalar(other):
            raise ValueError(f"{name} must have one row per sample; got {other!r}.")
        lengths = _n_rows(first), _n_rows(other)
        if lengths[0] != lengths[1]:
            raise ValueError(
                f"{first_name} and {name} have inconsistent numbers of samples: "
                f"{lengths[0]} and {lengths[1]}. Give one row of each per sample."
            )
    indexed = [
        (name, array.index)
        for name, array in arrays.items()
        if isinstance(array, pd.Series | pd.DataFrame)
    ]
    for (first_name, first), (name, other) in combinations(indexed, 2):
        if not first.equals(other) and set(first) == set(other):
            raise ValueError(
                f"{name} has the index of {first_name} in another order, and rows are "
                f"matched by position. Pass {name}.loc[{first_name}.index]."
            )


def _n_rows(array: Any) -> int:
    if isinstance(array, list | tuple):
        return len(array)
    shape = array.shape if hasattr(array, "shape") else np.asarray(array).shape
    return shape[0] if shape else 1
