import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn.utils.estimator_checks import check_estimator

from skbiomarker.classification import DiagonalLDA
from skbiomarker.exceptions import DataWarning
from tests.stats.test_bw_ratio import X, Y


@pytest.mark.parametrize(
    ("scale", "shift"), [(1, 0), (1e-170, 0), (1e170, 0), (1, 1e9)]
)
def test_small_example_in_any_unit(scale, shift):
    model = DiagonalLDA().fit(X * scale + shift, Y)
    sample = np.array([[4, 5, 3]]) * scale + shift
    assert_allclose(model.predict_proba(sample)[0, 1], 0.26661, atol=1e-5)


def test_features_without_variance_are_skipped():
    with pytest.warns(DataWarning, match=r"^1 feature.*column 4"):
        model = DiagonalLDA().fit(np.c_[X, np.full(7, 0.1), np.where(Y, 0.1, 0.7)], Y)
    assert_allclose(model.predict_proba([[4, 5, 3, 9, 9]])[0, 1], 0.26661, atol=1e-5)


def test_three_classes_with_priors_follow_the_formula():
    X, y = np.random.default_rng(0).normal(size=(30, 4)), np.arange(30) % 3
    means = np.array([X[y == k].mean(axis=0) for k in range(3)])
    variance = ((X - means[y]) ** 2).sum(axis=0) / 27
    distances = ((X[:, None] - means) ** 2 / variance).sum(axis=2)
    expected = softmax(np.log([0.2, 0.3, 0.5]) - distances / 2, axis=1)
    assert_allclose(DiagonalLDA([0.2, 0.3, 0.5]).fit(X, y).predict_proba(X), expected)


@pytest.mark.parametrize("priors", [[1], [0.5, 0.6], [-1, 2], [np.nan, 1]])
def test_bad_priors(priors):
    with pytest.raises(ValueError, match="priors"):
        DiagonalLDA(priors).fit(X, Y)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learn_checks():
    check_estimator(DiagonalLDA())
