"""Any input as a table whose rows and columns can be taken by position."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._typing import Positions
from .._validation import check_matrix
from .._validation._features import default_names


def as_table(X: Any) -> tuple[Any, pd.Index]:
    """Return `X` in a form that `take_rows` can index, and its feature names."""
    matrix = check_matrix(X)
    n_features = matrix.shape[1]
    if matrix.columns is None:
        names = pd.Index(default_names(n_features), name="feature")
        return X.tocsr() if sparse.issparse(X) else np.asanyarray(X), names
    names = pd.Index(matrix.columns, name="feature", tupleize_cols=False)
    if not names.is_unique or names.inferred_type != "string":
        return matrix.dense(0, n_features), names  # scikit-learn refuses such names
    if isinstance(X, pd.DataFrame):
        return X.copy(), names  # a copy is consolidated, so its rows are quick to take
    return pd.DataFrame(matrix.dense(0, n_features), columns=names), names


def take_columns(X: Any, columns: Positions) -> Any:
    """Index the columns of a table by position."""
    return X.iloc[:, columns] if hasattr(X, "iloc") else X[:, columns]
