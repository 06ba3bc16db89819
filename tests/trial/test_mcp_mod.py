import numpy as np
import pytest
from scipy import stats

from skbiomarker.exceptions import SampleSizeWarning
from skbiomarker.trial import mcp_mod
from tests.trial.common import DOSE, Y, margin

TWO = {"linear": None, "emax": 1}
# m <- Mods(linear = NULL, emax = c(10, 50), sigEmax = c(40, 3), exponential = 80,
#           quadratic = -0.004, doses = doses, direction = "decreasing")
FIVE = {
    "linear": None,
    "emax": [10, 50],
    "sigemax": (40, 3),
    "exponential": 80,
    "quadratic": -0.004,
}
DOSES = np.array([0, 5, 15, 40, 100, 150])
UNBALANCED = DOSES.repeat([7, 3, 4, 6, 2, 5])
RESPONSE = 0.01 * np.concatenate(
    [
        [21, -34, 5, 48, -12, -41, 16, -2, -45, 23, -61, -18, -83, -37],
        [-132, -74, -151, -95, -118, -166, -121, -187, -144, -195, -113, -172, -158],
    ]
)
MEANS = np.array([0.1, -0.1, -0.25, -0.7, -0.8, -0.85])
LAGS = abs(np.subtract.outer(range(6), range(6)))
COV = np.diag([0.05, 0.09, 0.08, 0.06, 0.12, 0.07]) + 0.02 * 0.5**LAGS


def close(found, expected, **tolerance):
    values = found.values() if isinstance(found, dict) else found
    assert list(values) == pytest.approx(expected, **tolerance, nan_ok=True)


def test_balanced_design_matches_r():
    # MCPMod(dose, y, models = Mods(linear = NULL, emax = 1, ...), Delta = 1)
    result = mcp_mod(DOSE, Y, models=TWO, delta=1)
    close(result.tests.statistic, [6.33986, 6.76748], abs=1e-5)
    close(result.contrasts["emax"], [0.81104, -0.01375, -0.28868, -0.50862], abs=1e-5)
    assert result.critical_value == pytest.approx(2.52, abs=0.02)
    close(result.parameters["emax"], [-0.09863, -3.00461, 1.70542], abs=1e-4)
    close(result.fits.aic, [19.941, 15.080], abs=1e-3)
    assert result.selected == "emax"
    assert result.target_dose == pytest.approx(0.85075, abs=1e-4)


def test_unbalanced_design_matches_r():
    # MCPMod(dose, y, models = m, Delta = 1, critV = TRUE,
    #        mvtcontrol = mvtnorm.control(maxpts = 2e6, abseps = 2e-5))
    result = mcp_mod(UNBALANCED, RESPONSE, models=FIVE, delta=1)
    statistic = [8.918025, 9.799702, 10.133627, 9.844576, 7.830626, 10.061306]
    close(result.tests.statistic, statistic, abs=1e-6)
    contrast = [0.567814, 0.242067, 0.280550, -0.170813, -0.249742, -0.669876]
    close(result.contrasts["sigemax"], contrast, abs=1e-6)
    assert result.critical_value == pytest.approx(2.41079, abs=0.003)
    parameters = {
        "linear": [-0.28378790, -0.01011678],
        "emax": [0.06063821, -2.03535665, 30.3107340],
        "sigemax": [0.00230902, -1.60421138, 22.1871083, 2.01315884],
        "exponential": [-0.32703558, -2.25996287, 300],
        "quadratic": [-0.00649509, -0.03418672, 0.000160486],
    }
    for name, expected in parameters.items():
        close(result.parameters[name], expected, rel=2e-4, abs=2e-6)
    aic = [38.119995, 20.728106, 19.714798, 42.884144, 20.696434]
    close(result.fits.aic, aic, abs=1e-5)
    doses = [98.84568, 29.27565, 28.49647, 109.91022, 35.00263]
    close(result.fits.target_dose, doses, rel=1e-4)
    assert result.selected == "sigemax"


@pytest.mark.parametrize("order", [range(6), [3, 0, 5, 1, 4, 2]])
def test_estimates_with_covariance_match_r(order):
    # MCPMod(doses, means, S = cov, type = "general", models = m, Delta = .5, ...)
    cov = COV[np.ix_(order, order)]
    result = mcp_mod(DOSES[order], MEANS[order], models=FIVE, delta=0.5, cov=cov)
    statistic = [2.433151, 2.814354, 2.833078, 2.700353, 2.097009, 2.782035]
    close(result.tests.statistic, statistic, abs=1e-6)
    pvalue = [0.016375, 0.005711, 0.005386, 0.007935, 0.036981, 0.006273]
    close(result.tests.pvalue, pvalue, abs=1e-4)
    assert result.critical_value == pytest.approx(2.26402, abs=0.003)
    assert result.fits.index.tolist() == ["linear", "emax", "sigemax", "quadratic"]
    close(result.fits.aic, [6.615835, 6.213064, 8.140308, 6.537437], abs=1e-5)
    close(result.fits.target_dose, [88.63446, 18.08143, 20.18479, 30.56915], rel=1e-4)


