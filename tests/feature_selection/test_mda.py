import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils.estimator_checks import check_estimator

from skbiomarker.feature_selection import MDASelector

Y = np.repeat(["case", "control"], 40)


def test_a_separator_ranks_first_in_any_unit():
    X = np.random.default_rng(0).normal(size=(80, 20))
    X[:40, 11] += 10
    selector = MDASelector(1, n_estimators=30, random_state=0)
    scores = selector.fit(X, Y).scores_
    assert selector.get_support(indices=True) == [11]
    assert abs(np.delete(scores, 11).mean()) < 0.01  # in-bag scores would be positive
    assert_array_equal(selector.fit(X * 1e-170, Y).scores_, scores)


def test_permuting_the_only_separator_halves_the_accuracy():
    X = np.c_[np.ones(80), Y == "case"]
    selector = MDASelector(n_estimators=100, random_state=0).fit(X, Y)
    assert_allclose(selector.scores_, [0, 0.5], atol=0.04)
    assert selector.get_support().all()


@pytest.mark.parametrize("name", ["k", "n_estimators"])
def test_bad_parameters(name):
    with pytest.raises(ValueError, match=name):
        MDASelector(**{name: 0}).fit(np.eye(80), Y)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learn_checks():
    check_estimator(MDASelector(1, n_estimators=2))
