import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from skbiomarker.exceptions import DataWarning
from skbiomarker.stats import adjust_pvalues
from skbiomarker.survival import CoxRegression, CoxSelector, cox_screen
from tests.survival.common import TREATED, X, Y, survival_times, trial


def test_small_example_agrees_with_r():
    # coxph(Surv(time, event) ~ x), with subset = t == 0, and ~ x * t
    assert_allclose(cox_screen(X, Y).coef, 2.03051, atol=1e-5)
    assert_allclose(cox_screen(X, Y, TREATED).coef, 2.15138, atol=1e-5)
    row = cox_screen(X, Y, TREATED, kind="predictive").loc["x0"]
    assert_allclose([row.coef, row.se], [0.57431, 0.99063], atol=1e-5)


def test_nki70_agrees_with_r(real_data):
    # coef(summary(coxph(Surv(time, event) ~ gene))) for each gene
    data = real_data("nki70")
    X, y = data.iloc[:, 7:], data[["time", "event"]]
    table = cox_screen(X, y)[["coef", "se", "pvalue"]]
    assert_allclose(table.loc["PRC1"], [2.7901454, 0.6300902, 9.503673e-6], rtol=1e-4)
    assert_allclose(table.sum(), [37.9533329, 50.4984382, 21.2385701], rtol=1e-6)
    selector = CoxSelector().fit(X, y)
    assert selector.get_support().sum() == 17  # sum(p.adjust(p, "BH") <= 0.1)
    assert selector.summary().index[0] == "PRC1"


@pytest.mark.parametrize(
    ("kind", "coef", "se"),
    [  # coxph on each of sex, nodes and differ; the last two have missing values
        ("prognostic", [0.078754, 0.113503, 0.281146], [0.155012, 0.014493, 0.166956]),
        ("treated", [-0.410666, 0.102135, 0.444047], [0.184950, 0.019891, 0.176125]),
        (
            "predictive",
            [-0.486519, -0.004682, 0.177105],
            [0.241184, 0.024335, 0.242192],
        ),
    ],
)
def test_colon_trial_agrees_with_r(real_data, kind, coef, se):
    data = real_data("colon_trial").query("rx != 'Lev'")
    X, y = data[["sex", "nodes", "differ"]], data[["time", "status"]]
    table = cox_screen(X, y, data.rx != "Obs", kind=kind)
    assert_allclose(table[["coef", "se"]].T, [coef, se], atol=1e-6)


def test_missing_values_are_left_out_per_feature():
    rng = np.random.default_rng(0)
    X, y, t = trial(rng, "survival", 80, 5)
    y[:, 0] = y[:, 0].round(1)
    X[rng.random(X.shape) < 0.2] = np.nan
    table = cox_screen(X, y, t, kind="predictive")
    for x, row in zip(X.T, table.itertuples(), strict=True):
        seen = ~np.isnan(x)
        model = CoxRegression().fit(np.c_[x, t, x * t][seen], y[seen])
        assert_allclose([row.coef, row.se], [model.coef_[2], model.se_[2]], rtol=1e-5)
        assert (row.n_samples, row.n_events) == (seen.sum(), y[seen, 1].sum())


def test_untestable_features_get_nan():
    only_censored = np.where(Y[:, 1], np.nan, X[:, 0])
    table = cox_screen(np.c_[X, np.full((12, 2), [0.3, np.nan]), only_censored], Y)
    assert table.qvalue.iloc[0] == table.pvalue.iloc[0]
    assert table.loc["x1":, ["coef", "se", "pvalue", "qvalue"]].isna().all(axis=None)
    assert not table.separated.any()
    one_arm_constant = X * TREATED[:, None]
    assert cox_screen(one_arm_constant, Y, TREATED, kind="predictive").coef.isna().all()


