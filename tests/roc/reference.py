"""Two markers on 8 controls and 8 cases, for which the tests hold R's answers."""

import numpy as np

CONTROLS = np.array([1.1, 2.0, 2.4, 2.9, 3.3, 3.8, 4.1, 5.2])
CASES = np.array([2.7, 3.8, 4.6, 5.0, 5.9, 6.4, 7.7, 9.5])
A = np.r_[CONTROLS, CASES]
B = np.array([2, 1, 4, 3, 6, 2, 5, 4, 3, 5, 2, 6, 4, 7, 5, 8])
Y = np.repeat([0, 1], 8)


def close(actual, expected, tolerance=1e-4):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)
