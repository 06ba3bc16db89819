"""A selector is a score function of cases and controls, plus the selection rule."""

import math
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import ClassifierTags, Tags

from .._docstrings import shared_docs
from .._validation import check_matrix, check_same_rows, resolve_pos_label, warn
from ..exceptions import SampleSizeWarning
from ..stats import Scores
from ._base import BaseSelector

_RULE = ("alpha", "correction", "min_features", "max_features")


class CaseControlSelector(BaseSelector):
    """Hands every parameter that is not part of the rule to the function `_test`."""

    _test: ClassVar[Callable[..., Scores]]

    def __init__(
        self,
        *,
        alpha: float = 0.1,
        correction: str | None = "bh",
        alternative: str = "greater",
        min_features: int = 0,
        max_features: int | None = None,
        pos_label: object = None,
        n_jobs: int | None = None,
    ) -> None:
        self.alpha = alpha
        self.correction = correction
        self.alternative = alternative
        self.min_features = min_features
        self.max_features = max_features
        self.pos_label = pos_label
        self.n_jobs = n_jobs

    @shared_docs
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        covariates: ArrayLike | None = None,
        strata: ArrayLike | None = None,
    ) -> Self:
        """Test every feature.

        Parameters
        ----------
        {data}
        {confounders}

        Returns
        -------
        self
        """
        self._check_rule()
        matrix = check_matrix(X)
        pos_label = resolve_pos_label(y, self.pos_label)
        check_same_rows(X=X, y=y, covariates=covariates, strata=strata)
        options = {
            k: v for k, v in self.get_params(deep=False).items() if k not in _RULE
        }
        options |= {"pos_label": pos_label, "covariates": covariates, "strata": strata}
        scores = type(self)._test(matrix, y, **options)
        self.pos_label_ = pos_label
        self._record_input(matrix)
        self._record_tests(scores.statistic, scores.pvalue, scores._details())
        self._finish(scores)
        return self

    def _finish(self, scores: Any) -> None:
        """Do whatever else a subclass needs with the test's results."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags


class RankSelector(CaseControlSelector):
    """A selector whose permutation p-values have a floor."""

    def _finish(self, scores: Any) -> None:
        if self._passes(self.qvalues_).any():
            return
        n1, n0 = int(scores.n_cases.max()), int(scores.n_controls.max())
        n_tests = np.count_nonzero(~np.isnan(self.pvalues_)) if self.correction else 1
        sides = 2 if self.alternative == "two-sided" else 1
        best_ways = math.comb(n1 + self._allowed_controls(n0), n1)
        floor = min(1.0, sides * best_ways / math.comb(n1 + n0, n1))
        if not self._passes(floor * n_tests):
            warn(
                f"No feature can reach significance on its own with {n1} cases and {n0} "
                f"controls: the smallest possible p-value is {floor:.3g}, and "
                f"alpha={self.alpha:g} over {n_tests} test(s) asks for "
                f"{self.alpha / n_tests:.3g}. Add samples, test fewer features, or use "
                "the moderated t.",
                SampleSizeWarning,
            )

    def _allowed_controls(self, n_controls: int) -> int:
        """Count the controls that may outrank every case at no cost to the statistic."""
        return 0
