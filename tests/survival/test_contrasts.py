from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.stats import CensoredData, ttest_ind
from scipy.stats import logrank as scipy_logrank
from statsmodels.stats.proportion import proportions_ztest

from skbiomarker.survival._contrasts import compare_benefit, compare_groups, logrank
from skbiomarker.survival._interactions import screen_interactions
from tests.survival.common import X, Y, survival_times, trial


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
    z = logrank(Y, X[:, 0] <= np.median(X))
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


def test_logrank_agrees_with_scipy_on_tied_times():
    rng = np.random.default_rng(3)
    for _ in range(20):
        first, y = rng.random(30) < 0.4, rng.integers([6, 2], size=(30, 2)) * 1.0
        groups = (
            CensoredData.right_censored(y[m, 0], y[m, 1] == 0) for m in (~first, first)
        )
        assert_allclose(logrank(y, first), scipy_logrank(*groups).statistic, atol=1e-12)


def test_small_sample_logrank_never_exceeds_unit_variance_over_relabellings():
    masks = [np.isin(range(12), rows) for rows in combinations(range(12), 3)]
    usual, guarded = (
        np.array([logrank(Y, mask, small_sample=flag) for mask in masks])
        for flag in (False, True)
    )
    assert np.mean(guarded**2) <= 1 < np.mean(usual**2)
    assert (np.abs(guarded) <= np.abs(usual)).all()


def test_small_sample_logrank_holds_its_level_and_keeps_power():
    rng = np.random.default_rng(4)

    def rejected(effect, n_runs):
        masks = rng.random((n_runs, 20)) < 0.5
        z = [
            logrank(survival_times(rng, -effect * m), m, small_sample=True)
            for m in masks
        ]
        return np.mean(np.abs(z) > 1.96)

    assert rejected(0, 5000) <= 0.05
    assert rejected(2, 200) > 0.5
