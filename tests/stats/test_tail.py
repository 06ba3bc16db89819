"""The tail and shift tests, against their definitions and full enumeration."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from scipy.stats import norm

from skbiomarker.stats import adaptive_test, auc_test, tail_test
from skbiomarker.stats._rank_scores import TailScores

from .reference import exact_area_tails, tilted_relabellings
from .test_rank_pvalues import SHAPES, assert_accurate


def tail_scores(n, n1, prevalence=0.2, shift=2.5):
    q = prevalence * n1 / n

    def quantile(p):
        return brentq(
            lambda z: (1 - q) * norm.cdf(z) + q * norm.cdf(z - shift) - p, -9, 15
        )

    z = np.array([quantile((i + 0.5) / n) for i in range(n)])
    return np.log(1 - prevalence + prevalence * np.exp(shift * z - shift**2 / 2))


def shift_scores(n, n1):
    return norm.ppf((np.arange(n) + 0.5) / n)


def scored(values, scores):
    by_rank = pd.Series(scores[np.argsort(np.argsort(values))])
    return by_rank.groupby(np.asarray(values)).transform("mean").to_numpy()


def exact_tails(items, n1, observed):
    """Count the subsets of each half by size and sum, and pair them up."""
    halves = []
    for half in np.array_split(items, 2):
        sums, sizes = np.zeros(1), np.zeros(1, int)
        for item in half:
            sums, sizes = np.append(sums, sums + item), np.append(sizes, sizes + 1)
        halves.append([np.sort(sums[sizes == k]) for k in range(n1 + 1)])
    pairs = list(zip(halves[0], halves[1][::-1], strict=True))
    total = sum(len(a) * len(b) for a, b in pairs)
    return [
        sum((len(b) - np.searchsorted(b, t - 1e-9 - a[::-1])).sum() for a, b in pairs)
        / total
        for t in observed
    ]


groups = st.lists(st.integers(0, 4), min_size=2, max_size=5)


@given(groups, groups, st.sampled_from([(0.2, 2.5), (0.5, 1.0)]))
def test_small_inputs_against_enumeration(cases, controls, marker):
    n1, values = len(cases), cases + controls
    items = scored(values, tail_scores(len(values), n1, *marker))
    sums = np.array([sum(subset) for subset in combinations(items, n1)])
    y = np.arange(len(values)) < n1
    result = tail_test(np.c_[values], y, prevalence=marker[0], shift=marker[1])
    assert_allclose(result.statistic, sums[0], atol=1e-7)
    assert_allclose(result.pvalue, np.mean(sums >= sums[0] - 1e-9), rtol=1e-9)


@pytest.mark.parametrize("shape", [*SHAPES, "one tie"])
@pytest.mark.parametrize(("n", "n1"), [(34, 7), (34, 17), (34, 25), (20, 10), (24, 17)])
def test_approximations_against_exact_counts(shape, n, n1):
    rng = np.random.default_rng(n1)
    if shape == "one tie":
        column = np.append(np.arange(n - 1.0), n // 2)
    else:
        column = SHAPES[shape](n, rng)
    X, y = tilted_relabellings(column, n1, 20 if n > 30 else 60, rng)
    result = adaptive_test(X, y)
    for scores, pvalue in [
        (tail_scores(n, n1), result.pvalue_tail),
        (shift_scores(n, n1), result.pvalue_shift),
    ]:
        observed = [scored(x, scores)[y].sum() for x in X.T]
        assert_accurate(pvalue, exact_tails(scored(column, scores), n1, observed))


@pytest.mark.parametrize(("n1", "n0"), [(15, 36), (30, 30)])
def test_light_ties_may_borrow_the_untied_distribution(n1, n0):
    column = np.arange(n1 + n0) // 2 * 1.0
    X, y = tilted_relabellings(column, n1, 200, np.random.default_rng(0), strongest=6)
    area, pvalue = auc_test(X, y)
    assert_accurate(pvalue, exact_area_tails(column, n1, 1, area))


@pytest.mark.parametrize(
    "option", [{"prevalence": 0}, {"prevalence": 1.5}, {"shift": -1}, {"shift": "big"}]
)
def test_a_parameter_out_of_range_is_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        tail_test(np.eye(4), [0, 0, 1, 1], **option)


@pytest.mark.parametrize(
    ("n", "n1", "marker"),
    [(117, 76, (0.05, 6)), (300, 150, (0.1, 6)), (140, 70, (0.2, 2.5))],
)
def test_large_pvalues_hold_when_the_scores_form_two_clusters(n, n1, marker):
    rng, count = np.random.default_rng(0), 4000
    X = rng.permuted(np.tile(np.arange(n, dtype=float), (count, 1)), axis=1).T
    _, pvalue = tail_test(X, np.arange(n) < n1, prevalence=marker[0], shift=marker[1])
    claimed = np.linspace(0.1, 0.8, 50)
    share = (pvalue <= claimed[:, None]).mean(axis=1)
    margin = 3.5 * np.sqrt(claimed * (1 - claimed) / count)
    assert (share <= claimed / 0.9 + margin).all()
    assert (share >= claimed / 1.4 - margin).all()


@pytest.mark.parametrize("marker", [(0.2, 2.5), (0.03, 6), (0.9, 0.1), (1, 3)])
@pytest.mark.parametrize(("n", "n1"), [(4, 2), (37, 30), (150, 21)])
def test_scores_against_root_finding(n, n1, marker):
    scores = np.diff(TailScores(*marker)(n1, n - n1))[::-1]
    assert_allclose(scores, tail_scores(n, n1, *marker), rtol=0, atol=1e-9)
