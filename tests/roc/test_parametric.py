"""The numbers are R's: closed forms, with optimize() for the cut-point."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

from skbiomarker.exceptions import DataWarning
from skbiomarker.roc import (
    MeasurementError,
    measurement_error,
    roc_analysis,
    substitute_lod,
)
from skbiomarker.roc._gamma import best_crossing, fit_rows

from .reference import CASES, CONTROLS, A, Y, close


def normal(x=A, **options):
    return roc_analysis(Y, x, model="normal", **options)


def gamma(x=A, **options):
    return roc_analysis(Y, x, model="gamma", **{"n_resamples": 0} | options)


def test_normal():
    r = normal()
    close([r.auc, *r.auc_ci], [0.84753, 0.58504, 0.96690])
    close([r.cutpoint, r.cutpoint_se], [4.57919, 0.43883])
    close([r.youden, r.youden_se], [0.57031, 0.16419])


def test_equal_variances_cut_at_the_midpoint():
    close(normal(np.r_[CONTROLS, CONTROLS + 2]).cutpoint, CONTROLS.mean() + 1, 1e-12)


@pytest.mark.parametrize("x", [-A, np.r_[CONTROLS, CONTROLS[::-1]]])
def test_no_cutpoint_unless_cases_are_higher(x):
    with pytest.warns(DataWarning, match="no cut-point"):
        r = normal(x)
    assert np.isnan([r.cutpoint, r.youden, *r.youden_ci]).all()
    assert r.auc_ci[0] < r.auc < r.auc_ci[1]


def test_gamma():
    r = gamma()
    close(r.params, [[5.61088, 0.55250], [7.62245, 0.74779]])
    close([r.auc, r.cutpoint, r.youden], [0.86675, 4.07249, 0.56730])


def test_gamma_crossing_against_a_grid():
    low, high, rate = np.exp(np.random.default_rng(0).uniform(-2, 3, (3, 150)))
    grid = np.geomspace(1e-30, 1e3, 3000)[:, None]

    def youden(cut):
        return stats.gamma.cdf(cut, low) - stats.gamma.cdf(cut * rate, high)

    assert (youden(best_crossing(low, high, rate)) > youden(grid).max(0) - 1e-9).all()


def test_pools():
    r, g = normal(pool_size=2), gamma(pool_size=2)
    close([r.auc, *r.auc_ci], [0.76591, 0.56036, 0.90302])
    close([r.cutpoint, r.cutpoint_se, r.youden], [5.01308, 0.57304, 0.44065])
    close([g.auc, g.cutpoint, g.youden], [0.78576, 3.90382, 0.42313])


def test_normal_with_lod():
    # survreg(Surv(pmax(x, 2.8), x >= 2.8, type = "left") ~ 1, dist = "gaussian"); vcov
    r = normal(lod=2.8)
    close(r.params, [[3.157709, 1.167402], [5.575840, 2.263781]], 1e-5)
    close(r.auc, 0.82879)
    vcov = [
        [[0.209972, -0.045887], [-0.045887, 0.117845]],
        [[0.657987, -0.015412], [-0.015412, 0.076434]],
    ]
    mean, sd = r.params.to_numpy().T
    total = np.hypot(*sd)
    probit = (mean[1] - mean[0]) / total
    gradient = np.c_[np.array([-1, 1]) / total, -probit * sd**2 / total**2]
    se = np.sqrt(np.einsum("ci,cij,cj", gradient, vcov, gradient))
    close(r.auc_se, se * stats.norm.pdf(probit), 1e-5)


def test_nothing_censored():
    close(normal(lod=-1e300).params["sd"], [CONTROLS.std(), CASES.std()], 1e-5)
    close(gamma(lod=0.5).params, gamma().params, 1e-12)


@pytest.mark.parametrize("fit", [normal, gamma])
def test_what_is_stored_below_lod_does_not_matter(fit):
    assert fit(np.where(A < 2.8, -999, A), lod=2.8).auc == fit(lod=2.8).auc


@pytest.mark.parametrize("shape", [0.3, 4, 500])
@pytest.mark.parametrize("censored", [0, 0.3, 0.9])
def test_gamma_fit_against_scipy(shape, censored):
    x = np.random.default_rng(0).gamma(shape, 3, 60)
    lod = np.quantile(x, censored)
    data = stats.CensoredData(x[x >= lod], left=np.full((x < lod).sum(), lod))

    def tight(function, start, args, disp):
        return optimize.fmin(
            function, start, args, xtol=1e-6, ftol=1e-9, maxfun=2000, disp=0
        )

    expected = stats.gamma.fit(data, shape, floc=0, scale=3, optimizer=tight)[::2]
    found = fit_rows(np.where(x < lod, np.nan, x)[None], lod, 1)[:, 0]
    assert_allclose(found, expected, rtol=1e-4)


def test_cutpoint_below_lod_is_flagged():
    x = np.r_[np.zeros(6), 5, 5.5, 0, 0, 0, 0, 5.1, 5.2, 5.3, 5.4]
    with pytest.warns(DataWarning, match="below lod"):
        normal(x, lod=5)


def test_substitute_lod():
    found = [
        substitute_lod([1, 2, 3], 2, method=m) for m in ("zero", "half", "sqrt2", "lod")
    ]
    close(found, [[low, 2, 3] for low in (0, 1, np.sqrt(2), 2)])


def test_measurement_error():
    # anova(lm(value ~ subject))
    error = measurement_error([3.0, 3.6, 4.1, 5.0, 4.6, 2.2, 1.7, 9], [*"aabbbccd"])
    close([error.variance, error.df], [0.177917, 4], 1e-6)
    r = normal(error=error)
    close(
        [*r.reliability, r.auc, *r.auc_ci],
        [0.89337, 0.96258, 0.85442, 0.58177, 0.97159],
    )
    close([r.cutpoint, r.cutpoint_se], [4.55009, 0.43971])
    close([r.youden, r.youden_se], [0.58707, 0.16920])
    known = normal(error=error.variance)
    assert known.auc == r.auc
    assert known.auc_se < r.auc_se


@pytest.mark.parametrize("design", ["plain", "pooled", "error", "lod"])
def test_normal_coverage(design):
    rng, y = np.random.default_rng(0), np.repeat([0, 1], 100)
    n_runs, margin = (600, 0.03) if design == "lod" else (2000, 0.02)
    truth = [stats.norm.cdf(1.5 / np.hypot(1, 1.5)), 0.96787, 0.47206]
    intervals = []
    for _ in range(n_runs):
        x, options = rng.normal(1.5 * y, 1 + y / 2), {}
        if design == "pooled":
            x, options = (x + rng.normal(1.5 * y, 1 + y / 2)) / 2, {"pool_size": 2}
        elif design == "error":
            x += rng.normal(0, 0.5, 200)
            options = {"error": MeasurementError(0.25 * rng.chisquare(49) / 49, 49)}
        elif design == "lod":
            options = {"lod": 0}
        r = roc_analysis(y, x, model="normal", **options)
        intervals.append([r.auc_ci, r.cutpoint_ci, r.youden_ci])
    low, high = np.moveaxis(intervals, 2, 0)
    close(((low <= truth) & (truth <= high)).mean(axis=0), 0.95, margin)


def test_gamma_coverage():
    rng, y = np.random.default_rng(0), np.repeat([0, 1], 80)
    cut = 4 * np.log(2)  # where the densities of shape 2 and scales 1 and 2 cross
    truth = [20 / 27, cut, stats.gamma.cdf(cut, 2) - stats.gamma.cdf(cut / 2, 2)]
    intervals = []
    for _ in range(300):
        x = rng.gamma(2, 1 + y)
        r = roc_analysis(y, x, model="gamma", n_resamples=200, random_state=rng)
        intervals.append([r.auc_ci, r.cutpoint_ci, r.youden_ci])
    low, high = np.moveaxis(intervals, 2, 0)
    close(((low <= truth) & (truth <= high)).mean(axis=0), 0.95, 0.04)


@pytest.mark.parametrize("options", [{}, {"lod": 2.2}, {"pool_size": 3}])
@pytest.mark.parametrize("fit", [normal, gamma])
def test_lower_direction_is_the_labels_swapped(fit, options):
    higher, lower = fit(**options), fit(direction="lower", pos_label=0, **options)
    close(
        [lower.auc, lower.cutpoint, lower.sensitivity, lower.specificity],
        [higher.auc, higher.cutpoint, higher.specificity, higher.sensitivity],
    )
    close(lower.params[::-1], higher.params)
    for r in (higher, lower):
        close(r.curve([0, 1 - r.specificity, 1]), [0, r.sensitivity, 1])
        close(np.trapezoid(r.tpr, r.fpr), r.auc, 1e-3)


@pytest.mark.parametrize("unit", [1e-170, 1e170])
@pytest.mark.parametrize(
    ("model", "lod"),
    [
        ("empirical", None),
        ("normal", None),
        ("gamma", None),
        ("normal", 2.2),
        ("gamma", 2.2),
    ],
)
def test_units_do_not_matter(model, lod, unit):
    plain, scaled = (
        roc_analysis(
            Y, A * u, model=model, lod=lod and lod * u, n_resamples=50, random_state=0
        ).to_frame()
        for u in (1, unit)
    )
    scaled.loc["cutpoint"] /= unit
    assert_allclose(scaled, plain, rtol=1e-5, equal_nan=False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y_true": np.zeros(16)}, "y_true has 1 class"),
        ({"y_true": np.arange(16) % 3}, "y_true has 3 classes"),
        ({"y_true": np.arange(16) == 0}, "y_true has only 1"),
        ({"y_true": ["a", "b"] * 8}, "pos_label"),
        ({"x": np.r_[np.nan, A[1:]]}, "x contains NaN"),
        ({"x": np.r_[np.inf, A[1:]]}, "x contains inf"),
        ({"x": A[1:]}, "y_true and x"),
        ({"y_true": pd.Series(Y), "x": pd.Series(A)[::-1]}, "another order"),
        ({"model": "kernel"}, "model"),
        ({"direction": "auto"}, "direction"),
        ({"confidence_level": 95}, "confidence_level"),
        ({"n_resamples": -1}, "n_resamples"),
        ({"pool_size": 2}, "pool_size"),
        ({"lod": 2}, "lod"),
        ({"error": 0.1}, "error"),
        ({"model": "normal", "pool_size": 1.5}, "pool_size"),
        ({"model": "normal", "pool_size": 0}, "pool_size"),
        ({"model": "normal", "x": np.where(Y, A, 0.3)}, "x has zero variance"),
        ({"model": "normal", "lod": 4.2}, "fewer than 2 distinct.*controls"),
        ({"model": "normal", "lod": np.nan}, "lod"),
        ({"model": "normal", "error": 2}, "error variance"),
        ({"model": "normal", "error": -1}, "error variance"),
        ({"model": "normal", "error": 0.1, "lod": 2}, "error"),
        ({"model": "gamma", "error": 0.1}, "error"),
        ({"model": "gamma", "x": A - 1.1}, "positive x"),
        ({"model": "gamma", "x": A + 1e12}, "varies too little"),
        ({"model": "gamma", "x": np.where(Y, 7, A)}, "x has zero variance"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        roc_analysis(**{"y_true": Y, "x": A} | options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: measurement_error([1, 2], [1, 2]), "No subject"),
        (lambda: measurement_error([1, 2, 3], [1, 1, None]), "subject has 1 missing"),
        (lambda: measurement_error([1, 2, 3], [1, 1]), "values and subject"),
        (lambda: measurement_error([1, np.nan], [1, 1]), "values contains"),
        (lambda: substitute_lod(A, 2, method="mean"), "method"),
        (lambda: substitute_lod(A, -2), "lod"),
    ],
)
def test_bad_measurements(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_nan_is_not_taken_for_a_value_below_the_limit():
    with pytest.raises(ValueError, match=r"x contains NaN.*below lod"):
        roc_analysis([0, 0, 0, 1, 1], [np.nan, 2, 3, 4, 5], model="normal", lod=1)


def test_substitute_lod_keeps_the_labels():
    x = pd.Series([3.0, 1.0], ["b", "a"], name="IL6")
    assert substitute_lod(x, 2, method="lod").equals(x.clip(lower=2))
