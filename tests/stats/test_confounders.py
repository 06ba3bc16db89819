"""Covariates and strata: the right model, no false hits, and markers still found."""

from fractions import Fraction
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats as peer

from skbiomarker import stats
from skbiomarker.exceptions import DataWarning
from skbiomarker.feature_selection import METHODS

from . import reference
from .reference import RANK_TESTS, TESTS, assert_same_scores

pytestmark = pytest.mark.filterwarnings(
    "ignore::skbiomarker.exceptions.SampleSizeWarning"
)


def sites(*sizes):
    """Return labels and site codes for sites of (cases, controls)."""
    y = np.concatenate([np.arange(n1 + n0) < n1 for n1, n0 in sizes])
    return y, np.repeat(np.arange(len(sizes)), np.sum(sizes, axis=1))


def assert_error_rate(pvalue):
    for level in 0.05, 0.005:
        margin = 3.5 * np.sqrt(level / len(pvalue))
        assert np.mean(pvalue <= level) < level + margin


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("sizes", [[(60, 20), (20, 60)], [(30, 30), (10, 130)]])
def test_site_with_more_cases_a_higher_level_and_a_wider_spread(name, sizes):
    y, site = sites(*sizes)
    X = np.random.default_rng(0).normal(size=(len(y), 2000))
    X[y, :20] += 2
    X[site == 0] = 3 * X[site == 0] + 4
    assert METHODS[name]().fit(X, y).get_support()[20:].mean() > 0.5
    selector = METHODS[name](alpha=0.01).fit(X, y, strata=site)
    assert selector.get_support()[:20].sum() >= 18
    assert selector.get_support()[20:].sum() <= 2
    assert_error_rate(selector.pvalues_[20:])


@pytest.mark.parametrize("name", TESTS)
def test_strata_with_ties_and_gaps(name):
    rng, (y, site) = np.random.default_rng(0), sites((30, 10), (8, 30), (5, 5), (0, 6))
    rates = np.where(site == 0, 3, 0.5)[:, None] * np.ones(1000)
    rates[y, :10] *= 6
    X = np.where(rng.random(rates.shape) < 0.1, np.nan, rng.poisson(rates))
    pvalue = TESTS[name](X, y, strata=site).pvalue
    assert_error_rate(pvalue[10:])
    assert np.median(pvalue[:10]) < 1e-4


FEATURES = {
    "linear": lambda z, e: z + e,
    "raw scale": lambda z, e: np.exp(0.4 * (z + e)),
    "long tails": lambda z, e: 5 * z + np.sinh(1.5 * e),
    "bounded": lambda z, e: z + np.tanh(3 * e),
    "censored": lambda z, e: np.maximum(z + e, -1),
    "mostly zero": lambda z, e: np.maximum(z + e, 1) - 1,
    "rounded": lambda z, e: (3 * e).round(),
}


@pytest.mark.parametrize("kind", FEATURES)
@pytest.mark.parametrize("name", [*METHODS])
def test_covariate_that_differs_between_the_groups(name, kind):
    rng, y = np.random.default_rng(0), np.arange(200) < 100
    age, noise = rng.normal(size=200) + y, rng.normal(size=(200, 700))
    noise[y, :10] += 2.5
    X = FEATURES[kind](age[:, None], noise)
    pvalue = METHODS[name]().fit(X, y, covariates=age).pvalues_
    assert_error_rate(pvalue[10:])
    assert np.median(pvalue[:10]) < 1e-3


def test_mild_multiplicative_covariate_in_the_tail():
    rng, y = np.random.default_rng(0), np.arange(200) < 100
    age, noise = rng.normal(size=200) + y, rng.normal(size=(200, 3000))
    noise[y, :10] += 2.5
    pvalue = stats.pauc_test(np.exp(0.2 * (age[:, None] + noise)), y, covariates=age)[1]
    assert_error_rate(pvalue[10:])
    assert np.median(pvalue[:10]) < 1e-3


@pytest.mark.parametrize("name", TESTS)
def test_constant_feature_under_confounders(study, name):
    X, y, site, table = study
    X[:, 0] = 1e200
    pvalue = TESTS[name](X, y, covariates=table, strata=site).pvalue[0]
    assert_allclose(pvalue, 1 if name in RANK_TESTS else np.nan)