def test_separating_features_are_flagged_and_still_ranked():
    X, y, _ = trial(np.random.default_rng(1), "survival", 100, 4)
    y[y[:, 0].argmin(), 1] = 1
    X[:, :3] = np.c_[y[:, 0], y[:, 1], y[:, 0] == y[:, 0].min()]
    with pytest.warns(ConvergenceWarning, match="3 feature"):
        table = cox_screen(X, y)
    assert_array_equal(table.separated, [True, True, True, False])
    assert_array_equal(table.coef[:3], [-np.inf, np.inf, np.inf])
    assert (table.pvalue[:2] < 1e-6).all()
    # The one carrier dies first with probability 1 / 100.
    assert_allclose(table.pvalue.iloc[2], 2 / 100)
    assert table.iloc[3, :4].equals(cox_screen(X[:, 3:], y).iloc[0, :4])


@pytest.mark.parametrize("kind", ["prognostic", "predictive"])
def test_false_discovery_rate_and_power(kind):
    rng, false, power = np.random.default_rng(2), [], []
    treatment = np.arange(300) % 2 if kind == "predictive" else None
    for _ in range(60):
        X, cause = rng.normal(size=(300, 100)), rng.normal(size=300)
        X[:, :10] += 2 * cause[:, None]
        y = survival_times(rng, cause * (0.4 if treatment is None else 0.8 * treatment))
        found = CoxSelector(kind=kind).fit(X, y, treatment).get_support()
        false.append(found[10:].sum() / max(found.sum(), 1))
        power.append(found[:10].mean())
    assert np.mean(false) < 0.1 + 2 * np.std(false) / np.sqrt(60)
    assert np.mean(power) > 0.8


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("shape", ["skewed", "mostly zero"])
def test_extreme_values_do_not_fake_discoveries(shape):
    rng, ours, wald = np.random.default_rng(4), [], []
    for _ in range(100):
        X = rng.lognormal(size=(100, 300))
        y = survival_times(rng, np.zeros(100))
        table = cox_screen(X if shape == "skewed" else X > 6, y)
        ours.append(table.qvalue.min() <= 0.1)
        wald.append(np.nanmin(adjust_pvalues(table.wald_pvalue)) <= 0.1)
    assert np.mean(ours) < 0.1 + 2 * 0.03 < np.mean(wald)


@pytest.mark.parametrize("reshape", [np.array, np.exp])
def test_interactions_in_a_small_trial_hold_their_level(reshape):
    rng, ours, wald = np.random.default_rng(5), [], []
    for _ in range(30):
        X, y = rng.normal(size=(50, 1000)), survival_times(rng, np.zeros(50))
        table = cox_screen(reshape(X), y, np.arange(50) % 2, kind="predictive")
        ours.append(np.mean(table.pvalue <= 0.01))
        wald.append(np.mean(table.wald_pvalue <= 0.01))
    assert 0.005 < np.mean(ours) < 0.01 + 2 * np.std(ours) / np.sqrt(30) < np.mean(wald)


def test_containers_and_threads_give_one_answer():
    X, y, _ = trial(np.random.default_rng(3), "survival", 300, 500)
    expected = cox_screen(X, y).to_numpy(float)
    for other in (np.asfortranarray(X), pd.DataFrame(X), sparse.csr_array(X)):
        assert_array_equal(cox_screen(other, y, n_jobs=2).to_numpy(float), expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kind": "other"}, "kind must be"),
        ({"kind": "predictive"}, "treatment is required"),
        ({"kind": "treated"}, "treatment is required"),
        ({"treatment": TREATED + 1}, r"0 \(control\)"),
        ({"treatment": ["a", "b"] * 6}, r"0 \(control\)"),
        ({"treatment": TREATED * 0}, "one arm"),
        ({"treatment": TREATED[1:]}, "inconsistent"),
        ({"treatment": Y[:, 1]}, "no events in the arm"),
        ({"X": X * np.inf}, "infinity"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        cox_screen(**{"X": X, "y": Y} | arguments)


def test_a_polars_frame_may_have_the_event_first():
    y = pl.DataFrame({"died": Y[:, 1] == 1, "days": Y[:, 0]})
    assert cox_screen(X, y).equals(cox_screen(X, Y))


@pytest.mark.parametrize("name", ["censored", "CNSR"])
def test_a_column_of_censoring_is_not_taken_for_events_in_silence(name):
    with pytest.warns(DataWarning, match="read as an event"):
        cox_screen(X, pd.DataFrame({"time": Y[:, 0], name: 1 - Y[:, 1]}))
