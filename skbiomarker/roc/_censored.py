"""Maximum likelihood in two parameters, for many data sets at once.

SciPy's ``fit`` handles censored data one set at a time, which would make a bootstrap
take minutes.
"""

from collections.abc import Callable

import numpy as np

from .._typing import Floats

# Takes a location and a log spread, each with the data sets on its last axis.
LogLikelihood = Callable[[Floats, Floats], Floats]

_STEP = 1e-3
_STENCIL = _STEP * np.array([-1.0, 0, 1])


def maximise(
    log_likelihood: LogLikelihood, location: Floats, log_spread: Floats
) -> tuple[Floats, Floats]:
    """Climb from a start by damped Newton steps; give NaN where no top is reached."""
    reach = np.ones_like(location)
    with np.errstate(all="ignore"):
        for _ in range(200):
            value, gradient, hessian = derivatives(log_likelihood, location, log_spread)
            # Absolute curvatures make the step go uphill where it is not concave.
            curvature, axes = np.linalg.eigh(np.nan_to_num(hessian))
            along = np.einsum("nij,ni->nj", axes, gradient) / np.abs(curvature)
            step = np.einsum("nij,nj->in", axes, along)
            length = np.hypot(*step)
            step *= np.minimum(1, reach / length)
            new = location + step[0] * np.exp(log_spread), log_spread + step[1]
            # So near the top, a gain in likelihood can be lost in rounding.
            arrived = length < 1e-4
            accept = arrived | (log_likelihood(*new) > value)
            location, log_spread = np.where(accept, new, (location, log_spread))
            reach = np.where(accept, np.minimum(2 * reach, 2), reach / 4)
            if np.all(arrived | np.isnan(length) | (reach < 1e-9)):
                break
    found = length < 1e-2
    return np.where(found, location, np.nan), np.where(found, log_spread, np.nan)


def derivatives(
    log_likelihood: LogLikelihood, location: Floats, log_spread: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return the value, gradient and Hessian, with the location in spreads."""
    grid = log_likelihood(
        location + _STENCIL[:, None, None] * np.exp(log_spread),
        log_spread + _STENCIL[None, :, None],
    )
    centre, lines = grid[1, 1], np.array([grid[:, 1], grid[1, :]])
    gradient = (lines[:, 2] - lines[:, 0]) / (2 * _STEP)
    second = lines[:, 2] - 2 * centre + lines[:, 0]
    mixed = (grid[2, 2] - grid[2, 0] - grid[0, 2] + grid[0, 0]) / 4
    hessian = np.array([[second[0], mixed], [mixed, second[1]]]) / _STEP**2
    return centre, gradient.T, hessian.T
