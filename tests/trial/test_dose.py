import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from skbiomarker.trial import DoseResponder, responder_probability
from skbiomarker.trial._groups import Groups
from skbiomarker.trial._models import MODELS
from tests.trial.common import DOSE, LIMIT, RATIO, counted, margin


@pytest.mark.parametrize(
    ("model", "expected"),
    [("normal", 0.54844), ("shared_sd", 0.58838), ("emax", 0.58335)],
)
def test_prob_target_matches_r(model, expected):
    # pt(t, df, ncp), with t, df and ncp from lm() for each model
    fitted = DoseResponder(model).fit(DOSE, RATIO)
    assert fitted.prob_target_[-1] == pytest.approx(expected, abs=1e-5)


def test_shared_sd_fraction_matches_r():
    # pnorm(log(.2), mean(y[dose == 4]), sigma(lm(y ~ factor(dose))))
    fitted = DoseResponder("shared_sd").fit(DOSE, RATIO)
    assert fitted.fraction_[-1] == pytest.approx(0.93112, abs=1e-5)


@pytest.mark.parametrize("model", ["count", "normal"])
def test_separate_models_are_one_cohort_at_each_dose(model):
    table = DoseResponder(model, random_state=0).fit(DOSE, RATIO).summary()
    for dose, row in table.iterrows():
        alone = responder_probability(RATIO[dose == DOSE], method=model, random_state=1)
        for name, value in vars(alone).items():
            tolerance = 0.015 if name == "prob_next" else 1e-9
            assert row[name] == pytest.approx(value, abs=tolerance)


def test_emax_matches_one_regression_per_grid_point():
    rng = np.random.default_rng(0)
    dose = rng.permutation(np.repeat([5.0, 10, 30, 90], [1, 6, 3, 5]))
    y = -3 * dose / (15 + dose) + rng.normal(0, 0.4, 15)
    weights, fractions, probabilities = [], [], []
    for ed50 in np.geomspace(0.09, 135, 200):
        X = np.column_stack([np.ones(15), dose / (ed50 + dose)])
        beta, (rss,), *_ = np.linalg.lstsq(X, y)
        new, s = np.unique(X, axis=0), np.sqrt(rss / 13)
        se = s * np.sqrt(np.diag(new @ np.linalg.inv(X.T @ X) @ new.T))
        gap = LIMIT - new @ beta
        weights.append(rss**-6.5)
        fractions.append(stats.norm.cdf(gap / s))
        q = stats.nct.cdf(gap / se, 13, stats.norm.ppf(0.9) * s / se)
        probabilities.append(np.nan_to_num(q))
    fitted = DoseResponder("emax").fit(dose, np.exp(y))
    assert fitted.fraction_ == pytest.approx(np.average(fractions, 0, weights))
    assert fitted.prob_target_ == pytest.approx(np.average(probabilities, 0, weights))


def test_monotone_known_values():
    fitted = DoseResponder("monotone").fit(*counted([6, 9, 9], 10))
    assert fitted.prob_target_ == pytest.approx([0, 0.105, 0.539], abs=0.002)