@pytest.mark.parametrize("name", RANK_TESTS)
def test_mostly_zero_features_in_pairs_that_differ_in_a_covariate(name):
    rng, (y, pair) = np.random.default_rng(0), sites(*[(1, 1)] * 100)
    weight, noise = rng.normal(size=200) + y, rng.normal(size=(200, 500))
    noise[y, :10] += 4
    X = FEATURES["mostly zero"](weight[:, None], noise)
    pvalue = RANK_TESTS[name](X, y, covariates=weight, strata=pair).pvalue
    assert_error_rate(pvalue[10:])
    assert np.median(pvalue[:10]) < 0.01


@pytest.fixture
def study():
    rng, (y, site) = np.random.default_rng(0), sites((20, 12), (10, 18))
    table = pd.DataFrame(
        {"age": rng.normal(60 + 5 * y, 8), "sex": rng.choice(["f", "m"], len(y))}
    )
    X = rng.normal(size=(len(y), 12)) + (0.05 * table.age.to_numpy() + y / 2)[:, None]
    return X, y, site, table


def design_of(table, *more):
    return np.column_stack([np.ones(len(table)), table.age, table.sex == "m", *more])


def test_pooled_t_is_the_linear_model(study):
    X, y, site, table = study
    X[np.random.default_rng(1).random(X.shape) < 0.1] = np.nan
    fits = [sm.OLS(x, design_of(table, site, y), missing="drop").fit() for x in X.T]
    scores = stats.t_test(X, y, covariates=table, strata=site, alternative="two-sided")
    assert_allclose(scores.effect, [fit.params[-1] for fit in fits])
    assert_allclose(scores.statistic, [abs(fit.tvalues[-1]) for fit in fits])
    assert_allclose(scores.pvalue, [fit.pvalues[-1] for fit in fits])


def test_welch_with_strata_is_the_hc2_sandwich(study):
    X, y, site, table = study
    fits = [sm.OLS(x, design_of(table, site, y)).fit(cov_type="HC2") for x in X.T]
    scores = stats.welch_test(X, y, covariates=table, strata=site)
    assert_allclose(scores.statistic, [fit.tvalues[-1] for fit in fits])


@pytest.mark.parametrize("name", ["welch", *RANK_TESTS])
def test_covariates_leave_residuals_to_test(study, name):
    X, y, _, table = study
    design = design_of(table)
    residuals = X - design @ np.linalg.lstsq(design, X)[0]
    scores = TESTS[name](X, y, covariates=table)
    assert_allclose(scores, TESTS[name](residuals, y))
    assert_allclose(scores.effect, np.linalg.lstsq(design_of(table, y), X)[0][-1])


@pytest.mark.parametrize("name", ["t", "pauc"])
def test_ways_to_give_confounders(study, name):
    X, y, site, table = study
    test, batch = partial(TESTS[name], X, y), np.arange(len(y)) % 2
    expected = test(covariates=table)
    for covariates in (
        table.astype({"sex": "category"}),
        table.to_numpy(),
        table.to_numpy().tolist(),
        pl.DataFrame(table.to_dict("list")),
        table.assign(age=1e9 + 1e6 * table.age, sex=table.sex == "f"),
        table.assign(constant=1, months=12 * table.age),
    ):
        assert_same_scores(test(covariates=covariates), expected)
    expected = test(strata=2 * site + batch)
    for strata in np.c_[site, batch], pl.Series(np.array([*"dcba"])[2 * site + batch]):
        assert_same_scores(test(strata=strata), expected)
    assert_same_scores(
        test(strata=["all"] * len(y), covariates=np.ones(len(y))), test()
    )


@pytest.mark.parametrize("test", [stats.t_test, stats.welch_test])
def test_pairs_give_the_paired_t(test):
    rng, (y, pair) = np.random.default_rng(0), sites(*[(1, 1)] * 15)
    X = rng.normal(size=(30, 8)) + 5 * rng.normal(size=15)[pair, None] + y[:, None]
    X[[0, 5, 9], [0, 0, 1]] = np.nan
    expected = peer.ttest_rel(X[y], X[~y], alternative="greater", nan_policy="omit")
    assert_allclose(test(X, y, strata=pair), [expected.statistic, expected.pvalue])


