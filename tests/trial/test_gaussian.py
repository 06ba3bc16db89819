import numpy as np
import pytest
from scipy import stats

from skbiomarker.trial._gaussian import LargestT, prob_all_below
from tests.trial.common import margin


def unit_rows(shape):
    rows = np.random.default_rng(0).normal(0.8, 1, shape)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.mark.parametrize("n_bounds", [1, 2, 4])
def test_orthant_matches_scipy(n_bounds):
    rng = np.random.default_rng(0)
    bounds, loadings = (
        rng.normal(2, 2, (3, n_bounds)),
        rng.normal(size=(3, n_bounds, 5)),
    )
    expected = [
        stats.multivariate_normal(cov=a @ a.T).cdf(b)
        for b, a in zip(bounds, loadings, strict=True)
    ]
    assert prob_all_below(bounds, loadings, 2**15) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("df", [3, 30, np.inf])
@pytest.mark.parametrize("shape", [(1, 3), (3, 5), (6, 3), (4, 2)])
def test_largest_t_matches_simulation_even_if_singular(df, shape):
    rng, rows, n = np.random.default_rng(1), unit_rows(shape), 200_000
    sd = 1 if np.isinf(df) else np.sqrt(rng.chisquare(df, n) / df)
    largest = (rows @ rng.standard_normal((shape[1], n))).max(axis=0) / sd
    null = LargestT(rows, df, 20000, rng)
    for t in [-0.7, -0.0, 0, 1, null.isf(0.025)]:
        expected = np.mean(largest > t)
        assert null.sf(t) == pytest.approx(expected, abs=1.3 * margin(expected, n))
    assert null.sf(null.isf(0.025)) == pytest.approx(0.025)


def test_small_pvalues_keep_their_relative_accuracy():
    null = LargestT(np.eye(3), np.inf, 20000, np.random.default_rng(0))
    assert null.sf(7) / stats.norm.sf(7) == pytest.approx(3, rel=0.02)
