"""Share the error budget between features and tests, without seeing the labels.

Markers are planted in some of the study's own features, and a logistic regression
learns how that changes a `Profiles`. Features that already look like that get more of
the budget. So no shape of the noise is assumed, and a poor fit costs only power.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ._profiles import Profiles, describe

Array = NDArray[np.float64]
FEWEST_FEATURES = 50
P = dict(
    ts=1.6,
    tp=0.005,
    tf=0.03,
    bs=0.7,
    bp=0.05,
    bf=0.1,
    c=0.6,
    lo=0.15,
    hi=0.75,
    resp=13,
    ridge=1.0,
    rand=0,
    rob=0,
    inner=0,
)


class Marker(NamedTuple):
    """`shift` SDs are added to a share `prevalence` of the cases."""

    prevalence: float
    shift: float


def learn_weights(
    profiles: Profiles, examples: Array, n_cases: int, subset: Marker
) -> Array:
    """Return a row of weights for the shift test and one for the tail test.

    `examples` holds the sorted values of some features. Over the features with any
    values, the weights average 1.
    """
    plain = describe(examples)
    usable = np.lexsort(plain.shape.round(2))  # whatever the order of the columns
    usable = usable[~np.isnan(plain.log_sd[usable])]
    if len(usable) < FEWEST_FEATURES:
        return np.ones((2, len(profiles.count)))
    examples = examples[usable]
    plain = plain.take(usable)
    n = examples.shape[1]
    # Weights matter for markers at the edge of detection, which fade as n grows.
    subset = Marker(min(subset.prevalence, P["resp"] / n_cases), subset.shift)
    broad = Marker(0.6, min(1.2, 6.6 * np.sqrt(n / n_cases / (n - n_cases))))
    shift, tail = (
        _log_ratios(profiles, plain, examples, marker, n_cases / n)
        for marker in (broad, subset)
    )
    shift = expit(P["bs"] * shift + np.log(P["bp"]))
    tail = expit(P["ts"] * tail + np.log(P["tp"])) / P["tp"]
    tail_share = np.clip(tail.mean() / (tail.mean() + P["c"]), P["lo"], P["hi"])
    shift = P["bf"] + (1 - P["bf"]) * shift / shift.mean()
    tail = (tail + 0.05) / (tail.mean() + 0.05) * (1 - P["tf"]) + P["tf"]
    return 2 * np.array([(1 - tail_share) * shift, tail_share * tail])


def _log_ratios(
    profiles: Profiles, plain: Profiles, examples: Array, marker: Marker, cases: float
) -> Array:
    """Return how much likelier each profile is with `marker` than without."""
    by_chance = np.mean(0.5 / plain.count)  # the variance of a normal sample's log SD
    spread = plain.log_sd.var()
    own = max(0.0, 1 - by_chance / max(spread, 1e-300))
    sd = np.exp(own * plain.log_sd + (1 - own) * plain.log_sd.mean())
    responds = _draws(examples.shape) < marker.prevalence * cases
    values = examples + responds * (marker.shift * sd)[:, None]
    values.sort()
    uses_sd = spread > by_chance / 4  # the SDs of standardised features say nothing

    def inputs(profiles: Profiles) -> Array:
        return np.vstack([uses_sd * profiles.log_sd, profiles.shape[1:]]).T

    ratios = _fit_logistic(inputs(plain), inputs(describe(values)), inputs(profiles))
    ratios *= np.minimum(profiles.count / plain.count.mean(), 1)
    return np.fmax(ratios, -30)


@lru_cache(maxsize=2)
def _draws(shape: tuple[int, int]) -> NDArray[np.float32]:
    """Return the same uniform numbers every time, so that the test needs no seed."""
    return np.random.default_rng(0).random(shape, dtype=np.float32)


def _fit_logistic(plain: Array, planted: Array, queries: Array) -> Array:
    """Return the log odds of being planted, the two kinds being equally likely."""
    both = np.vstack([plain, planted])
    centre = both.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(both.T))
    whiten = axes / np.sqrt(variances + 1e-4 * variances[-1])

    def design(rows: Array) -> Array:
        return np.c_[np.ones(len(rows)), np.clip((rows - centre) @ whiten, -4, 4)]

    inputs, is_planted = design(both), np.arange(len(both)) >= len(plain)
    coefficients, ridge = (
        np.zeros(inputs.shape[1]),
        P["ridge"] * np.eye(inputs.shape[1]),
    )
    for step in range(10):
        odds = inputs @ coefficients
        # Some of the plain features are markers themselves; they must not blur the fit.
        is_plain = expit(-odds - np.log(0.02)) if step > 3 else 1.0
        weight = np.where(is_planted, 1.0, is_plain)
        chance = expit(odds)
        curvature = (inputs.T * (weight * chance * (1 - chance))) @ inputs + ridge
        slope = inputs.T @ (weight * (is_planted - chance)) - ridge @ coefficients
        coefficients += np.linalg.solve(curvature, slope)
    return design(queries) @ coefficients
