"""The binormal model (Schisterman and Perkins, 2007), with delta-method intervals."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr, ndtr, ndtri

from .._typing import Floats
from ._censored import derivatives, maximise
from ._delong import wald_interval
from ._measurement import MeasurementError
from ._result import Estimate, Fit, parameter_table


def fit_normal(
    x: Floats,
    is_case: NDArray[np.bool_],
    sign: int,
    *,
    pool_size: int,
    lod: float | None,
    error: MeasurementError | None,
    confidence_level: float,
) -> Fit:
    """Analyse `x`, in which cases are higher (`sign` 1) or lower (`sign` -1)."""
    detected = np.ones(len(x), dtype=bool) if lod is None else x >= lod
    # Working in units of the range keeps fourth powers from overflowing.
    origin, unit = x[detected].min(), np.ptp(x[detected])
    theta, covariance = np.empty(4), np.zeros((4, 4))  # means, then variances
    for i, members in enumerate((~is_case, is_case)):
        z = (x[members & detected] - origin) / unit
        n_below = int(np.count_nonzero(members & ~detected))
        theta[i::2], covariance[i::2, i::2] = (
            _moments(z)
            if lod is None
            else _censored_moments(z, n_below, (lod - origin) / unit)
        )

    reliability = None
    if error is not None:
        noise = error.variance / unit / unit
        if noise >= theta[2:].min():
            raise ValueError(
                f"The error variance, {error.variance:.4g}, is not below the variance "
                f"of x in each class ({theta[2:].min() * unit**2:.4g}). Check that "
                "error is a variance, on the scale of x."
            )
        reliability = tuple((1 - noise / theta[2:]).tolist())
        theta[2:] -= noise
        covariance[2:, 2:] += 2 * noise**2 / error.df

    # From measured pools to individuals, with the cases on the high side.
    factor = np.array([sign, sign, pool_size, pool_size])
    theta, covariance = theta * factor, covariance * np.outer(factor, factor)
    value, se = _delta_method(theta, covariance)
    value[2], se[2] = origin + sign * unit * value[2], unit * se[2]
    mean, sd = theta[:2], np.sqrt(theta[2:])

    def wald(i: int, low: float = -np.inf, high: float = np.inf) -> Estimate:
        interval = wald_interval(value[i], se[i], confidence_level, (low, high))
        return Estimate(float(value[i]), float(se[i]), interval)

    return Fit(
        [_share(wald(0)), wald(1, 0, 1), wald(2), _share(wald(3)), _share(wald(4))],
        partial(_curve, mean, sd),
        parameter_table(mean=origin + sign * unit * mean, sd=unit * sd),
        reliability=reliability,
    )


def normal_density(z: float) -> float:
    """Return the standard normal density."""
    return float(np.exp(-z * z / 2) / np.sqrt(2 * np.pi))


def _share(probit: Estimate) -> Estimate:
    value, low, high = ndtr([probit.value, *probit.ci]).tolist()
    return Estimate(value, probit.se * normal_density(probit.value), (low, high))


def _moments(z: Floats) -> tuple[Floats, Floats]:
    """Return the mean and variance, and their covariance matrix."""
    n, variance = len(z), z.var(ddof=1)
    covariance = np.diag([variance / n, 2 * variance**2 / (n - 1)])
    return np.array([z.mean(), variance]), covariance


def _censored_moments(z: Floats, n_below: int, lod: float) -> tuple[Floats, Floats]:
    """Return `_moments` by maximum likelihood, from the detected values `z`."""
    centre, scatter = z.mean(), z.var()

    def log_likelihood(mean: Floats, log_sd: Floats) -> Floats:
        sd = np.exp(log_sd)
        seen = -log_sd - (scatter + (centre - mean) ** 2) / (2 * sd**2)
        return len(z) * seen + (n_below and n_below * log_ndtr((lod - mean) / sd))

    start = np.r_[z, np.full(n_below, lod)][None]
    mean, log_sd = maximise(log_likelihood, start.mean(1), np.log(start.std(1)))
    if np.isnan(mean[0]):
        raise RuntimeError("The fit to the values above lod did not converge.")
    information = -derivatives(log_likelihood, mean, log_sd)[2][0]
    sd = np.exp(log_sd[0])
    jacobian = np.diag([sd, 2 * sd**2])
    return np.array([mean[0], sd**2]), jacobian @ np.linalg.inv(information) @ jacobian


def _quantities(theta: Floats) -> Floats:
    """Return J and the cut-point among the probits of AUC, sensitivity, specificity."""
    mean0, mean1, variance0, variance1 = theta
    sd0, sd1 = np.sqrt(theta[2:])
    shift, log_ratio = mean1 - mean0, np.log(variance1 / variance0)
    # Where the densities cross, in a form that is stable when the variances are equal.
    root = np.sqrt(shift**2 + (variance1 - variance0) * log_ratio)
    cut = mean0 + (shift**2 + variance1 * log_ratio) / (shift + sd1 / sd0 * root)
    sensitivity, specificity = (mean1 - cut) / sd1, (cut - mean0) / sd0
    youden = ndtr(specificity) - ndtr(-sensitivity)
    auc = shift / np.sqrt(variance0 + variance1)
    return np.array([auc, youden, cut, sensitivity, specificity])


def _delta_method(theta: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """Return `_quantities` and their standard errors."""
    steps = 1e-5 * np.r_[np.sqrt(theta[2:]), theta[2:]]
    with np.errstate(divide="ignore", invalid="ignore"):  # if there is no cut-point
        value = _quantities(theta)
        above, below = (
            _quantities(theta[:, None] + np.diag(h)) for h in (steps, -steps)
        )
        jacobian = (above - below) / (2 * steps)
        se = np.sqrt(np.einsum("qi,ij,qj->q", jacobian, covariance, jacobian))
    if value[0] < 1e-12:  # equal means can differ by rounding
        value[1:] = se[1:] = np.nan
    return value, se


def _curve(mean: Floats, sd: Floats, fpr: Floats) -> Floats:
    return ndtr((mean[1] - mean[0] + sd[0] * ndtri(fpr)) / sd[1])
