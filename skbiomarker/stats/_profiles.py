"""A feature's pooled values in a few numbers, without a look at the labels."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel, summing_kernel
from .._typing import Floats

# Symmetric, so that the profile of -x is that of x read backwards.
_BANDS = np.array([0, 0.04, 0.1, 0.18, 0.3, 0.5, 0.7, 0.82, 0.9, 0.96, 1])


class Profiles(NamedTuple):
    """The last axis runs over features. Without two distinct values `log_sd` is NaN.

    `shape` holds the mean of each band of quantiles, in SDs from the overall mean.
    `tied_share` is the share of the values that the commonest one takes.
    """

    log_sd: Floats
    shape: Floats
    n_values: NDArray[np.int64]
    tied_share: Floats

    def take(self, features: NDArray | slice) -> "Profiles":
        """Keep some features, given by position, mask or slice."""
        return Profiles._make(field[..., features] for field in self)

    def mirrored(self) -> "Profiles":
        """Describe the same features with their signs changed."""
        return self._replace(shape=-self.shape[::-1])


def describe(ordered: Floats, extra_zeros: NDArray[np.int64] | None = None) -> Profiles:
    """Profile sorted rows, each of which leaves out `extra_zeros` of its zeros."""
    size = len(ordered)
    profiles = Profiles(
        np.full(size, np.nan),
        np.zeros((len(_BANDS) - 1, size)),
        np.empty(size, np.int64),
        np.ones(size),
    )
    zeros = np.zeros(size, np.int64) if extra_zeros is None else extra_zeros
    _describe(ordered, zeros, *profiles)
    return profiles


@summing_kernel
def _sums(row: Floats, origin: float, factor: float, start: int, stop: int) -> tuple:
    total = squares = 0.0
    for i in range(start, stop):
        value = (row[np.uint64(i)] - origin) * factor
        total += value
        squares += value * value
    return total, squares


@kernel
def _describe(
    ordered: Floats,
    extra_zeros: NDArray[np.int64],
    log_sd: Floats,
    shape: Floats,
    n_values: NDArray[np.int64],
    tied_share: Floats,
) -> None:
    for j in range(len(ordered)):
        row, zeros, stored = ordered[j], extra_zeros[j], ordered.shape[1]
        while stored and math.isnan(row[stored - 1]):
            stored -= 1
        n_values[j] = n = stored + zeros
        if not stored or not 0 < row[stored - 1] - row[0] < np.inf:
            continue
        repeats, run, longest, first_zero = zeros, 0, 1, 0
        for i in range(stored - 1):
            repeats += row[i] == row[i + 1]
        for i in range(stored if repeats else 0):
            is_repeat = i > 0 and row[i] == row[i - 1]
            run = run + 1 if is_repeat else 1 + zeros * (row[i] == 0)
            longest = max(longest, run)
            first_zero += row[i] < 0
        origin = 0.0 if zeros else row[stored // 2]
        factor = 1 / (row[stored - 1] - row[0])
        total = squares = below = 0.0
        done = 0
        for band in range(len(shape)):
            edge = _BANDS[band + 1] * n
            # The zeros that are left out add nothing to a sum.
            edge -= min(max(edge - first_zero, 0), zeros)
            whole = min(int(edge), stored)
            more, more_squares = _sums(row, origin, factor, done, whole)
            total, squares, done = total + more, squares + more_squares, whole
            part = (row[min(whole, stored - 1)] - origin) * factor * (edge - whole)
            width = (_BANDS[band + 1] - _BANDS[band]) * n
            shape[band, j], below = (total + part - below) / width, total + part
        mean = total / n
        sd = math.sqrt(squares / n - mean * mean)
        for band in range(len(shape)):
            shape[band, j] = (shape[band, j] - mean) / sd
        log_sd[j], tied_share[j] = math.log(sd) - math.log(factor), longest / n
