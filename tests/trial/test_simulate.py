import numpy as np
import pandas as pd
import pytest
from scipy import stats

from skbiomarker.trial import DoseResponder, simulate_dose_selection
from tests.trial.common import LIMIT, margin


def mean_for(fraction, sd):
    return LIMIT - np.asarray(sd) * stats.norm.ppf(fraction)


def test_pass_rates_match_exact_values():
    n_sim = 40_000
    result = simulate_dose_selection(
        [1, 2], mean_for([0.8, 0.9], 0.5), 0.5, n_sim=n_sim, random_state=0
    )
    for rule, exact in [("observed", [0.3758, 0.7361]), ("normal", [0.0408, 0.2])]:
        table, exact = result.by_dose.loc[rule], np.array(exact)
        assert (abs(table.pass_rate - exact) < margin(exact, n_sim)).all()
        np.testing.assert_allclose(3 * table.pass_rate_se, margin(exact, n_sim), 0.05)
        np.testing.assert_allclose(table.true_fraction, [0.8, 0.9])
        # The second dose is exactly on target, so only the first is a wrong choice.
        assert result.by_rule.prob_wrong[rule] == table.pass_rate[1]
    assert result.by_rule.prob_none["count"] == 1  # ten of ten give only 0.69


def test_shared_sd_misleads_when_one_dose_varies_more():
    sd = [0.3, 0.3, 0.9]
    result = simulate_dose_selection(
        [1, 2, 3], mean_for([0.1, 0.5, 0.8], sd), sd, n_sim=5000, random_state=0
    )
    assert result.by_dose.pass_rate["shared_sd", 3] == pytest.approx(0.32, abs=0.04)
    assert result.by_dose.pass_rate["normal", 3] == pytest.approx(0.04, abs=0.02)


def test_right_models_hold_their_level_and_gain_power():
    doses, n_sim = np.array([0, 1, 2, 4]), 500
    mean = -3.2 * doses / (1.2 + doses)
    sd = (LIMIT - mean[2]) / stats.norm.ppf(0.9)
    options = {"models": ["normal", "shared_sd", "emax"], "n_sim": n_sim}
    on_target = simulate_dose_selection(doses, mean, sd, **options, random_state=0)
    rates = on_target.by_dose.pass_rate.xs(2, level="dose")[options["models"]]
    assert (rates < 0.2 + margin(0.2, n_sim)).all()
    above = simulate_dose_selection(doses, mean, 0.75 * sd, **options, random_state=0)
    rates = above.by_dose.pass_rate.xs(2, level="dose")
    assert rates["emax"] > rates["shared_sd"] > rates["normal"] > 0.35


def test_selection_is_that_of_a_loop_over_fit():
    doses, mean, n = np.array([1, 2, 4]), np.array([-2, -2.3, -2.6]), [6, 9, 12]
    models = ["count", "normal", "monotone", "shared_sd", "emax"]
    result = simulate_dose_selection(
        doses,
        mean,
        0.5,
        n_per_dose=n,
        models=models,
        min_prob=0.6,
        n_sim=30,
        random_state=0,
    )
    y = np.random.default_rng(0).normal(mean.repeat(n), 0.5, (30, 27))
    for model in models:
        chosen = [
            DoseResponder(model).fit(doses.repeat(n), ratio).select_dose(0.6)
            for ratio in np.exp(y)
        ]
        found = [*result.by_dose.selection_rate[model], result.by_rule.prob_none[model]]
        assert found == pytest.approx([chosen.count(d) / 30 for d in [*doses, None]])


def test_heavy_tails_are_scaled_to_sd():
    result = simulate_dose_selection([1], -2.2, 0.6, df=3, n_sim=20_000, random_state=0)
    distribution = stats.t(3, -2.2, 0.6 / np.sqrt(3))
    assert distribution.std() == pytest.approx(0.6)
    row = result.by_dose.loc["observed", 1]
    assert row.true_fraction == pytest.approx(distribution.cdf(LIMIT))
    expected = stats.binom.sf(8, 10, row.true_fraction)
    assert row.pass_rate == pytest.approx(expected, abs=3 * row.pass_rate_se)


def test_order_of_doses_and_other_models_change_nothing():
    first = simulate_dose_selection([1, 2], [-2, -3], [0.4, 0.8], random_state=0)
    second = simulate_dose_selection(
        [2, 1], [-3, -2], [0.8, 0.4], models="normal", random_state=0
    )
    pd.testing.assert_frame_equal(*(r.by_dose.loc["normal"] for r in (first, second)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"doses": [1, 1]}, "each dose once"),
        ({"mean": [-1, -2, -3]}, "inconsistent"),
        ({"mean": [-1, np.nan]}, "NaN"),
        ({"sd": [0.5, 0]}, "sd"),
        ({"n_per_dose": 1}, "n_per_dose"),
        ({"n_per_dose": 2.5}, "n_per_dose"),
        ({"df": 2}, "df"),
        ({"n_sim": 0}, "n_sim"),
        ({"target": 90}, "target"),
        ({"min_prob": 1.5}, "min_prob"),
        ({"models": ["linear"]}, "models"),
        ({"models": ["emax"]}, "3 different doses"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(ValueError, match=message):
        simulate_dose_selection(**{"doses": [1, 2], "mean": -2, "sd": 0.5} | change)