def test_one_contrast_is_a_t_test():
    result = mcp_mod(DOSE, Y, models={"linear": None})
    assert result.tests.pvalue.item() == pytest.approx(stats.t.sf(6.33986, 8), rel=1e-4)
    assert result.critical_value == pytest.approx(stats.t.isf(0.025, 8))


@pytest.mark.parametrize(("per_dose", "unit"), [(1e-9, -1e-150), (1e9, 1e150)])
def test_units_and_direction_do_not_matter(per_dose, unit):
    def run(per_dose, unit):
        return mcp_mod(
            UNBALANCED * per_dose,
            (RESPONSE + 1000) * unit,
            models={"sigemax": (40 * per_dose, 3), "quadratic": -0.004 / per_dose},
            direction="decreasing" if unit > 0 else "increasing",
            delta=abs(unit),
        )

    plain, scaled = run(1, 1), run(per_dose, unit)
    np.testing.assert_allclose(scaled.tests.statistic, plain.tests.statistic)
    close(scaled.fits.target_dose / per_dose, list(plain.fits.target_dose), rel=1e-4)


def test_no_signal_in_the_other_direction():
    result = mcp_mod(DOSE, Y, models=TWO, direction="increasing", delta=1)
    assert result.tests.pvalue.min() > 0.99
    assert result.selected is None
    assert result.fits.empty
    assert np.isnan(result.target_dose)


@pytest.mark.parametrize("delta", [None, 2.5, 10])
def test_target_dose_is_never_extrapolated(delta):
    assert np.isnan(mcp_mod(DOSE, Y, models=TWO, delta=delta).target_dose)


def test_target_dose_of_a_curve_that_turns_back():
    doses = np.arange(5)
    result = mcp_mod(
        doses, doses * (doses - 4), models={"quadratic": -0.25}, delta=3, cov=np.eye(5)
    )
    assert result.target_dose == pytest.approx(1)


def test_too_many_parameters_warn():
    with pytest.warns(SampleSizeWarning, match="4 parameters"):
        mcp_mod(DOSE[:9], Y[:9], models={"sigemax": (1, 2)})


def test_level_and_power_with_more_shapes_than_doses():
    rng, n_sim, n = np.random.default_rng(0), 100_000, np.array([6, 3, 4, 7])
    doses = np.array([0, 15, 40, 150])
    design = mcp_mod(doses.repeat(n), rng.normal(size=20), models=FIVE)
    contrasts = design.contrasts.to_numpy()

    def rejection_rate(mean):
        means = rng.normal(mean, n**-0.5, (n_sim, 4))
        sd = np.sqrt(rng.chisquare(16, (n_sim, 1)) / 16)
        t = means @ contrasts / (sd * np.sqrt(1 / n @ contrasts**2))
        return np.mean(t.max(axis=1) >= design.critical_value)

    assert rejection_rate(0) == pytest.approx(0.025, abs=margin(0.025, n_sim))
    assert rejection_rate(-2.5 * doses / (20 + doses)) > 0.9


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"dose": DOSE > 1}, "at least 3"),
        ({"dose": DOSE - 1}, "negative"),
        ({"dose": np.arange(12)}, "Every dose has 1"),
        ({"response": Y[1:]}, "inconsistent"),
        ({"response": Y * np.nan}, "NaN"),
        ({"response": DOSE / 3}, "zero variance"),
        ({"models": {}}, "models must map"),
        ({"models": ["linear"]}, "models must map"),
        ({"models": {"logistic": 1}}, "one of"),
        ({"models": {"emax": None}}, "positive ED50"),
        ({"models": {"emax": -1}}, "positive ED50"),
        ({"models": {"sigemax": 1}}, "pair"),
        ({"models": {"linear": 1}}, "must be None"),
        ({"models": {"exponential": 1e-5}}, "overflows"),
        ({"direction": "down"}, "direction"),
        ({"alpha": 0}, "alpha"),
        ({"delta": -1}, "delta"),
        ({"cov": np.eye(12)}, "each dose once"),
        ({"dose": DOSES, "response": MEANS, "cov": np.ones(6)}, "shape"),
        ({"dose": DOSES, "response": MEANS, "cov": np.ones((6, 6))}, "definite"),
        ({"dose": DOSES, "response": MEANS, "cov": np.tril(COV)}, "symmetric"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(ValueError, match=message):
        mcp_mod(**{"dose": DOSE, "response": Y, "models": TWO} | change)
