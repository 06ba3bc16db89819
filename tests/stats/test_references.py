"""Agreement with SciPy, limma and pROC."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats as peer
from scipy.special import stdtr

from skbiomarker import stats
from skbiomarker.stats._null._student import student_tail

from .reference import RANK_TESTS, exact_area_tails


def test_student_tail():
    rng = np.random.default_rng(0)
    df = np.exp(rng.uniform(0, 20, 50_000))
    t = rng.uniform(-1, 1, len(df)) * np.minimum(1.2 * np.sqrt(df), 36)
    assert_allclose(student_tail(t, df), stdtr(df, -t), rtol=1e-9)


@pytest.fixture
def prostate(real_data):
    X = real_data("singh_prostate")
    return X, X.pop("tissue") == "tumor"


@pytest.fixture
def antibodies(real_data):
    table = real_data("ra_autoantibody")
    return table.iloc[:, 3:].to_numpy(), (table.status == "RA").to_numpy()


@pytest.fixture
def spinal_fluid(real_data):
    table = real_data("alzheimer_csf")
    return np.log2(table.iloc[:, 5:]), table.status == "AD", table


@pytest.mark.parametrize("alternative", ["greater", "less", "two-sided"])
@pytest.mark.parametrize("test", [stats.t_test, stats.welch_test])
def test_t_against_scipy(prostate, test, alternative):
    X, y = prostate
    expected = peer.ttest_ind(
        X[y], X[~y], equal_var=test is stats.t_test, alternative=alternative
    )
    statistic, pvalue = test(X, y, alternative=alternative)
    assert_allclose(np.abs(statistic), np.abs(expected.statistic), rtol=1e-8)
    assert_allclose(pvalue, expected.pvalue, rtol=1e-8)


def test_ranks_against_scipy(antibodies):
    X, y = antibodies
    expected = peer.mannwhitneyu(X[y], X[~y], alternative="greater")
    u, pvalue = stats.mann_whitney_test(X, y)
    assert_allclose(u, expected.statistic)
    # SciPy's normal approximation holds unless most values are equal.
    is_lumpy = peer.mode(X).count > len(X) / 2
    assert_allclose(pvalue[~is_lumpy], expected.pvalue[~is_lumpy], atol=0.005)
    for j in np.flatnonzero(is_lumpy):
        exact = exact_area_tails(X[:, j], y.sum(), 1, u[j] / y.sum() / (~y).sum())
        assert 0.9 < pvalue[j] / exact < 1.25
    X = X[:, ::10]
    expected = peer.ks_2samp(X[~y], X[y], alternative="greater", method="asymp")
    assert_allclose(stats.ks_test(X, y).statistic, expected.statistic, atol=1e-12)


def test_areas_against_proc(antibodies):
    # auc(roc(y, x, direction = "<"), partial.auc = c(1, 1 - max_fpr)) for every column
    for max_fpr, total, some in [
        (1, 740.8962365591, [0.466935483871, 0.4938172043011, 0.4575268817204]),
        (0.05, 5.1199596774, [0.002688172043, 0.0045698924731, 0.0048387096774]),
        (0.2, 43.3371863799, [0.031451612903, 0.0327956989247, 0.0344086021505]),
    ]:
        area = stats.pauc_test(*antibodies, max_fpr=max_fpr).statistic
        assert_allclose([area.sum(), *area[[0, 540, 1621]]], [total, *some])


def assert_equals_limma(scores, t, pvalue, squares, n_untested=0):
    """Compare the first and last features, and the sum of t squared over all."""
    assert_allclose(scores.statistic[[0, -1]], t)
    assert_allclose(scores.pvalue[[0, -1]], pvalue)
    assert_allclose(np.nansum(scores.statistic**2), squares)
    assert np.isnan(scores.pvalue).sum() == n_untested


@pytest.mark.parametrize(
    ("count", "t", "pvalue", "squares"),
    [
        (6033, [-1.66578925, 0.148554755], [0.95061491, 0.441096574], 29520.100881),
        (2, [-1.7378664, -3.01308441], [0.958113218, 0.998539818], 12.098857265),
        (1, -1.668292933, 0.95080701893, 2.7832013104),
    ],
)
def test_moderated_t_against_limma(prostate, count, t, pvalue, squares):
    # f <- eBayes(lmFit(t(X), cbind(1, y))); f$t[, "y"]; pt(-f$t[, "y"], f$df.total)
    X, y = prostate
    scores = stats.moderated_t_test(X.iloc[:, :count], y)
    assert_equals_limma(scores, t, pvalue, squares)


@pytest.mark.parametrize(
    ("every", "names", "t", "pvalue", "squares", "n_untested"),
    [
        (1, [], [2.82180624, 0.90208584], [0.0026447467, 0.18435443], 6761.68222, 10),
        (14, [], [0.3993775, -1.14787094], [0.34740347, 0.86011782], 1550.66328, 76),
        (
            1,
            ["age", "sex", "site"],
            [2.29523732, 0.42022173],
            [0.0114280301, 0.33752935],
            6259.042435,
            15,
        ),
        (
            14,
            ["age", "sex"],
            [0.20891752, -0.62959013],
            [0.4186469, 0.72690904],
            1412.861404,
            101,
        ),
    ],
)
def test_moderated_t_with_gaps_and_covariates_against_limma(
    spinal_fluid, every, names, t, pvalue, squares, n_untested
):
    # eBayes(lmFit(t(X), model.matrix(~ age + sex + site + y))), on every k-th sample
    X, y, table = (part[::every] for part in spinal_fluid)
    scores = stats.moderated_t_test(X, y, covariates=table[names])
    assert_equals_limma(scores, t, pvalue, squares, n_untested)


@pytest.mark.parametrize(
    "test",
    [*RANK_TESTS.values(), stats.pauc_test, stats.sensitivity_test],
    ids=[*RANK_TESTS, "default pauc", "default sensitivity"],
)
def test_error_rate_on_tied_real_data_sorted_by_random_labels(antibodies, test):
    X, y = antibodies[0][:, ::8], np.arange(92) < 46
    rng = np.random.default_rng(0)
    # Each column has its own random labels, so that the tests are independent.
    X = np.hstack([rng.permuted(X, axis=0) for _ in range(20)])
    for alternative in "greater", "less":
        pvalue = test(X, y, alternative=alternative).pvalue
        for level in 0.05, 0.005:
            assert np.mean(pvalue <= level) < level + 3 * np.sqrt(level / len(pvalue))
    raised = X[:, :200] + np.outer(y, np.ptp(X[:, :200], axis=0))
    assert (test(raised, y).pvalue < 1e-6).all()
