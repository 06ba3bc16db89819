"""Choosing among methods and panel sizes, within the training samples."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ..exceptions import EmptySelectionWarning, SampleSizeWarning
from ..model_selection import SignatureValidation, validate_signature

_INNER_FOLDS = 3


class BestPanel(BaseEstimator):
    """The candidate selector with the best AUC in an inner cross-validation."""

    def __init__(self, candidates: dict[str, Any], random_state: int) -> None:
        self.candidates = candidates
        self.random_state = random_state

    def fit(
        self, X: NDArray[Any], y: NDArray[np.bool_], units: Any, **confounders: Any
    ) -> Self:
        """Pick a candidate and fit it; samples of one of `units` stay together."""

        def inner_auc(name: str) -> float:
            return cross_validate_panel(
                self.candidates[name],
                X,
                y,
                groups=units,
                params=confounders,
                n_splits=min(_INNER_FOLDS, fewest_units(units, y)),
                n_repeats=1,
                random_state=self.random_state,
                progress=False,
            ).auc

        names = list(self.candidates)
        self.name_ = max(names, key=inner_auc) if names[1:] else names[0]
        with warnings.catch_warnings():
            # Whether a fold could reach significance is no concern of a ranking.
            warnings.simplefilter("ignore", SampleSizeWarning)
            self.selector_ = clone(self.candidates[self.name_]).fit(X, y, **confounders)
        return self

    def get_support(self) -> NDArray[np.bool_]:
        """Return the mask of the panel."""
        return self.selector_.get_support()


def cross_validate_panel(
    selector: Any, *data: Any, **options: Any
) -> SignatureValidation:
    """Validate `selector` before imputing, scaling and a logistic regression."""
    classifier = make_pipeline(
        SimpleImputer(strategy="median", keep_empty_features=True),
        StandardScaler(),
        LogisticRegression(class_weight="balanced", max_iter=1000),
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SampleSizeWarning)
        warnings.simplefilter("ignore", EmptySelectionWarning)  # the notes count them
        return validate_signature(selector, classifier, *data, **options)


def fewest_units(units: NDArray[np.intp], is_case: NDArray[np.bool_]) -> int:
    """Count the subjects, or other units, of the smaller group."""
    return min(len(np.unique(units[side])) for side in (is_case, ~is_case))
