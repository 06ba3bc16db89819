"""Small inputs on which other tools go wrong. Exact p-values are from enumeration."""

import math

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from skbiomarker.exceptions import DataWarning
from skbiomarker.stats import (
    auc_test,
    ks_test,
    mann_whitney_test,
    moderated_t_test,
    pauc_test,
    sensitivity_test,
    t_test,
    welch_test,
)

from .reference import RANK_TESTS, T_TESTS, TESTS, one_feature

pytestmark = pytest.mark.filterwarnings(
    "ignore::skbiomarker.exceptions.SampleSizeWarning"
)
NAN, EPS = np.nan, 2.0**-52
TIED = [9, 7, 7, 2], [8, 7, 7, 3, 1]


@pytest.mark.parametrize(("value", "n1", "n0"), [(0.3, 4, 12), (0.1, 3, 7)])
@pytest.mark.parametrize("name", TESTS)
def test_constant_feature_is_never_significant(name, value, n1, n0):
    statistic, pvalue = one_feature(TESTS[name], [value] * n1, [value] * n0)
    if name in T_TESTS:
        assert np.isnan([statistic, pvalue]).all()
    else:
        assert pvalue == 1


@pytest.mark.parametrize("name", T_TESTS)
def test_no_variance_within_groups_is_flagged_and_gets_the_permutation_p(name):
    with pytest.warns(DataWarning, match="between the groups but not within"):
        result = one_feature(T_TESTS[name], [2, 2, 2, NAN], [1, 1, 1])
    assert result == (np.inf, approx(1 / 20))
    with pytest.warns(DataWarning):
        assert one_feature(T_TESTS[name], [1, 1, 1], [2, 2, 2]) == (-np.inf, 1)


@pytest.mark.parametrize(
    ("shift", "scale", "dtype"),
    [(1e4, 1, np.float32), (1e9, 1, float), (0, 1e-170, float), (0, 1e170, float)],
)
def test_t_survives_any_level_and_unit(shift, scale, dtype):
    # t.test(c(4, 5, 6, 8), 1:4, alternative = "greater", var.equal = TRUE or FALSE)
    groups = np.array([[4, 5, 6, 8], [1, 2, 3, 4]]) * scale + shift
    assert one_feature(t_test, *groups, dtype) == approx((3.0361459, 0.01145805))
    assert one_feature(welch_test, *groups, dtype) == approx((3.0361459, 0.01254065))


@pytest.mark.parametrize(
    ("test", "options", "cases", "controls", "expected"),
    [
        (auc_test, {}, [2, 2, 2], [1, 1, 1], (1, 1 / 20)),
        (auc_test, {}, [0, 0, 0, 2, 3], [0] * 7, (0.7, 120 / 792)),
        (mann_whitney_test, {}, [0, 0, 0, 2, 3], [0] * 7, (24.5, 120 / 792)),
        (auc_test, {}, [3, 5, 6, NAN], [1, 2, 4, NAN], (8 / 9, 2 / 20)),
        (ks_test, {}, [3, 5, 6, NAN], [1, 2, 4, NAN], (2 / 3, 6 / 20)),
        (t_test, {}, [3, 5, 6, NAN], [1, 2, 4, NAN], (1.870829, 0.06735097)),
        (ks_test, {}, [2, 2, 3, 3, 3], [1, 1, 2, 2, 2], (0.6, 21 / 252)),
        (auc_test, {}, [0.1, 0.2], [0.3, 0], (0.5, 4 / 6)),
        (auc_test, {}, [1, 2, 3, 6], [4, 5, 7, 8], (0.125, 68 / 70)),
        (pauc_test, {"max_fpr": 0.25}, [1, 2, 3, 6], [4, 5, 7, 8], (0, 1)),
        (pauc_test, {"max_fpr": 0.1}, [9, 8, 6, 2], [7, 5, 4, 3, 1], (0.05, 21 / 126)),
        (pauc_test, {"max_fpr": 0.3}, *TIED, (13 / 160, 43 / 126)),
        (auc_test, {}, *TIED, (0.6, 46 / 126)),
        (sensitivity_test, {"specificity": 0.6}, *TIED, (1 / 4, 92 / 126)),
        (
            sensitivity_test,
            {"specificity": 0.9},
            [9, 9.5, 10.5, 12],
            range(1, 11),
            (3 / 4, 41 / 1001),
        ),
        (auc_test, {}, [1 + 2 * EPS, 1 + 3 * EPS], [1, 1 + EPS], (1, 1 / 6)),
    ],
)
def test_known_answer(test, options, cases, controls, expected):
    assert one_feature(test, cases, controls, **options) == approx(expected)


@pytest.mark.parametrize("test", [auc_test, ks_test, pauc_test])
def test_pvalues_have_no_monte_carlo_floor(test):
    _, pvalue = one_feature(test, range(31, 61), range(1, 31))
    assert pvalue == approx(1 / math.comb(60, 30), rel=1e-6, abs=0)


@pytest.mark.parametrize("name", TESTS)
def test_group_without_values_gives_nan(name):
    assert np.isnan(one_feature(TESTS[name], [NAN] * 3, [1, 2, 4])).all()
    assert np.isnan(one_feature(TESTS[name], [1, 2, 4], [NAN] * 3)).all()
    assert np.isnan(one_feature(TESTS[name], [NAN] * 3, [NAN] * 3)).all()


@pytest.mark.parametrize("name", RANK_TESTS)
def test_values_that_differ_only_in_late_digits_are_not_tied(name):
    ranks = np.random.default_rng(0).permutation(40) + 1.0
    close = np.where(ranks > 20, 1e6 + ranks * 1e-9, ranks * 1e-300)
    test = RANK_TESTS[name]
    assert one_feature(test, *np.split(close, 2)) == one_feature(
        test, *np.split(ranks, 2)
    )


def test_effect_is_the_difference_of_means_whatever_the_scale():
    assert t_test([[39], [41], [19], [21]], [1, 1, 0, 0]).effect == approx([20])


# eBayes(lmFit(M, cbind(1, y))), with one-sided p-values from pt(t, df.total)
M = [
    [4, 5, 6, 1, 2, 3],
    [2, 9, 20, 1, 5, 12],
    [1.1, 1.2, 1.3, 1, 1.1, 1.3],
    [3, 5, 9, 2, 3, 4],
]
Y = [1, 1, 1, 0, 0, 0]


@pytest.mark.parametrize("constant", [[], [[0] * 6], [[5] * 6]])
def test_moderated_t_leaves_constants_out_of_the_prior(constant):
    t, pvalue = moderated_t_test(np.transpose(M + constant), Y)
    assert t[:4] == approx([3.8858603, 0.7586038, 0.3838499, 1.5412029])
    assert pvalue[:4] == approx([0.006701925, 0.2424291, 0.3590322, 0.09421848])
    assert np.isnan(pvalue[4:]).all()


def test_moderated_t_with_an_infinite_prior_df():
    rows = [[4, 5, 6, 1, 2, 3], [2, 3, 5, 1, 2, 3], [1, 2, 3, 0, 2, 4]]
    t, pvalue = moderated_t_test(np.transpose(rows), Y)
    assert t == approx([2.799770, 1.244342, 0])
    assert pvalue == approx([0.008025553, 0.1185650, 0.5])
