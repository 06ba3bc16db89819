"""What the transformers that keep every column have in common."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data


class CellwiseTransformer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Turn a matrix into one of the same shape, in which NaN stays NaN."""

    def _read(
        self, X: ArrayLike, *, reset: bool, allowed: float = np.nan
    ) -> NDArray[Any]:
        """Return `X` as floats; `allowed` is the only infinite value it may hold."""
        if not reset:
            check_is_fitted(self)
        values = validate_data(
            self,
            X,
            reset=reset,
            dtype=[np.float64, np.float32],
            ensure_all_finite=False,
        )
        if (infinite := np.isinf(values) & (values != allowed)).any():
            raise ValueError(
                f"X contains infinity in column {self._first_column(infinite)!r}. Use "
                "NaN for a missing value, and BelowDetectionImputer for the log of 0."
            )
        return values

    def _first_column(self, mask: NDArray[np.bool_]) -> str | int:
        column = int(mask.any(axis=0).argmax())
        names = getattr(self, "feature_names_in_", None)
        return column if names is None else names[column]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
