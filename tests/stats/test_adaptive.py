"""The adaptive test: its weights, its hidden factors, its error rate and its power."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from skbiomarker import AdaptiveSelector, PAUCSelector, TTestSelector
from skbiomarker.datasets import make_screening_data
from skbiomarker.model_selection import power_curve
from skbiomarker.stats import adaptive_test, tail_test
from skbiomarker.stats._factors import leading_components, remove_factors, standardize
from skbiomarker.stats._profiles import _BANDS, describe


def background(n=90, n_features=600, seed=0):
    """Three factors that explain most of every feature, one of them brightness."""
    rng = np.random.default_rng(seed)
    loadings = rng.normal(size=(3, n_features)) * 0.6 + [[1.2], [0], [0]]
    return rng.normal(size=(n, 3)) @ loadings + rng.normal(size=(n, n_features))


def awkward_study():
    """Factors and markers, among features that are censored, holed or constant."""
    study = make_screening_data(
        45, background=background(n_features=200), shift=2.5, random_state=0
    )
    X, rng = study.data, np.random.default_rng(0)
    X[:, :30] = np.maximum(X[:, :30], 0)
    X[:, 30:40][rng.random((90, 10)) < 0.1] = 0
    X[:, 20:60:2][rng.random((90, 20)) < 0.2] = np.nan
    X[:, 60], X[:, 61] = 3, np.nan
    return X.astype(np.float32).astype(float), study.target


def simulate(selectors, n, repeats, **study):
    table = power_curve(
        selectors, n, n_repeats=repeats, random_state=0, progress=False, **study
    )
    assert table.fdr.iloc[0] <= 0.1 + 2 * table.fdr_se.iloc[0]
    return table.power.to_numpy()


def test_profiles_against_a_slow_twin():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(5, 37)).round(1)
    values[1, :9], values[2, :20], values[3] = np.nan, 0, 1e9 + values[3]
    profiles = describe(np.sort(values))
    for j, row in enumerate(values):
        row = np.sort(row[~np.isnan(row)])
        fine = np.repeat((row - row.mean()) / row.std(), 100)
        bands = np.split(fine, np.rint(_BANDS[1:-1] * len(fine)).astype(int))
        assert_allclose(profiles.shape[:, j], [b.mean() for b in bands], atol=1e-6)
        assert_allclose(profiles.log_sd[j], np.log(row.std()), atol=1e-6)
        assert profiles.tied_share[j] == pd.Series(row).value_counts().max() / len(row)
    packed = describe(np.sort(values[2:3, 19:]), np.array([19]))
    for field, expected in zip(packed, profiles.take([2]), strict=True):
        assert_allclose(field, expected)


@pytest.mark.parametrize("shape", [(30, 80), (80, 30)])
def test_factors_against_the_svd_and_least_squares(shape):
    values = np.random.default_rng(0).uniform(size=shape)  # bounded, so never clipped
    centred = values - values.mean(axis=1, keepdims=True)
    scaled = standardize(values)[0]
    assert_allclose(scaled, centred / np.linalg.norm(centred, axis=1, keepdims=True))
    directions, variances = leading_components(scaled, 3)
    _, singular, axes = np.linalg.svd(scaled)
    assert_allclose(variances, singular[:3] ** 2)
    assert_allclose(np.abs(directions), np.abs(axes[:3]), atol=1e-9)
    expected = values - np.linalg.lstsq(axes[:3].T, centred.T)[0].T @ axes[:3]
    remove_factors(values, directions)
    assert_allclose(values, expected, atol=1e-9)


@pytest.mark.parametrize("n_features", [1, 20])
def test_few_features_get_twice_the_smaller_pvalue(n_features):
    X, y = background(n_features=n_features), np.arange(90) < 40
    result = adaptive_test(X, y)
    assert result.n_factors == 0
    assert_array_equal(result.weight, 1)
    assert_array_equal(result.pvalue_tail, tail_test(X, y).pvalue)
    smaller = np.minimum(result.pvalue_shift, result.pvalue_tail)
    assert_allclose(result.pvalue, np.minimum(2 * smaller, 1))


def test_weights_average_one_and_never_see_the_labels():
    X, y = awkward_study()
    shuffled = np.random.default_rng(0).permutation(y)
    weight = adaptive_test(X, y, n_factors=0).weight
    assert_allclose(weight, adaptive_test(X, shuffled, n_factors=0).weight)
    assert_allclose([np.nanmean(weight), np.nanmean(adaptive_test(X, y).weight)], 1)


@pytest.mark.parametrize("raw_scale", [False, True])
def test_the_result_depends_on_the_data_alone(raw_scale):
    X, y = awkward_study()
    X = np.expm1(X).astype(np.float32).astype(float) if raw_scale else X
    expected = adaptive_test(X, y)
    assert expected.n_factors >= 2
    assert np.isnan(expected.pvalue[61])
    assert expected.pvalue[60] == 1
    rows = np.random.default_rng(0).permutation(len(y))
    for result in [
        adaptive_test(X[rows], y[rows]),
        adaptive_test(sparse.csr_array(X), y),
        adaptive_test(pd.DataFrame(X.astype(np.float32)), y, n_jobs=2),
        adaptive_test(-X, y, alternative="less"),
        adaptive_test(X * 1e170, y),
    ]:
        assert_allclose(result.pvalue, expected.pvalue, rtol=1e-6)
    assert_allclose(
        adaptive_test(X[:, ::-1], y).pvalue[::-1], expected.pvalue, rtol=1e-6
    )


def test_summary_tells_a_subset_from_a_shift():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(400, 300)), np.arange(400) < 200
    X[:50, 0] += 4
    X[:200, 1] += 0.8
    X[:200, 2] += 9
    X[:50, 3] -= 4
    selector = AdaptiveSelector(alternative="two-sided").fit(X, y)
    table = selector.summary().loc[["x0", "x1", "x2", "x3"]]
    assert table.selected.all()
    assert table.pattern.tolist() == ["subset", "shift", "shift", "subset"]
    assert_allclose(table.responder_share.iloc[[0, 2, 3]], [0.25, 1, 0.25], atol=0.1)
    assert selector.n_factors_ == 0


def test_features_are_still_ranked_when_pvalues_underflow():
    rng = np.random.default_rng(0)
    y = np.arange(6000) < 3000
    result = adaptive_test(rng.normal(size=(6000, 2)) + np.outer(y, [2, 3]), y)
    assert result.pvalue[0] == result.pvalue[1] < 1e-290
    assert result.statistic[1] > result.statistic[0]


def test_factors_are_counted_or_taken_as_given():
    y = np.arange(90) < 45
    assert adaptive_test(background(), y).n_factors == 3
    assert adaptive_test(background(), y, n_factors=5).n_factors == 5
    assert adaptive_test(background(), y, n_factors=0).n_factors == 0
    for bad in "many", -1, 2.5, 80:
        with pytest.raises(ValueError, match="n_factors"):
            adaptive_test(background(), y, n_factors=bad)


def test_half_the_samples_give_the_published_power():
    (power,) = simulate([AdaptiveSelector()], 64, 8)
    assert power >= 0.8


def test_a_homogeneous_disease_costs_little():
    adaptive, t = simulate([AdaptiveSelector(), TTestSelector()], 60, 8, prevalence=1)
    assert adaptive >= t - 0.06


def test_heavy_tails_cost_nothing():
    study = {"noise": "t3", "n_features": 2000, "n_markers": 20}
    adaptive, pauc = simulate([AdaptiveSelector(), PAUCSelector()], 100, 6, **study)
    assert adaptive >= pauc + 0.1


@pytest.mark.parametrize(
    "signal",
    [
        {"shift": 2.49, "n_markers": 20},
        {"shift": 2.49, "n_markers": 30, "n_subtypes": 1},
        {"shift": 0.6, "n_markers": 100, "prevalence": 1},
    ],
)
def test_removing_factors_adds_power_and_no_false_hits(signal):
    selectors = {"auto": AdaptiveSelector(), "none": AdaptiveSelector(n_factors=0)}
    auto, none = simulate(selectors, 45, 20, background=background(), **signal)
    assert auto >= none + (-0.1 if "n_subtypes" in signal else 0.1)


@pytest.mark.parametrize(
    "signal", [{"n_markers": 0}, {"n_markers": 100, "prevalence": 1, "shift": -0.8}]
)
def test_no_marker_in_the_direction_asked_for_gives_no_hits(signal):
    X, runs = background(n_features=400), 50
    studies = (
        make_screening_data(45, background=X, random_state=r, **signal)
        for r in range(runs)
    )
    hits = [
        AdaptiveSelector().fit(s.data, s.target).get_support().any() for s in studies
    ]
    assert np.mean(hits) <= 0.1 + 2 * np.sqrt(0.09 / runs)


def test_a_real_background(real_data):
    X = np.log1p(real_data("ra_autoantibody").iloc[:, 3:])
    selectors = [AdaptiveSelector(), PAUCSelector()]
    adaptive, pauc = simulate(selectors, 46, 10, background=X, shift=2.49)
    assert adaptive >= 2 * pauc
