"""One cohort at one dose."""

import numpy as np
from numpy.typing import ArrayLike

from .._validation import RandomState, check_option
from ._checks import check_log_ratio, check_threshold
from ._groups import Groups
from ._models import MODELS
from ._posterior import Question, ResponderResult, summarise


def responder_probability(
    ratio: ArrayLike,
    *,
    method: str = "normal",
    next_cohort: tuple[int, int] = (9, 10),
    threshold: float = 0.2,
    target: float = 0.9,
    confidence_level: float = 0.95,
    n_draws: int = 20000,
    random_state: RandomState = None,
) -> ResponderResult:
    """Estimate the share of patients who respond, from one cohort.

    Parameters
    ----------
    ratio : array-like of shape (n_patients,)
        Follow-up over baseline.
    method : {"normal", "count"}, default="normal"
        "normal" fits a normal distribution to the log ratios (Suissa, 1991), with an
        exact noncentral t interval. It needs fewer patients, but reads a tail off the
        fitted curve, so heavy tails or a group of non-responders mislead it. "count"
        uses the number of responders, with a Clopper-Pearson interval and a uniform
        prior.
    next_cohort : (int, int), default=(9, 10)
        The next cohort passes with at least the first number of responders out of the
        second.
    threshold : float, default=0.2
        A patient responds if the ratio is at most this; 0.2 is an 80% fall.
    target : float, default=0.9
        Share of patients who should respond.
    confidence_level : float, default=0.95
        Coverage of the interval.
    n_draws : int, default=20000
        Posterior draws behind `prob_next` under "normal". All else is exact.
    random_state : int, Generator or RandomState, optional
        Seed of those draws.

    Returns
    -------
    ResponderResult
        The share with its interval, `prob_target` and `prob_next`.

    Examples
    --------
    >>> ratio = [0.05, 0.07, 0.08, 0.10, 0.11, 0.12, 0.14, 0.15, 0.18, 0.24]
    >>> result = responder_probability(ratio, random_state=0)
    >>> round(result.fraction, 2), round(result.prob_target, 2)
    (0.89, 0.42)
    """
    check_option("method", method, ("normal", "count"))
    question = Question.check(target, confidence_level, next_cohort)
    y = check_log_ratio(ratio, counted=method == "count")
    groups = Groups.from_patients(np.zeros_like(y), y)
    posterior = MODELS[method](groups, check_threshold(threshold))
    fields = summarise(posterior, question, n_draws, random_state)
    return ResponderResult(**{name: value.item() for name, value in fields.items()})
