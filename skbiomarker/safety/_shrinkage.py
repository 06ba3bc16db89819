"""DuMouchel's (1999) gamma-Poisson shrinkage of observed-to-expected ratios.

A prior is (shape 1, rate 1, shape 2, rate 2, weight of the first component).
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from scipy.special import (
    digamma,
    expit,
    gammainc,
    gammaincinv,
    gammaln,
    log_expit,
    logit,
)
from sklearn.exceptions import ConvergenceWarning

from .._typing import Floats
from .._validation import check_vector, warn

_START = np.array([0.2, 0.1, 2, 4, 1 / 3])
_LIMIT = 14.0  # on the log parameters, which run off when no pair stands out


def check_prior(prior: ArrayLike) -> Floats:
    """Return the five parameters of a given prior."""
    values = check_vector("prior", prior)
    if len(values) != 5 or values.min() <= 0 or values[4] >= 1:
        raise ValueError(
            "prior must be (shape 1, rate 1, shape 2, rate 2, weight), all positive "
            f"and with a weight below 1; got {prior!r}."
        )
    return values


def _unpack(prior: Floats) -> tuple[Floats, Floats]:
    """Return the shapes and the rates, each as a column."""
    return prior[[0, 2], None], prior[[1, 3], None]


def _by_count(function: Any, shape: Floats, observed: Floats) -> Floats:
    """Return ``function(shape + observed) - function(shape)`` for sorted counts."""
    counts, repeats = np.unique(observed, return_counts=True)
    return np.repeat(function(shape + counts) - function(shape), repeats, axis=1)


def _mixture(
    prior: Floats, observed: Floats, expected: Floats
) -> tuple[Floats, Floats]:
    """Return the log likelihood, less ln(observed!), and the posterior weights."""
    shape, rate = _unpack(prior)
    terms = (
        np.log([[prior[4]], [1 - prior[4]]])
        + _by_count(gammaln, shape, observed)
        - shape * np.log1p(expected / rate)
        - observed * np.log1p(rate / expected)
    )
    odds = terms[0] - terms[1]
    return terms.max(axis=0) - log_expit(np.abs(odds)), expit([odds, -odds])


def _to_prior(free: Floats) -> Floats:
    return np.append(np.exp(free[:4]), expit(free[4]))


def fit_prior(observed: Floats, expected: Floats, repeats: NDArray[Any]) -> Floats:
    """Maximise the likelihood of cells sorted by count, each seen `repeats` times."""
    share = repeats / repeats.sum()
    constant = share @ gammaln(observed + 1)

    def loss_and_gradient(free: Floats) -> tuple[float, Floats]:
        prior = _to_prior(free)
        shape, rate = _unpack(prior)
        loglik, weights = _mixture(prior, observed, expected)
        by_shape = shape * (
            _by_count(digamma, shape, observed) - np.log1p(expected / rate)
        )
        by_rate = (shape * expected - observed * rate) / (rate + expected)
        gradient = np.column_stack(
            [weights * by_shape @ share, weights * by_rate @ share]
        )
        by_weight = weights[0] @ share - prior[4]
        return constant - loglik @ share, -np.append(gradient, by_weight)

    result = minimize(
        loss_and_gradient,
        np.append(np.log(_START[:4]), logit(_START[4])),
        jac=True,
        method="L-BFGS-B",
        bounds=[(-_LIMIT, _LIMIT)] * 5,
        options={"ftol": 1e-13, "gtol": 1e-9, "maxiter": 1000, "maxcor": 20},
    )
    if result.status == 1:
        warn(
            "The prior of EBGM did not converge. Fix it with the argument prior.",
            ConvergenceWarning,
        )
    return _to_prior(result.x)


def _mixture_quantile(
    weights: Floats, shape: Floats, rate: Floats, probability: float
) -> Floats:
    """Solve for the log quantile by Newton's method, kept inside a bracket."""
    shapes, inverse = np.unique(shape, return_inverse=True)
    each = gammaincinv(shapes, probability)[inverse.reshape(shape.shape)] / rate
    each = np.log(np.maximum(each, 1e-300))
    low, high = each.min(axis=0), each.max(axis=0)
    point = np.where(weights[0] > weights[1], *each)
    quantile, active = np.exp(point), np.arange(len(point))
    log_gamma = gammaln(shapes)[inverse.reshape(shape.shape)]
    for _ in range(100):
        x, k, w = rate[:, active] * np.exp(point), shape[:, active], weights[:, active]
        excess = (w * gammainc(k, x)).sum(axis=0) - probability
        low, high = np.where(excess < 0, point, low), np.where(excess < 0, high, point)
        with np.errstate(all="ignore"):
            slope = (w * np.exp(k * np.log(x) - x - log_gamma[:, active])).sum(axis=0)
            newton = point - excess / slope
        new = np.where((low <= newton) & (newton <= high), newton, (low + high) / 2)
        quantile[active] = np.exp(new)
        moving = np.abs(new - point) > 1e-9
        if not moving.any():
            break
        active, point, low, high = (
            active[moving],
            new[moving],
            low[moving],
            high[moving],
        )
    return quantile


def shrink(prior: Floats, observed: Floats, expected: Floats) -> tuple[Floats, Floats]:
    """Return the posterior geometric mean and 5% point, for cells sorted by count."""
    _, weights = _mixture(prior, observed, expected)
    shape, rate = _unpack(prior)
    shape, rate = shape + observed, rate + expected
    mean = np.exp((weights * (digamma(shape) - np.log(rate))).sum(axis=0))
    return mean, _mixture_quantile(weights, shape, rate, 0.05)
