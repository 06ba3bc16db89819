"""The tail of Student's t, at a third of the cost of SciPy's general routine."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

from ..._jit import kernel
from ..._typing import Floats

# Taylor coefficients of (sinh(s / 2) / (s / 2)) ** -0.5, for s**2, s**4, ...
_SERIES = (-1 / 48, 1 / 2560, -61 / 7741440, 1261 / 7431782400, -79 / 20761804800)


def student_tail(t: Floats, df: NDArray) -> Floats:
    """Return P(T >= t), to a relative error of about 1e-10."""
    tails = _series_tails(t, df.astype(np.float64))
    if (rest := np.flatnonzero(np.isnan(tails))).size:
        tails[rest] = stdtr(df[rest], -t[rest])
    return tails


@kernel
def _log1p(x: float) -> float:
    """Return ln(1 + x) for x from 0 to 1, as twice an inverse hyperbolic tangent."""
    ratio, total = x / (2 + x), 0.0
    for k in range(15, -1, -1):
        total = total * (ratio * ratio) + 2 / (2 * k + 1)
    return total * ratio


@kernel
def _series_tails(t: Floats, df: Floats) -> Floats:
    """Expand in incomplete gamma functions (DiDonato and Morris 1992), or give NaN."""
    size = len(t)
    starts, roots, tails = np.empty(size), np.empty(size), np.empty(size)
    # Loops with no call to the maths library vectorise, so the calls stand apart.
    for j in range(size):
        is_suited = (df[j] >= 16) & (t[j] * t[j] <= df[j])
        starts[j] = _log1p(t[j] * t[j] / df[j]) if is_suited else np.nan
        roots[j] = math.sqrt((df[j] / 2 - 0.25) * starts[j])
    densities = np.empty(size)
    for j in range(size):
        tails[j], densities[j] = math.erfc(roots[j]), math.exp(-(roots[j] ** 2))
    for j in range(size):
        start, per_rate = starts[j], 1 / (df[j] / 2 - 0.25)
        upper = total = tails[j]
        whole = norm = 1.0
        edge = roots[j] * densities[j] * per_rate * (1 / math.sqrt(math.pi))
        for k in range(len(_SERIES)):
            first, second = (2 * k + 0.5) * per_rate, (2 * k + 1.5) * per_rate
            upper = first * second * upper + edge * (second + start)
            whole *= first * second
            edge *= start * start
            total += _SERIES[k] * upper
            norm += _SERIES[k] * whole
        half = 0.5 * total / norm
        tails[j] = half if t[j] > 0 else 1 - half
    return tails
