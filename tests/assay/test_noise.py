import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skbiomarker.assay import add_assay_noise


def test_linear_noise_has_mean_one_and_the_cv():
    X = np.ones((1000, 1000))
    noisy = add_assay_noise(X, 0.3, random_state=0)
    assert_allclose([noisy.mean(), noisy.std()], [1, 0.3], atol=0.003)
    assert (X == 1).all()


@pytest.mark.parametrize(("scale", "base"), [("log", np.e), ("log2", 2), ("log10", 10)])
def test_log_noise_has_the_cv_once_unlogged(scale, base):
    logs = add_assay_noise(np.zeros(10**5), 0.3, scale=scale, random_state=0)
    linear = base**logs
    assert_allclose([logs.mean(), linear.std() / linear.mean()], [0, 0.3], atol=0.005)


@pytest.mark.parametrize("scale", ["linear", "log2"])
def test_no_noise_changes_nothing(scale):
    X = [[0, 1.5], [np.nan, 3]]
    assert_array_equal(add_assay_noise(X, 0, scale=scale), X)


def test_labels_are_kept_and_matched():
    X = pd.DataFrame({"a": [1, 2], "b": [3, 4]}, index=["s", "t"])
    noisy = add_assay_noise(X, pd.Series({"b": 0.2, "a": 0}), random_state=0)
    assert (noisy == X).all().to_dict() == {"a": True, "b": False}
    assert noisy.equals(add_assay_noise(X, [0, 0.2], random_state=0))
    assert add_assay_noise(X["a"], 0.1).index.equals(X.index)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"X": [[-1, 1]]}, "scale"),
        ({"X": [[np.inf, 1]]}, "X contains inf"),
        ({"scale": "ln"}, "scale"),
        ({"cv_assay": -0.1}, "cv_assay"),
        ({"cv_assay": np.nan}, "cv_assay"),
        ({"cv_assay": [0.1] * 3}, "cv_assay.*2 feature"),
        ({"X": pd.DataFrame({"a": [1]}), "cv_assay": pd.Series({"b": 1})}, "no entry"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        add_assay_noise(**{"X": [[1, 2]], "cv_assay": 0.1} | options)
