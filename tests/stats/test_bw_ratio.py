import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_selection import SelectKBest, f_classif

from skbiomarker.stats import bw_ratio

X = np.array(
    [[1, 5, 2], [2, 3, 2], [3, 4, 5], [5, 4, 3], [7, 6, 4], [6, 8, 3], [8, 6, 6]]
)
Y = np.array([0, 0, 0, 1, 1, 1, 1])


@pytest.mark.parametrize("X", [X, X * 1e-170, X * 1e170, X + 1e9, np.float32(X + 1e4)])
def test_small_example_in_any_unit(X):
    assert_allclose(bw_ratio(X, Y), [4.95918, 0.68571, 0.14286], atol=1e-5)


def test_is_a_rescaled_f_statistic():
    X, y = np.random.default_rng(0).normal(size=(30, 5000)), np.repeat(list("abc"), 10)
    assert_allclose(bw_ratio(X, y), f_classif(X, y)[0] * 2 / 27)


def test_constant_features():
    X = np.c_[np.full(7, 0.1), np.where(Y, 0.1, 0.7)]
    assert_array_equal(bw_ratio(X, Y), [np.nan, np.inf])
    assert_array_equal(SelectKBest(bw_ratio, k=1).fit(X, Y).get_support(), [0, 1])


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (X * np.nan, Y, "NaN"),
        (X * np.inf, Y, "infinity"),
        (X, Y[1:], "inconsistent"),
        (X, Y * 0, "1 class"),
        (X, Y + 0.5, "continuous"),
        (X, [*"aaabbb", None], "missing"),
    ],
)
def test_bad_input(X, y, message):
    with pytest.raises(ValueError, match=message):
        bw_ratio(X, y)
