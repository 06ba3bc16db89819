"""Share the error budget between features and tests, without seeing the labels.

Markers are planted in some of the study's own features, and a logistic regression
learns how that changes their `Profiles`. Features that already look like that get more
of the budget. So no shape of the noise is assumed, and a poor fit costs only power.
The constants were tuned for power on simulated studies; validity needs none of them.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from .._typing import Floats
from ._profiles import Profiles, describe

FEWEST_FEATURES = 50


class Marker(NamedTuple):
    """`shift` SDs are added to a share `prevalence` of the cases."""

    prevalence: float
    shift: float


def learn_weights(
    profiles: Profiles, examples: Floats, n_cases: int, subset: Marker
) -> Floats:
    """Return a row of weights for the shift test and one for the tail test.

    `examples` holds the sorted values of some features. The rows' sum averages 1.
    """
    plain = describe(examples)
    usable = np.lexsort(plain.shape.round(2))  # whatever the order of the columns
    usable = usable[~np.isnan(plain.log_sd[usable])]
    if len(usable) < FEWEST_FEATURES:
        return np.full((2, len(profiles.n_values)), 0.5)
    examples, plain = examples[usable], plain.take(usable)
    n = examples.shape[1]
    # Weights matter for markers at the edge of detection, which fade as n grows.
    subset = Marker(min(subset.prevalence, 13 / n_cases), subset.shift)
    broad = Marker(0.6, min(1.2, 6.6 * np.sqrt(n / n_cases / (n - n_cases))))
    shift, tail = (
        _log_ratios(profiles, plain, _plant(examples, plain, marker, n_cases / n))
        for marker in (broad, subset)
    )
    # The tail test's part grows with the share of features that are clearly mixtures.
    clear = expit(2 * (tail - 6)).mean()
    tail_part = 0.25 + 0.55 * clear / (clear + 0.00075)
    # A weight levels off where more of it would add no power.
    shift, tail = expit(0.7 * shift - 3), expit(1.8 * tail - 6.2) + 1e-4
    return np.array(
        [(1 - tail_part) * _relative(shift, 0.2), tail_part * _relative(tail, 0.05)]
    )


def _relative(values: Floats, floor: float) -> Floats:
    return floor + (1 - floor) * values / values.mean()


def _sampling_variance(profiles: Profiles) -> float:
    """Return the variance that chance alone gives the log SDs of normal features."""
    return float(np.mean(0.5 / profiles.n_values))


def _plant(examples: Floats, plain: Profiles, marker: Marker, cases: float) -> Profiles:
    own = max(0.0, 1 - _sampling_variance(plain) / max(plain.log_sd.var(), 1e-300))
    sd = np.exp(own * plain.log_sd + (1 - own) * plain.log_sd.mean())
    responds = _draws(examples.shape) < marker.prevalence * cases
    values = examples + responds * (marker.shift * sd)[:, None]
    values.sort()
    return describe(values)


@lru_cache(maxsize=2)
def _draws(shape: tuple[int, int]) -> NDArray[np.float32]:
    """Return the same uniform numbers every time, so that the test needs no seed."""
    return np.random.default_rng(0).random(shape, dtype=np.float32)


def _log_ratios(profiles: Profiles, plain: Profiles, planted: Profiles) -> Floats:
    """Return the log of how much likelier each profile is among `planted`."""
    # The SDs of standardised features say nothing.
    uses_sd = plain.log_sd.var() > _sampling_variance(plain) / 4

    def inputs(profiles: Profiles) -> Floats:
        return np.vstack([uses_sd * profiles.log_sd, profiles.shape[1:]])

    examples = np.hstack([inputs(plain), inputs(planted)])
    centre = examples.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(np.cov(examples))
    whiten = (axes / np.sqrt(variances + 1e-4 * variances[-1] + 1e-12)).T

    def design(columns: Floats) -> Floats:
        scores = np.clip(whiten @ (columns - centre), -4, 4)
        return np.vstack([scores, np.ones(columns.shape[1])])

    coefficients = _fit_logistic(design(examples))
    parts = (np.s_[at : at + 4096] for at in range(0, len(profiles.log_sd), 4096))
    ratios = np.hstack([coefficients @ design(inputs(profiles.take(p))) for p in parts])
    ratios *= np.minimum(profiles.n_values / plain.n_values.mean(), 1)
    return np.fmax(ratios, -30)


def _fit_logistic(design: Floats) -> Floats:
    """Tell the later half of the columns, the planted ones, from the earlier half."""
    half = design.shape[1] // 2
    is_planted = np.repeat([0.0, 1.0], half)
    coefficients, ridge = np.zeros(len(design)), np.eye(len(design))
    weight = np.ones(design.shape[1])
    for step in range(10):
        log_odds = coefficients @ design
        if step > 3:  # plain features that are markers themselves must not blur the fit
            weight[:half] = expit(4 - log_odds[:half])
        chance = expit(log_odds)
        curvature = (design * (weight * chance * (1 - chance))) @ design.T + ridge
        slope = design @ (weight * (is_planted - chance)) - coefficients
        coefficients += np.linalg.solve(curvature, slope)
    return coefficients
