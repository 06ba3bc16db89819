"""The rank tests' p-values, against enumeration and independent exact walks."""

import math
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import ks_2samp, nhypergeom

from skbiomarker.stats import auc_test, ks_test, pauc_test, sensitivity_test

from . import reference
from .reference import RANK_TESTS, SHAPES, exact_area_tails, tilted_relabellings

pytestmark = pytest.mark.filterwarnings(
    "ignore::skbiomarker.exceptions.SampleSizeWarning"
)
groups = st.lists(st.sampled_from([-1, 0, 0, 1, 2, 3, np.nan]), min_size=2, max_size=6)
shares = st.sampled_from(["0.05", "0.1", "0.25", "0.3", "0.5", "0.8", "1"])


@given(groups, groups, shares, st.sampled_from([1, -1]))
def test_small_inputs_against_enumeration(cases, controls, share, sign):
    twins = {
        auc_test: reference.auc,
        ks_test: reference.ks,
        partial(pauc_test, max_fpr=float(share)): partial(
            reference.pauc, max_fpr=Fraction(share)
        ),
        partial(sensitivity_test, specificity=float(share)): partial(
            reference.sensitivity, specificity=Fraction(share)
        ),
    }
    seen = [[sign * v for v in group if v == v] for group in (cases, controls)]
    for test, twin in twins.items():
        result = reference.one_feature(
            test, cases, controls, alternative="greater" if sign > 0 else "less"
        )
        expected = reference.enumerate_test(twin, *seen) if all(seen) else [np.nan] * 2
        assert_allclose(result, np.array(expected, dtype=float), rtol=1e-9)


every_shape = pytest.mark.parametrize("shape", SHAPES)


def relabelled(shape, n1, n0, count):
    rng = np.random.default_rng(n1 + n0)
    return tilted_relabellings(SHAPES[shape](n1 + n0, rng), n1, count, rng)


def assert_accurate(pvalue, exact, rtol=None):
    """Exact if `rtol` is given; else never 10% too small, nor 25% too large."""
    if rtol:
        assert_allclose(pvalue, exact, rtol=rtol)
        return
    ratio = pvalue / np.asarray(exact)
    assert ratio[np.greater(exact, 1e-8)].min() >= 0.9
    assert ratio[np.greater(exact, 1e-8) & np.less(exact, 0.05)].max(initial=1) <= 1.25


@every_shape
@pytest.mark.parametrize(("n1", "n0"), [(15, 15), (6, 24), (35, 35), (8, 60), (55, 12)])
@pytest.mark.parametrize("max_fpr", ["0.05", "0.2", "0.55", "1"])
def test_areas(shape, n1, n0, max_fpr):
    X, y = relabelled(shape, n1, n0, 100)
    area, pvalue = pauc_test(X, y, max_fpr=float(max_fpr))
    exact = exact_area_tails(X[:, 0], n1, Fraction(max_fpr), area)
    is_small = n1 + n0 <= 30
    assert_accurate(pvalue, exact, 1e-9 if is_small else 1e-6 * (shape == "untied"))
    twin = reference.pauc(X[y, 0], X[~y, 0], Fraction(max_fpr))
    assert area[0] == pytest.approx(float(twin))
    if max_fpr == "1":
        assert_allclose(auc_test(X, y).statistic, area)
        assert_accurate(auc_test(X, y).pvalue, exact, 1e-9 * is_small)


@every_shape
def test_partial_area_in_a_larger_study(shape):
    X, y = relabelled(shape, 130, 170, 200)
    area, pvalue = pauc_test(X, y)
    exact = exact_area_tails(X[:, 0], 130, Fraction("0.05"), area)
    assert_accurate(pvalue, exact, 1e-6 * (shape == "untied"))


@every_shape
@pytest.mark.parametrize(("n1", "n0"), [(14, 16), (25, 40)])
def test_ks_and_sensitivity(shape, n1, n0):
    X, y = relabelled(shape, n1, n0, 6)
    rtol = 1e-9 if n1 + n0 <= 30 else 1e-6 * (shape == "untied")
    exact = [reference.exact_ks(x[y], x[~y]) for x in X.T]
    assert_accurate(ks_test(X, y).pvalue, exact, rtol)
    exact = [reference.exact_sensitivity(x[y], x[~y], Fraction("0.9")) for x in X.T]
    assert_accurate(sensitivity_test(X, y, specificity=0.9).pvalue, exact, rtol)


@pytest.mark.parametrize("width", [2, 3, 5])
def test_ks_with_one_short_tie_halfway(width):
    column = np.arange(64.0)
    column[30 : 30 + width] = 30
    X, y = tilted_relabellings(column, 32, 12, np.random.default_rng(0), strongest=1)
    ratio = ks_test(X, y).pvalue / [reference.exact_ks(x[y], x[~y]) for x in X.T]
    assert 0.999 < ratio.min() <= ratio.max() < 1.25


@pytest.mark.parametrize(("n1", "n0"), [(500, 500), (499, 120)])
def test_ks_and_sensitivity_are_exact_at_500_per_group(n1, n0):
    X, y = relabelled("untied", n1, n0, 12)
    peer = ks_2samp(X[~y], X[y], alternative="greater", method="exact")
    assert_allclose(ks_test(X, y), [peer.statistic, peer.pvalue], rtol=1e-6)
    share, pvalue = sensitivity_test(X, y)
    above = nhypergeom(n1 + n0, n1, n0 // 20 + 1).pmf(np.arange(n1 + 1))
    tails = above[::-1].cumsum()[::-1]
    assert_allclose(pvalue, tails[np.rint(share * n1).astype(int)], rtol=1e-6)


def exact_u_tails(n1, n0, u):
    """Expand the Gaussian binomial coefficient in whole numbers."""
    ways = np.zeros(n1 * n0 - min(u) + 1, dtype=object)
    ways[0] = 1
    for k in range(1, n1 + 1):
        ways[n0 + k :] = ways[n0 + k :] - ways[: max(0, len(ways) - n0 - k)]
        for start in range(k):
            ways[start::k] = ways[start::k].cumsum()
    return (ways.cumsum()[n1 * n0 - u] / math.comb(n1 + n0, n1)).astype(float)


@pytest.mark.parametrize(("n1", "n0"), [(260, 300), (4, 900)])
def test_whole_area_against_whole_number_arithmetic(n1, n0):
    X, y = relabelled("untied", n1, n0, 60)
    area, pvalue = auc_test(X, y)
    exact = exact_u_tails(n1, n0, np.rint(area * n1 * n0).astype(int))
    assert_accurate(pvalue, exact)
    if n0 <= 500:
        assert_allclose(pauc_test(X, y, max_fpr=1).pvalue, exact, rtol=1e-6)


@pytest.mark.parametrize("shape", ["untied", "rounded", "mostly zero", "saturated"])
@pytest.mark.parametrize("name", ["ks", "auc", "pauc", "sensitivity"])
def test_large_inputs_against_random_relabellings(name, shape):
    rng, count = np.random.default_rng(0), 1500
    X = rng.permuted(np.tile(SHAPES[shape](800, rng), (count, 1)), axis=1).T
    statistic, pvalue = RANK_TESTS[name](X, np.arange(800) < 250)
    for cut in np.quantile(statistic, [0.5, 0.9, 0.98], method="higher"):
        share, claimed = np.mean(statistic >= cut - 1e-12), pvalue[statistic == cut][0]
        assert abs(share - claimed) <= 4 * math.sqrt(claimed * (1 - claimed) / count)
