"""The values of a study before any marker is planted."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from .._parallel import map_column_ranges
from .._validation import Matrix

NOISES = {"normal": stats.norm(), "t3": stats.t(3)}
BLOCK_SIZE = 50


def draw_noise(
    rng: np.random.Generator, shape: tuple[int, int], noise: str, correlation: float
) -> NDArray[np.float64]:
    """Draw noise whose marginal law is ``NOISES[noise]`` at any correlation."""
    if correlation == 0:
        return rng.standard_t(3, shape) if noise == "t3" else rng.standard_normal(shape)
    data = rng.standard_normal(shape)
    data *= np.sqrt(1 - correlation)
    for start in range(0, shape[1], BLOCK_SIZE):
        block = data[:, start : start + BLOCK_SIZE]
        block += np.sqrt(correlation) * rng.standard_normal((shape[0], 1))
        if noise == "t3":  # a multivariate t: a sum of t variables would be no t
            block /= np.sqrt(rng.chisquare(3, (shape[0], 1)) / 3)
    return data


def draw_scales(
    rng: np.random.Generator, n_features: int, variance_sd: float
) -> NDArray[np.float64]:
    """Draw SDs whose squares are inverse gamma with mean 1 and SD `variance_sd`."""
    shape = 2 + max(variance_sd, 1e-100) ** -2
    return np.sqrt((shape - 1) / rng.gamma(shape, size=n_features))


def draw_background(
    rng: np.random.Generator, background: Matrix, n_samples: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Draw rows without replacement; also return each column's SD over all rows."""
    if n_samples > background.shape[0]:
        raise ValueError(
            f"The study needs {n_samples} samples, but background has only "
            f"{background.shape[0]} rows, and none is used twice. Ask for at most "
            f"{background.shape[0]} cases and controls together."
        )
    rows = rng.choice(background.shape[0], n_samples, replace=False)
    data = np.empty((n_samples, background.shape[1]))

    def copy_rows(start: int, stop: int) -> NDArray[np.float64]:
        block = background.dense(start, stop)
        data[:, start:stop] = block[rows]
        return column_sd(block)

    return data, np.concatenate(map_column_ranges(copy_rows, background.shape))


def column_sd(block: NDArray[Any]) -> NDArray[np.float64]:
    """Return the SD without the missing values, and exactly 0 if all are equal."""
    low = np.fmin.reduce(block)
    span = np.fmax.reduce(block) - low
    varies = span > 0
    sd = np.zeros(len(span))
    if varies.any():  # in units of the range, where squares cannot overflow
        unit = (block[:, varies] - low[varies]) / span[varies]
        sd[varies] = np.nanstd(unit, axis=0, ddof=1) * span[varies]
    return sd
