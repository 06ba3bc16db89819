"""The selection rule that every selector shares."""

import warnings
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._validation import Matrix, check_count, check_number, check_option, warn
from .._validation._features import default_names
from ..exceptions import EmptySelectionWarning
from ..stats import adjust_pvalues
from ..stats._fdr import CORRECTIONS

# Discrete p-values can give a q-value of exactly alpha, give or take rounding.
_ROUNDING = 1 + 1e-12


def rank_features(pvalues: NDArray[Any], scores: NDArray[Any]) -> NDArray[np.intp]:
    """Order features by p-value, then by statistic; untested ones come last."""
    return np.lexsort((-scores, pvalues))


def _is_text(names: Any) -> bool:
    return pd.api.types.infer_dtype(names, skipna=False) == "string"


class BaseSelector(SelectorMixin, BaseEstimator):
    """Select by q-value, then fill up or cut down by rank.

    A subclass has the four parameters below. Its ``fit`` calls `_check_rule`, tests
    the features, and hands the results to `_record_input` and `_record_tests`.
    """

    alpha: float
    correction: str | None
    min_features: int
    max_features: int | None

    def _check_rule(self) -> None:
        check_number("alpha", self.alpha, 0, 1, closed="right")
        check_option("correction", self.correction, CORRECTIONS)
        check_count("min_features", self.min_features, 0)
        if self.max_features is not None:
            check_count("max_features", self.max_features, 0)
            if self.max_features < self.min_features:
                raise ValueError(
                    f"min_features={self.min_features} is above "
                    f"max_features={self.max_features}."
                )

    def _record_input(self, matrix: Matrix) -> None:
        # validate_data would do this, in more time than the tests take on a wide frame.
        self.n_features_in_ = matrix.shape[1]
        self.__dict__.pop("feature_names_in_", None)
        self._column_labels = None
        if matrix.columns is None:
            return
        names = np.array(matrix.columns, dtype=object)
        if _is_text(names):
            self.feature_names_in_ = names
        elif not matrix.columns.equals(pd.RangeIndex(len(names))):
            self._column_labels = names  # gene IDs, say, which scikit-learn ignores

    def _record_tests(
        self,
        scores: NDArray[np.float64],
        pvalues: NDArray[np.float64],
        details: dict[str, NDArray[Any]],
    ) -> None:
        """Store the results; `details` become further columns of `summary`."""
        self.scores_, self.pvalues_, self._details = scores, pvalues, details
        self.qvalues_ = adjust_pvalues(pvalues, self.correction)

    def _passes(self, qvalues: Any) -> Any:
        return qvalues <= self.alpha * _ROUNDING

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self, "qvalues_")
        mask = self._passes(self.qvalues_)
        n_passed = int(np.count_nonzero(mask))
        n_kept = max(n_passed, self.min_features)
        if self.max_features is not None:
            n_kept = min(n_kept, self.max_features)
        if n_kept != n_passed:
            # Only features up to the n_kept-th smallest p-value need a full ranking.
            last = min(n_kept, len(mask) - 1)
            cutoff = np.fmin(np.partition(self.pvalues_, last)[last], np.inf)
            best = np.flatnonzero(self.pvalues_ <= cutoff)
            order = rank_features(self.pvalues_[best], self.scores_[best])
            mask = np.zeros_like(mask)
            mask[best[order[:n_kept]]] = True
        return mask

    def transform(self, X: ArrayLike) -> Any:
        """Reduce `X` to the selected features.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        array-like of shape (n_samples, n_selected)
            With no columns, and a warning, if nothing was selected.
        """
        support = self.get_support()
        if not support.any():
            self._warn_of_empty_selection()
        if self._has_awkward_columns(X):
            return cast(pd.DataFrame, X).iloc[:, support].to_numpy()
        if support.any():
            return super().transform(X)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "No features were selected", UserWarning)
            return super().transform(X)

    def _warn_of_empty_selection(self) -> None:
        best = np.fmin.reduce(self.qvalues_)
        warn(
            f"No features were selected: the best q-value is {best:.3g}, and alpha is "
            f"{self.alpha:g}. Set min_features to give the next step some input.",
            EmptySelectionWarning,
        )

    def _names(self) -> Any:
        return getattr(self, "feature_names_in_", getattr(self, "_column_labels", None))

    def _has_awkward_columns(self, X: Any) -> bool:
        """Spot the fitted columns if scikit-learn refuses them: repeated or mixed."""
        if not isinstance(X, pd.DataFrame):
            return False
        is_mixed = X.columns.inferred_type.startswith("mixed")
        is_awkward = is_mixed or not X.columns.is_unique
        return is_awkward and np.array_equal(X.columns, self._names())

    def inverse_transform(self, X: ArrayLike) -> Any:
        """Put the selected features back in place, with zeros for the others.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_selected)

        Returns
        -------
        array-like of shape (n_samples, n_features)
        """
        support = self.get_support()
        if hasattr(X, "tocsc"):
            return super().inverse_transform(X)
        # scikit-learn's version refuses missing values and an empty selection.
        selected = np.asarray(X)
        if selected.ndim != 2 or selected.shape[1] != support.sum():
            raise ValueError(
                f"X has shape {selected.shape}, but {support.sum()} features were "
                "selected."
            )
        full = np.zeros((len(selected), len(support)), dtype=selected.dtype)
        full[:, support] = selected
        return full

    def summary(self) -> pd.DataFrame:
        """Tabulate every feature, the strongest first.

        Returns
        -------
        DataFrame
            Indexed by feature, with ``statistic``, ``pvalue``, ``qvalue``,
            ``selected``, the test's own columns (such as ``effect``, ``n_cases`` and
            ``n_controls``) and ``significant``. That is True where the q-value passes
            `alpha`, so False for a feature that only fills `min_features`.
        """
        columns = {
            "selected": self.get_support(),
            **self._details,
            "significant": self._passes(self.qvalues_),
        }
        names = self._names()
        if names is None:
            names = default_names(self.n_features_in_)
        table = pd.DataFrame(
            {
                "statistic": self.scores_,
                "pvalue": self.pvalues_,
                "qvalue": self.qvalues_,
            }
            | columns,
            index=pd.Index(names, name="feature", tupleize_cols=False),
        )
        return table.iloc[rank_features(self.pvalues_, self.scores_)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
