"""The share who respond at each of several doses."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from .._validation import (
    RandomState,
    check_number,
    check_option,
    check_same_rows,
    check_vector,
)
from ._checks import check_log_ratio, check_threshold
from ._groups import Groups
from ._models import COUNTING_MODELS, MODELS
from ._posterior import Question, summarise


class DoseResponder(BaseEstimator):
    """Estimate the share who respond at each dose, and pick the lowest that works.

    Parameters
    ----------
    model : {"normal", "count", "monotone", "shared_sd", "emax"}, default="normal"
        "count" and "normal" take each dose on its own, as `responder_probability`
        does. "monotone" counts, and assumes that the share does not fall with dose.
        "shared_sd" takes log ratios for normal with one standard deviation. "emax"
        also puts their means on the curve ``e0 + emax * dose / (ed50 + dose)``, and
        needs three doses. Each assumption saves patients if it holds, and misleads if
        it does not: see `simulate_dose_selection`.
    threshold : float, default=0.2
        A patient responds if the ratio is at most this; 0.2 is an 80% fall.
    target : float, default=0.9
        Share of patients who should respond.
    confidence_level : float, default=0.95
        Coverage of the intervals in `summary`.
    n_draws : int, default=20000
        Posterior draws in `summary`. `fit` draws nothing.
    random_state : int, Generator or RandomState, optional
        Seed of those draws.

    Attributes
    ----------
    doses_ : ndarray of shape (n_doses,)
        The distinct doses in rising order.
    fraction_ : ndarray of shape (n_doses,)
        Estimated share of patients who respond.
    prob_target_ : ndarray of shape (n_doses,)
        Probability, given the data, that the share is at least `target`.

    Examples
    --------
    >>> dose = [0, 0, 0, 1, 1, 1, 2, 2, 2, 4, 4, 4]
    >>> ratio = [0.9, 1.3, 0.6, 0.3, 0.5, 0.2, 0.1, 0.2, 0.15, 0.05, 0.08, 0.06]
    >>> model = DoseResponder(model="emax").fit(dose, ratio)
    >>> model.fraction_.round(1).tolist()
    [0.0, 0.2, 0.8, 1.0]
    >>> model.select_dose()
    4.0
    """

    def __init__(
        self,
        model: str = "normal",
        *,
        threshold: float = 0.2,
        target: float = 0.9,
        confidence_level: float = 0.95,
        n_draws: int = 20000,
        random_state: RandomState = None,
    ) -> None:
        self.model = model
        self.threshold = threshold
        self.target = target
        self.confidence_level = confidence_level
        self.n_draws = n_draws
        self.random_state = random_state

    def fit(self, dose: ArrayLike, ratio: ArrayLike) -> Self:
        """Fit the model.

        Parameters
        ----------
        dose : array-like of shape (n_patients,)
            Each patient's dose; 0 for placebo.
        ratio : array-like of shape (n_patients,)
            Follow-up over baseline.

        Returns
        -------
        self
        """
        check_option("model", self.model, MODELS)
        limit = check_threshold(self.threshold)
        target = check_number("target", self.target, 0, 1)
        check_same_rows(dose=dose, ratio=ratio)
        y = check_log_ratio(ratio, counted=self.model in COUNTING_MODELS)
        groups = Groups.from_patients(check_vector("dose", dose), y)
        self._posterior = MODELS[self.model](groups, limit)
        self._groups, self._limit, self._target = groups, limit, target
        self.doses_ = groups.doses
        self.fraction_ = self._posterior.fraction()
        self.prob_target_ = self._posterior.prob_target(target)
        return self

    def select_dose(self, min_prob: float = 0.8) -> float | None:
        """Pick the lowest dose that is likely enough to reach the target.

        Parameters
        ----------
        min_prob : float, default=0.8
            Least `prob_target_` that passes.

        Returns
        -------
        float or None
            The dose, or None if no dose passes.
        """
        check_is_fitted(self)
        passes = self.prob_target_ >= check_number("min_prob", min_prob, 0, 1)
        return float(np.min(self.doses_[passes])) if passes.any() else None

    def summary(self, *, next_cohort: tuple[int, int] = (9, 10)) -> pd.DataFrame:
        """Tabulate the doses, with intervals and the next cohort's chance.

        The intervals are exact under "count", "normal" and "shared_sd", and are
        central credible intervals under "monotone" and "emax".

        Parameters
        ----------
        next_cohort : (int, int), default=(9, 10)
            The next cohort passes with at least the first number of responders out of
            the second.

        Returns
        -------
        DataFrame
            Indexed by dose, with `n_patients`, `n_responders` and the fields of
            `ResponderResult`.
        """
        check_is_fitted(self)
        question = Question.check(self._target, self.confidence_level, next_cohort)
        fields = summarise(self._posterior, question, self.n_draws, self.random_state)
        return self._groups.tabulate(self._limit).assign(**fields)