def test_monotone_matches_rejection_sampling():
    k, n = np.array([3, 2, 7, 5]), np.array([6, 5, 8, 5])
    draws = np.random.default_rng(0).beta(k + 1, n - k + 1, (300_000, 4))
    draws = draws[(np.diff(draws) >= 0).all(axis=1)]
    table = DoseResponder("monotone").fit(*counted(k, n)).summary()
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    expected = {
        "fraction": draws.mean(axis=0),
        "ci_low": low,
        "ci_high": high,
        "prob_target": (draws >= 0.9).mean(axis=0),
        "prob_next": stats.binom.sf(8, 10, draws).mean(axis=0),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(table[name], values, atol=0.007)


@pytest.mark.parametrize("n", [10, 2000])
def test_monotone_on_reversed_data(n):
    # With n of n and then 0 of n, the first share is Beta(n + 1, n + 2).
    fitted = DoseResponder("monotone", target=0.51).fit(*counted([n, 0], n))
    first = stats.beta(n + 1, n + 2)
    assert fitted.fraction_ == pytest.approx([first.mean(), 1 - first.mean()], abs=1e-4)
    assert fitted.prob_target_[0] == pytest.approx(first.sf(0.51), abs=2e-3)


@pytest.mark.parametrize("model", MODELS)
def test_stacked_trials_give_what_separate_fits_give(model):
    n = np.array([3, 5, 4])
    dose = np.repeat([0.0, 1, 3], n)
    y = np.random.default_rng(0).normal(-4 * dose / (1 + dose), 0.6, (6, 12))
    stacked = MODELS[model](Groups(np.unique(dose), n, y), LIMIT).prob_target(0.9)
    separate = [DoseResponder(model).fit(dose, np.exp(row)).prob_target_ for row in y]
    np.testing.assert_allclose(stacked, separate, atol=1e-12)


@pytest.mark.parametrize("n_trials", [1, 2, 37, 100])
@pytest.mark.parametrize("model", ["normal", "shared_sd", "emax"])
def test_bracketing_gives_the_exact_verdicts(model, n_trials):
    n = np.array([3, 5, 4])
    y = np.random.default_rng(0).normal(
        np.repeat([-1, -2, -2.5], n), 0.5, (n_trials, 12)
    )
    posterior = MODELS[model](Groups(np.arange(3.0), n, y), LIMIT)
    exact = posterior.prob_target(0.9)
    for min_prob in (0.01, 0.5, 0.8):
        np.testing.assert_array_equal(
            posterior.passes(0.9, min_prob), exact >= min_prob
        )


@pytest.mark.parametrize("model", ["shared_sd", "emax", "monotone"])
def test_intervals_cover(model):
    rng, n_sim = np.random.default_rng(0), 150
    dose = np.repeat([0.0, 1, 2, 4], 8)
    mean = -3.2 * dose / (1.2 + dose)
    truth = stats.norm.cdf(LIMIT, mean[16], 0.6)
    estimator = DoseResponder(model, n_draws=1000, random_state=0)
    rows = pd.DataFrame(
        estimator.fit(dose, np.exp(rng.normal(mean, 0.6))).summary().loc[2]
        for _ in range(n_sim)
    )
    covered = (rows.ci_low <= truth) & (truth <= rows.ci_high)
    assert covered.mean() >= 0.95 - margin(0.95, n_sim)
    assert (rows.ci_high - rows.ci_low).mean() < 0.5


@pytest.mark.parametrize("model", MODELS)
def test_order_units_cloning_and_pickling_change_nothing(model):
    fitted = DoseResponder(model, random_state=0).fit(DOSE, RATIO)
    order = np.random.default_rng(0).permutation(12)
    other = clone(fitted).set_params(threshold=20)
    other.fit(pd.Series(DOSE[order] * 1e-9), list(100 * RATIO[order]))
    other = pickle.loads(pickle.dumps(other))
    np.testing.assert_allclose(other.summary(), fitted.summary(), atol=1e-8)


def test_select_dose():
    fitted = DoseResponder("emax").fit(DOSE, RATIO)
    assert fitted.select_dose() is None
    assert fitted.select_dose(0.5) == 4
    assert fitted.select_dose(fitted.prob_target_[2]) == 2
    with pytest.raises(ValueError, match="min_prob"):
        fitted.select_dose(80)
    with pytest.raises(NotFittedError):
        DoseResponder().select_dose()


@pytest.mark.parametrize(
    ("model", "dose", "ratio", "message"),
    [
        ("logistic", DOSE, RATIO, "model must be"),
        ("normal", DOSE[1:], RATIO, "inconsistent"),
        ("normal", DOSE[2:], RATIO[2:], "Dose 0 has 1 patient"),
        ("count", DOSE[2:], RATIO[2:], "Dose 0 has 1 patient"),
        ("normal", DOSE, np.where(DOSE == 2, 0.3, RATIO), "zero variance at dose 2"),
        ("shared_sd", DOSE, 1 / (1 + DOSE), "zero variance"),
        ("shared_sd", [0, 1, 2], [1, 0.5, 0.1], "Every dose has 1"),
        ("shared_sd", DOSE, RATIO - RATIO.min(), "positive"),
        ("emax", DOSE, 1 / (1 + DOSE), "zero variance"),
        ("emax", [0, 1, 2, 3], [0.3] * 4, "zero variance"),
        ("emax", DOSE[:6], RATIO[:6], "3 different doses"),
        ("emax", DOSE - 1, RATIO, "negative"),
        ("monotone", [0, np.nan], [0.1, 0.2], "dose contains NaN"),
        ("monotone", ["low", "high"], [0.1, 0.2], "only numbers"),
    ],
)
def test_bad_input(model, dose, ratio, message):
    with pytest.raises(ValueError, match=message):
        DoseResponder(model).fit(dose, ratio)
