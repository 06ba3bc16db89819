"""Stratified p-values against exact ones, and their kernels against obvious twins."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from skbiomarker import stats
from skbiomarker.stats._null._atoms import COLUMNS, merge
from skbiomarker.stats._null._hypergeometric import log_factorials
from skbiomarker.stats._null._laws import FINE
from skbiomarker.stats._null._pauc_mixture import mixture_tails
from skbiomarker.stats._rank_statistics import (
    KolmogorovSmirnov,
    PartialAUC,
    Sensitivity,
)
from skbiomarker.stats._ranking import Ties
from skbiomarker.stats._regression import fit_label, sums_by_stratum
from skbiomarker.stats._stratum_laws import stratum_laws
from skbiomarker.stats._study import check_study
from skbiomarker.stats._subclasses import _tied_shares

from . import reference
from .reference import RANK_TESTS, SHAPES
from .test_confounders import assert_error_rate, sites

pytestmark = pytest.mark.filterwarnings(
    "ignore::skbiomarker.exceptions.SampleSizeWarning"
)


def ties_of(column, n1):
    ends = np.append(0, np.unique(column, return_counts=True)[1][::-1].cumsum())
    sizes = np.array([[len(ends) - 1], [n1], [len(column) - n1]])
    return Ties(ends.astype(np.int32)[None], *sizes)


def exact_law(name, column, n1):
    """Return every value of one stratum's statistic, as a share, and its upper tail."""
    ties, n = ties_of(column, n1), len(column)
    if name in ("pauc", "auc"):
        fpr, sizes = Fraction(1, 4 if name == "pauc" else 1), np.diff(ties.ends[0])
        areas, tails = reference.area_distribution(sizes.tolist(), n1, n - n1, fpr)
        return areas / (n1 * (n - n1)), tails
    statistic, raw = Sensitivity(0.25), np.arange(n1 + 1.0)
    if name == "ks":
        statistic = KolmogorovSmirnov()
        raw = np.unique(np.maximum(raw[:, None] * n - ties.ends * n1, 0))
    tails = statistic.tails(ties, np.zeros(len(raw), np.intp), raw)
    return raw / statistic.unit(n1, n - n1), tails


def computed_and_exact(name, shape, sizes):
    """Relabel one feature within two strata, ever more extremely."""
    rng, parts, laws = np.random.default_rng(0), [], []
    weights = np.array([n1 * n0 / (n1 + n0 + 1) for n1, n0 in sizes])
    for (n1, n0), weight in zip(sizes, weights / weights.sum(), strict=True):
        column = SHAPES[shape](n1 + n0, rng)
        parts.append(reference.tilted_relabellings(column, n1, 30, rng, 5)[0])
        values, tails = exact_law(name, column, n1)
        laws.append((weight * values, np.append(tails, 0)))
    y, site = sites(*sizes)
    observed, pvalue = RANK_TESTS[name](np.vstack(parts), y, strata=site)
    (first, first_tails), (second, second_tails) = laws
    needed = np.searchsorted(second, observed[:, None] - first - 1e-8)
    return pvalue, second_tails[needed] @ -np.diff(first_tails)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", ["pauc", "sensitivity", "ks", "auc"])
def test_two_strata_against_the_exact_distribution(name, shape):
    assert_allclose(*computed_and_exact(name, shape, [(7, 9), (8, 6)]), rtol=1e-9)
    pvalue, exact = computed_and_exact(name, shape, [(24, 17), (15, 22)])
    ratio = (pvalue / exact)[exact > 1e-8]
    assert exact.min() < 0.01
    assert 0.9 < ratio.min() <= ratio.max() < 1.25


@pytest.mark.parametrize("shape", ["untied", "rounded", "counts"])
@pytest.mark.parametrize("name", ["sensitivity", "ks"])
def test_two_large_strata_against_the_exact_distribution(name, shape):
    pvalue, exact = computed_and_exact(name, shape, [(90, 90), (60, 120)])
    ratio = (pvalue / exact)[exact > 1e-8]
    assert exact.min() < 1e-6
    assert 0.9 < ratio.min() <= ratio.max() < 1.25


def test_ks_with_a_stray_tie_borrows_the_untied_distribution():
    rng, (y, site) = np.random.default_rng(0), sites((150, 130), (120, 170))
    X = rng.normal(size=(len(y), 10)) + np.outer(y, np.linspace(0, 0.4, 10))
    untied = stats.ks_test(X, y, strata=site).pvalue
    lowest = X[:150].argsort(axis=0)[:2], np.arange(10)
    X[lowest] = X[lowest][0]
    assert_allclose(stats.ks_test(X, y, strata=site).pvalue, untied)


