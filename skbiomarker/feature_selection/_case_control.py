"""A selector is a score function of cases and controls, plus the selection rule."""

from collections.abc import Callable
from functools import cache
from inspect import signature
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln
from sklearn.utils import ClassifierTags, Tags

from .._docstrings import shared_docs
from .._validation import (
    check_labels,
    check_matrix,
    check_same_rows,
    check_strata,
    resolve_pos_label,
    warn,
)
from ..exceptions import SampleSizeWarning
from ..stats import Scores
from ._base import BaseSelector

_RULE = ("alpha", "correction", "min_features", "max_features")


@cache
def _option_names(init: Callable[..., None]) -> list[str]:
    """Spare each fit ``get_params``, which takes a sixth of the time of a small one."""
    return [name for name in signature(init).parameters if name not in ("self", *_RULE)]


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
        options = {k: getattr(self, k) for k in _option_names(type(self).__init__)}
        options |= {"pos_label": pos_label, "covariates": covariates, "strata": strata}
        scores = type(self)._test(matrix, y, **options)
        self.pos_label_ = pos_label
        self._record_input(matrix)
        self._record_tests(scores.statistic, scores.pvalue, scores._details())
        self._finish(scores)
        self._warn_if_out_of_reach(scores, y, strata)
        return self

    def _finish(self, scores: Any) -> None:
        """Do whatever else a subclass needs with the test's results."""

    def _warn_if_out_of_reach(self, scores: Scores, y: Any, strata: Any) -> None:
        """Warn if the test's smallest possible p-value is too large to pass."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags


class RankSelector(CaseControlSelector):
    """A selector whose permutation p-values have a floor."""

    def _warn_if_out_of_reach(self, scores: Scores, y: Any, strata: Any) -> None:
        n_tests = int(np.count_nonzero(~np.isnan(self.pvalues_)))
        if not n_tests or self._passes(self.qvalues_).any():
            return
        n_tests = n_tests if self.correction else 1
        sizes = np.array([[scores.n_cases.max()], [scores.n_controls.max()]])
        if strata is not None:
            is_case, _ = check_labels(y, self.pos_label_)
            codes = check_strata(strata, is_case)
            sizes = np.array([np.bincount(codes, w) for w in (is_case, ~is_case)], int)
        n1, n0 = sizes[:, sizes.all(axis=0)]
        allowed = np.array([self._allowed_controls(count) for count in n0])
        # The share of all relabellings that give the largest statistic.
        floor = np.exp((betaln(n1, n0 + 1) - betaln(n1, allowed + 1)).sum())
        floor = min(1.0, floor * (2 if self.alternative == "two-sided" else 1))
        if not self._passes(floor * n_tests):
            within = "" if strata is None else f" in {len(n1)} strata"
            warn(
                f"No feature can reach significance on its own with {n1.sum()} cases "
                f"and {n0.sum()} controls{within}: the smallest possible p-value is "
                f"{floor:.3g}, and alpha={self.alpha:g} over {n_tests} test(s) asks "
                f"for {self.alpha / n_tests:.3g}. Add samples, test fewer features, "
                "or use the moderated t.",
                SampleSizeWarning,
            )

    def _allowed_controls(self, n_controls: int) -> int:
        """Count the controls that may outrank every case at no cost to the score."""
        return 0
