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
def _series_tails(t: Floats, df: Floats) -> Floats:
    """Expand in incomplete gamma functions (DiDonato and Morris 1992), or give NaN."""
    tails = np.empty(len(t))
    for j in range(len(t)):
        if not (df[j] >= 16 and t[j] * t[j] <= df[j]):
            tails[j] = np.nan
            continue
        rate, start = df[j] / 2 - 0.25, math.log1p(t[j] * t[j] / df[j])
        root, per_rate = math.sqrt(rate * start), 1 / rate
        upper = total = math.erfc(root)
        whole = norm = 1.0
        edge = root * math.exp(-root * root) * per_rate / math.sqrt(math.pi)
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
