"""Vectors of yes-or-no flags, of classes and of group names."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from ._labels import _as_labels, check_same_rows
from ._parameters import check_vector


def check_flags(
    name: str, values: ArrayLike, meaning: str = "True and False, or 1 and 0"
) -> NDArray[np.bool_]:
    """Return `values`, which must be 0/1 or boolean, as a mask."""
    try:
        flags = check_vector(name, values)
    except ValueError as error:
        raise ValueError(f"{error} Code it as {meaning}.") from None
    other = flags[(flags != 0) & (flags != 1)]
    if other.size:
        raise ValueError(f"{name} must be coded as {meaning}; it holds {other[0]:g}.")
    return flags == 1


def encode_groups(name: str, values: ArrayLike) -> NDArray[np.intp]:
    """Return a code from 0 for each subject or batch, in order of appearance."""
    return pd.factorize(_as_labels(values, name))[0]


def encode_classes(X: Any, y: Any) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Return the two or more sorted classes of `y`, and each sample's index in them."""
    labels = _as_labels(y, "y")
    column_or_1d(y, warn=True)
    check_same_rows(X=X, y=y)
    assert_all_finite(labels, input_name="y")
    check_classification_targets(labels)
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise ValueError("y has 1 class; samples of at least 2 classes are needed.")
    return classes, codes