@pytest.mark.parametrize("n_pairs", [12, 60])
@pytest.mark.parametrize("name", RANK_TESTS)
def test_pairs_give_the_sign_test(name, n_pairs):
    rng, (y, pair) = np.random.default_rng(0), sites(*[(1, 1)] * n_pairs)
    X = rng.normal(size=(len(y), 20)) + np.outer(y, np.linspace(0, 2, 20))
    X[:, ::2] = X[:, ::2].round()
    up, down = (X[y] > X[~y]).sum(axis=0), (X[y] < X[~y]).sum(axis=0)
    pvalue = RANK_TESTS[name](X, y, strata=pair).pvalue
    assert_allclose(pvalue, peer.binom.sf(up - 1, up + down, 0.5))


def test_pairs_that_all_differ_alike_get_the_permutation_p():
    y, pair = sites(*[(1, 1)] * 6)
    X = np.tile(0.1 * pair + 0.3 * y, (2, 1)).T
    X[0, 1] = np.nan
    with pytest.warns(DataWarning, match="2 feature"):
        assert_allclose(stats.t_test(X, y, strata=pair).pvalue, [2**-6, 2**-5])


@pytest.mark.parametrize("name", TESTS)
def test_feature_seen_only_where_a_confounder_decides_the_label(study, name):
    X, y, site, _ = study
    X[y == (site == 0), 0] = np.nan
    for options in {"strata": site}, {"covariates": site}:
        pvalue = TESTS[name](X, y, **options).pvalue
        assert list(np.isnan(pvalue)) == [True] + [False] * 11


TWINS = {
    "ks": reference.ks,
    "auc": reference.auc,
    "pauc": partial(reference.pauc, max_fpr=Fraction(1, 4)),
    "sensitivity": partial(reference.sensitivity, specificity=Fraction(3, 4)),
}


@pytest.mark.parametrize("name", TWINS)
def test_few_relabellings_within_strata_are_enumerated(name):
    sizes = (2, 4), (2, 4), (2, 1)
    y, site = sites(*sizes)
    X = np.random.default_rng(0).integers(5, size=(len(y), 8)) + y[:, None]
    weights = [Fraction(n1 * n0, n1 + n0 + 1) for n1, n0 in sizes]
    for x, *result in zip(X.T, *TESTS[name](X, y, strata=site), strict=True):
        groups = [
            [x[(site == s) & (y == c)].tolist() for c in (1, 0)] for s in range(3)
        ]
        observed = sum(
            w * TWINS[name](*g) for w, g in zip(weights, groups, strict=True)
        )
        terms = [
            [weight * TWINS[name](*split) for split in reference.relabellings(*group)]
            for weight, group in zip(weights, groups, strict=True)
        ]
        share = np.mean([sum(choice) >= observed for choice in product(*terms)])
        assert_allclose(result, [float(observed / sum(weights)), share], rtol=1e-9)


@pytest.mark.parametrize("decimals", [9, 1, 0])
@pytest.mark.parametrize("name", TWINS)
def test_larger_strata_against_random_relabellings(name, decimals):
    rng, (y, site) = np.random.default_rng(0), sites((20, 15), (10, 30), (12, 12))
    x, count = rng.normal(size=len(y)).round(decimals), 4000
    X = np.hstack(
        [rng.permuted(np.tile(x[site == s], (count, 1)), axis=1) for s in range(3)]
    ).T
    statistic, pvalue = TESTS[name](X, y, strata=site)
    for cut in np.quantile(statistic, [0.6, 0.95, 0.99], method="higher"):
        share, claimed = np.mean(statistic >= cut - 1e-12), pvalue[statistic == cut][0]
        margin = 3.5 * np.sqrt(share / count)
        assert 0.9 * share - margin < claimed < 1.25 * share + margin


def test_van_elteren_far_in_the_tail():
    rng, (y, site) = np.random.default_rng(0), sites((20, 15), (15, 20))
    columns = (4 * rng.normal(size=(2, 35))).round()
    parts, pmf = [], np.ones(1)
    for column, n1 in zip(columns, (20, 15), strict=True):
        parts.append(
            reference.tilted_relabellings(column, n1, 100, rng, strongest=5)[0]
        )
        blocks = np.unique(column, return_counts=True)[1][::-1].tolist()
        u, tails = reference.area_distribution(blocks, n1, 35 - n1, 1)
        pmf = np.convolve(
            pmf, np.bincount((2 * u).astype(int), -np.diff(tails, append=0))
        )
    area, pvalue = stats.auc_test(np.vstack(parts), y, strata=site)
    exact = pmf[::-1].cumsum()[::-1][np.rint(area * 1200).astype(int)]
    assert exact.min() < 1e-8
    assert_allclose(pvalue[exact > 1e-8], exact[exact > 1e-8], rtol=0.1)
