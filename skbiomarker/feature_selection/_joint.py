"""The joint analysis of two stages (after Skol et al. 2006)."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri
from sklearn.base import clone
from sklearn.feature_selection import SelectFdr, SelectFpr, SelectFwe

from .._estimators import parameters_named
from .._typing import Floats
from ._base import BaseSelector
from ._pipeline import trace_last
from ._stage import per_feature

_CORRECTIONS = {SelectFdr: "bh", SelectFwe: "holm", SelectFpr: None}


class JointRule(BaseSelector):
    """The second stage's rule, applied to the joint p-values of all features."""

    def __init__(self, selector: Any) -> None:
        self.selector = selector
        if not isinstance(selector, (BaseSelector, *_CORRECTIONS)):
            raise ValueError(
                "analysis='joint' needs a second_stage that selects by an error rate, "
                f"which {type(selector).__name__} does not. Use one of this library's "
                "selectors or SelectFdr, or analysis='replication'."
            )
        self.alpha = self.selector.alpha
        self.correction = getattr(selector, "correction", None)
        for kind, correction in _CORRECTIONS.items():
            if isinstance(selector, kind):
                self.correction = correction
        self.min_features = getattr(selector, "min_features", 0)
        self.max_features = getattr(selector, "max_features", None)

    def fit(self, scores: Floats, pvalues: Floats, in_play: NDArray[np.bool_]) -> Self:
        """Correct over the features `in_play`; one that was dropped has p = 1."""
        dropped = np.isnan(pvalues)
        self._record_tests(scores, np.where(dropped & in_play, 1.0, pvalues), {})
        self.pvalues_ = pvalues  # so that min_features fills up with candidates only
        self.qvalues_[dropped] = np.nan
        return self


def joint_z(first: Floats, second: Floats, share: float) -> Floats:
    """Combine p-values by the inverse normal; `share` is stage 1's weight."""
    z1, z2 = -ndtri(np.clip([first, second], np.finfo(float).tiny, 1))
    return np.sqrt(share) * z1 + np.sqrt(1 - share) * z2


def joint_test(z_by_side: list[Floats]) -> tuple[Floats, Floats]:
    """Return the statistic and p-value of the better side."""
    z = np.max(z_by_side, axis=0)
    return z, np.minimum(1, len(z_by_side) * ndtr(-z))


def stage_pvalues(fitted: Any, n_features: int) -> Floats:
    """Return the p-values of a stage, which must have some."""
    if trace_last(fitted, n_features, "pvalues_")[0].pvalues_ is None:
        raise ValueError(
            "analysis='joint' needs p-values from both stages, but the score function "
            f"of {type(fitted).__name__} gives none. Use analysis='replication'."
        )
    return per_feature(fitted, n_features, "pvalues_")


def unweighted_pvalues(fitted: Any, n_features: int) -> Floats:
    """Return p-values that are valid one by one.

    Weighted p-values are valid as a set, and stay so when combined with plain ones.
    Two weighted sets would not: a feature prone to outliers has a large weight in both
    stages, and the products no longer average 1.
    """
    pvalues = stage_pvalues(fitted, n_features)
    selector, columns = trace_last(fitted, n_features, "pvalues_")
    pvalues[columns] *= np.maximum(
        1, getattr(selector, "_details", {}).get("weight", 1)
    )
    return np.minimum(pvalues, 1)


def one_sided(estimator: Any, side: str) -> Any:
    """Return a copy that looks at `side` only, or None if it has no two sides."""
    sides = parameters_named(estimator, "alternative")
    paths = [path for path, value in sides.items() if value == "two-sided"]
    return clone(estimator).set_params(**dict.fromkeys(paths, side)) if paths else None
