"""What `validate_signature` returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._classifier import spelled_out

MODES = {
    "none": "LEAKY: selected, fitted and scored on the same samples",
    "partial": "LEAKY: features were selected before cross-validation",
    "full": "selection and fit repeated in every training fold",
}


@dataclass(frozen=True, eq=False, repr=False)
class SignatureValidation:
    """The performance of a signature, from `validate_signature`.

    Attributes
    ----------
    mode : {"full", "partial", "none"}
    accuracy, sensitivity, specificity, auc : float
        Means over the repeats. The first three judge the classifier's own calls.
    sensitivity_at_specificity : float
        Mean share of cases whose score is above the lowest threshold that gives at
        least `target_specificity` among the held-out controls.
    target_specificity : float
    per_repeat : DataFrame
        The five metrics, one row per repeat.
    selection_frequency : Series
        The share of folds that selected each feature, in the order of the columns.
    n_selected : ndarray of shape (n_repeats, n_splits)
        The size of the panel in each fold.
    folds, predictions, scores : ndarray of shape (n_repeats, n_samples)
        The fold that held each sample out, the label predicted for it, and its
        score, which is higher in cases. Mode "none" has one repeat of one fold.
    pos_label : object
        The label of the cases.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.feature_selection import SelectKBest
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from skbiomarker.model_selection import validate_signature
    >>> X, y = make_classification(random_state=0)
    >>> result = validate_signature(SelectKBest(k=2), GaussianNB(), X, y, n_repeats=2)
    >>> result.n_folds, result.n_empty_folds, result.leaky
    (10, 0, False)
    """

    mode: str
    accuracy: float
    sensitivity: float
    specificity: float
    auc: float
    sensitivity_at_specificity: float
    target_specificity: float
    per_repeat: pd.DataFrame
    selection_frequency: pd.Series
    n_selected: NDArray[np.intp]
    folds: NDArray[np.intp]
    predictions: NDArray[Any]
    scores: NDArray[np.float64]
    pos_label: Any

    @property
    def leaky(self) -> bool:
        """Whether the scored samples helped to choose the features."""
        return self.mode != "full"

    @property
    def n_folds(self) -> int:
        """The number of folds in all repeats."""
        return self.n_selected.size

    @property
    def n_empty_folds(self) -> int:
        """The number of folds in which nothing was selected."""
        return int(np.count_nonzero(self.n_selected == 0))

    def to_frame(self) -> pd.DataFrame:
        """Tabulate the metrics.

        Returns
        -------
        DataFrame
            One row per metric, with its ``mean`` and ``sd`` over the repeats. The SD
            is the noise of splitting, not a standard error; with one repeat it is NaN.
        """
        table = {"mean": self.per_repeat.mean(), "sd": self.per_repeat.std()}
        return pd.DataFrame(table).rename_axis("metric")

    def __repr__(self) -> str:
        n_repeats, n_splits = self.n_selected.shape
        shares = self.selection_frequency
        top = shares[shares > 0].nlargest(5).items()
        lines = [
            f"Validation {self.mode!r} ({MODES[self.mode]})",
            f"Cases: {self.pos_label!r}. {n_repeats} repeat(s) of {n_splits} fold(s).",
            spelled_out(self.to_frame(), self.target_specificity),
            f"Median panel size: {np.median(self.n_selected):g}. Nothing was selected "
            f"in {self.n_empty_folds} of {self.n_folds} folds.",
            "Most often selected: "
            + (", ".join(f"{name} ({share:.0%})" for name, share in top) or "none"),
        ]
        return "\n".join(lines)
