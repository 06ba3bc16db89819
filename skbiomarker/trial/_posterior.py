"""What the data say of the share of patients who respond.

The last axis of every array runs over doses. `fraction` and `prob_target` also take
leading axes, so the same code analyses one trial or thousands of simulated ones.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import special

from .._typing import Floats
from .._validation import RandomState, check_count, check_number, make_rng
from ._checks import check_next_cohort, check_tail


@dataclass(frozen=True, eq=False)
class ResponderResult:
    """How many patients respond, and how sure that is.

    Attributes
    ----------
    fraction : float
        Estimated share of patients who respond.
    ci_low, ci_high : float
        Interval for that share.
    prob_target : float
        Probability, given the data, that the share is at least the target.
    prob_next : float
        Probability that the next cohort has enough responders to pass.

    Examples
    --------
    >>> from skbiomarker.trial import responder_probability
    >>> result = responder_probability([0.1] * 10, method="count")
    >>> result.fraction, round(result.prob_target, 2), round(result.prob_next, 2)
    (1.0, 0.69, 0.79)
    """

    fraction: float
    ci_low: float
    ci_high: float
    prob_target: float
    prob_next: float


@dataclass(frozen=True)
class Question:
    """The checked options that say what to report of a posterior."""

    target: float
    tail: float
    needed: int
    size: int

    @classmethod
    def check(
        cls, target: float, confidence_level: float, next_cohort: tuple[int, int]
    ) -> Self:
        """Build the question from the user's options."""
        return cls(
            check_number("target", target, 0, 1),
            check_tail(confidence_level),
            *check_next_cohort(next_cohort),
        )

    def answer(self, draws: Floats) -> dict[str, Floats]:
        """Answer from shares drawn along the first axis."""
        low, high = np.quantile(draws, [self.tail, 1 - self.tail], axis=0)
        return {
            "ci_low": low,
            "ci_high": high,
            "prob_target": (draws >= self.target).mean(axis=0),
            "prob_next": self.prob_pass(draws).mean(axis=0),
        }

    def prob_pass(self, fraction: Floats) -> Floats:
        """Return the chance that the next cohort passes if `fraction` respond."""
        return special.bdtrc(self.needed - 1, self.size, fraction)


class Posterior(ABC):
    """What every model of the patients at several doses provides."""

    @abstractmethod
    def fraction(self) -> Floats:
        """Estimate the share who respond."""

    @abstractmethod
    def prob_target(self, target: float) -> Floats:
        """Return the probability that the share is at least `target`."""

    def passes(self, target: float, min_prob: float) -> NDArray[np.bool_]:
        """Tell which doses pass, in a stack of trials."""
        return self.prob_target(target) >= min_prob

    @abstractmethod
    def describe(
        self, question: Question, n_draws: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats, Floats]:
        """Return the two ends of the interval, and the next cohort's chance."""


def summarise(
    posterior: Posterior, question: Question, n_draws: int, random_state: RandomState
) -> dict[str, Floats]:
    """Return the fields of `ResponderResult`, each with one value per dose."""
    low, high, prob_next = posterior.describe(
        question, check_count("n_draws", n_draws), make_rng(random_state)
    )
    return {
        "fraction": posterior.fraction(),
        "ci_low": low,
        "ci_high": high,
        "prob_target": posterior.prob_target(question.target),
        "prob_next": prob_next,
    }
