import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.stats import ttest_ind
from statsmodels.stats.proportion import proportions_ztest

from skbiomarker.survival._contrasts import compare_benefit, compare_groups
from skbiomarker.survival._interactions import screen_interactions
from tests.survival.common import X, Y, trial


@pytest.mark.parametrize("outcome", ["binary", "continuous"])
def test_interactions_agree_with_statsmodels(outcome):
    X, y, t = trial(np.random.default_rng(0), outcome, 120, 8, interaction=1)
    X[:, 4:] = np.exp(2 * X[:, 4:])
    z, p = screen_interactions(X * 1e-170, y.astype(float), t == 1, outcome)
    for j, x in enumerate(X.T):
        design = np.c_[np.ones(120), x, t, x * t]
        fit = (
            sm.Logit(y, design).fit(disp=0)
            if outcome == "binary"
            else sm.OLS(y, design).fit()
        )
        assert_allclose([z[j], p[j]], [fit.tvalues[3], fit.pvalues[3]], atol=1e-4)


def test_group_comparisons_agree_with_references():
    # survdiff(Surv(time, event) ~ x > median(x))
    z, _ = compare_groups(Y, X[:, 0] <= np.median(X), "survival")
    assert_allclose(z, np.sqrt(6.17051), atol=1e-5)
    _, y, t = trial(np.random.default_rng(1), "continuous", 31, effect=1)
    expected = ttest_ind(y[t == 1], y[t == 0], alternative="greater")
    assert_allclose(compare_groups(y, t == 1, "continuous"), tuple(expected))
    counts = np.bincount(t, y > 0)[::-1]
    expected = proportions_ztest(counts, [15, 16], alternative="larger")
    assert_allclose(compare_groups((y > 0) * 1.0, t == 1, "binary"), expected)


@pytest.mark.parametrize("outcome", ["survival", "binary", "continuous"])
def test_degenerate_comparisons_give_zero(outcome):
    _, y, t = trial(np.random.default_rng(2), outcome, 20)
    y, treated, half = y.astype(float), t == 1, np.arange(20) < 10
    assert compare_benefit(y, half & treated, treated, outcome) == (0, 0.5)
    assert compare_groups(y[:0], treated[:0], outcome) == (0, 0.5)
    assert compare_groups(y * 0, treated, outcome) == (0, 0.5)
    assert compare_benefit(y * 0, half, treated, outcome) == (0, 0.5)
    if outcome != "continuous":
        y[half & treated] = [9, 0] if outcome == "survival" else 1
        assert compare_benefit(y, half, treated, outcome) == (0, 0.5)
