import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.feature_selection import SelectKBest

from skbiomarker.stats import copa_score, ort_score, outlier_sum_score


def by_definition(y, x):
    x, y = x[~np.isnan(x)], y[~np.isnan(y)]
    z = np.append(x, y)
    scale = 1.4826 * np.median(np.abs(z - np.median(z)))
    within = np.median(np.abs(np.append(x - np.median(x), y - np.median(y))))

    def outliers(reference):
        low, high = np.percentile(reference, [25, 75])
        return np.sum(y[y > high + (high - low)] - np.median(reference))

    copa = (np.percentile(y, 90) - np.median(z)) / scale
    return copa, outliers(z) / scale, outliers(x) / within


SCORES = {copa_score: 5.755654, outlier_sum_score: 10.79185, ort_score: 16.66667}


@pytest.mark.parametrize(("which", "score"), list(enumerate(SCORES)))
def test_against_the_definition(which, score):
    values = [1, 2, 3, 4, 5, 6, 2.5, 3.5, 4.5, 12, 20]
    assert_allclose(score(np.c_[values], [0] * 6 + [1] * 5), SCORES[score], rtol=1e-6)
    rng = np.random.default_rng(0)
    X, y = rng.standard_t(3, (41, 30)), np.arange(41) % 3 == 0
    X[rng.random(X.shape) < 0.1] = np.nan
    expected = [by_definition(x[y], x[~y])[which] for x in X.T]
    assert_allclose(score(X, y), expected)
    assert_allclose(score(sparse.csr_array(-X), y, alternative="less"), expected)


@pytest.mark.parametrize("score", SCORES)
def test_in_select_k_best_a_constant_comes_last(score):
    X, y = np.random.default_rng(0).normal(size=(40, 3)), np.arange(40) < 20
    X[:, 0], X[:4, 2] = 7, 9
    selector = SelectKBest(score, k=1).fit(X, y)
    assert np.isnan(selector.scores_[0])
    assert selector.get_support(indices=True) == [2]