@pytest.mark.parametrize("name", RANK_TESTS)
def test_strata_of_many_sizes_with_ties_and_gaps(name):
    rng = np.random.default_rng(0)
    y, site = sites((40, 50), *[(5, 7)] * 4, *[(1, 2)] * 15, (3, 0))
    X = rng.normal(size=(len(y), 600)) + site[:, None] % 3
    X[y, :10] += 1.5
    X[:, ::2] = X[:, ::2].round()
    X[:, ::3][rng.random((len(y), 200)) < 0.2] = np.nan
    scores = RANK_TESTS[name](X, y, strata=site)
    assert_error_rate(scores.pvalue[10:])
    assert np.median(scores.pvalue[:10]) < 1e-4
    # Neither the other features, the order of rows nor the names of strata matter.
    order, some = rng.permutation(len(y)), np.arange(23, -1, -1)
    moved = RANK_TESTS[name](X[order][:, some], y[order], strata=-site[order])
    assert_allclose(moved.pvalue, scores.pvalue[some], rtol=1e-9)
    alone = RANK_TESTS[name](X[:, [12]], y, strata=site)
    assert_allclose(alone.pvalue, scores.pvalue[12], rtol=1e-9)


@pytest.mark.parametrize("name", RANK_TESTS)
def test_far_tails_keep_falling(name):
    rng, (y, site) = np.random.default_rng(0), sites((100, 120), (110, 90))
    X = rng.normal(size=(len(y), 1)) + np.outer(y, [0.5, 1, 2, 3, 20])
    for values in X, (4 * X).round():
        pvalue = RANK_TESTS[name](values, y, strata=site).pvalue
        assert (np.diff(pvalue) < 0).all()
        assert 0 < pvalue[-1] < 1e-60


def test_merging_keeps_the_moments_and_the_lone_values():
    rng, atoms = np.random.default_rng(0), np.zeros((200, COLUMNS))
    chance, value = rng.dirichlet(np.ones(200)), np.append(rng.normal(size=199), 9.123)
    atoms[:, 0], atoms[:, 1] = chance, value
    merged, mean, variance = atoms[: merge(atoms, 200, 0.5), :3].T
    assert len(merged) == len(np.unique(np.rint(2 * value)))
    assert_allclose(merged @ mean, chance @ value)
    assert_allclose(merged @ (mean**2 + variance), chance @ value**2)
    assert (mean[-1], variance[-1]) == (9.123, 0)


@pytest.mark.parametrize(
    "sizes", [[8, 30, 90, 250, 5622], [3, 20, 110, 400, 1500, 3967], [40, 60] * 60]
)
def test_partial_auc_mixture_in_thousands_of_samples(sizes):
    ties = ties_of(-np.arange(len(sizes)).repeat(sizes), 3000)
    atoms = stratum_laws(PartialAUC(0.05), ties, FINE._replace(per_sd=100)).atoms
    chance, area = atoms[atoms[:, 1].argsort()[::-1], :2].T
    walked = chance.cumsum() - chance / 2
    at = np.searchsorted(walked, [1e-8, 1e-6, 1e-4, 0.01, 0.1, 0.6])
    rest = area[at], np.array([150.0]), log_factorials(6000)
    assert_allclose(mixture_tails(*ties, 0 * at, *rest), walked[at], rtol=0.1)


def test_tied_shares_against_counting():
    rng = np.random.default_rng(0)
    values = (rng.normal(size=(60, 40)) * np.geomspace(0.3, 50, 60)[:, None]).round()
    values[rng.random(values.shape) < 0.2] = np.nan
    for row, *shares in zip(values, *_tied_shares(values), strict=True):
        counts = np.unique(row[~np.isnan(row)], return_counts=True)[1]
        expected = counts * (counts >= 3) / counts.sum()
        assert_allclose(shares, [expected.max(), expected[[0, -1]].max()])


def test_sums_by_stratum_against_masks():
    rng, (y, site) = np.random.default_rng(0), sites((6, 4), (3, 8), (1, 1))
    X = rng.normal(size=(len(y), 5))
    X[3, 1] = np.nan
    study = check_study(X, y, covariates=rng.normal(size=len(y)), strata=site)
    fit = fit_label(study, study.values())
    terms = fit.label**2, fit.errors**2, (1 - fit.leverage) * (fit.leverage > 0)
    expected = np.array(terms) @ (study.strata[:, None] == np.arange(3))
    assert_allclose(sums_by_stratum(fit, study.strata), expected)
