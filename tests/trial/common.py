"""Small data sets and Monte Carlo margins that the tests share."""

import numpy as np

LIMIT = np.log(0.2)
COHORT = [0.05, 0.07, 0.08, 0.10, 0.11, 0.12, 0.14, 0.15, 0.18, 0.24]
DOSE = np.repeat([0.0, 1, 2, 4], 3)
Y = np.array([-0.1, 0.3, -0.5, -1.2, -0.7, -1.7, -2, -1.4, -1.8, -2.5, -1.8, -2.3])
RATIO = np.exp(Y)


def margin(rate, n):
    """Three Monte Carlo standard errors."""
    return 3 * np.sqrt(rate * (1 - rate) / n)


def counted(responders, n):
    """Doses 0, 1, ... and ratios with these numbers of responders."""
    n = np.broadcast_to(n, len(responders))
    ratio = [
        np.where(np.arange(m) < k, 0.1, 0.5) for k, m in zip(responders, n, strict=True)
    ]
    return np.repeat(np.arange(len(n)), n), np.concatenate(ratio)
