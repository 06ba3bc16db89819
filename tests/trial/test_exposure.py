import numpy as np
import pytest
from scipy import special, stats
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from skbiomarker.trial import DoseResponder, ExposureResponse
from tests.trial.common import DOSE, LIMIT, RATIO, margin

TRUTH = {"log_exposure": 2, "exposure_sd": 0.6, "e0": 0, "emax": -3.5, "ec50": 10}


def trial(rng, n_per_dose, sd=0.3):
    dose = np.repeat([0.0, 1, 2, 4], n_per_dose)
    exposure = dose * rng.lognormal(2, 0.6, len(dose))
    return dose, exposure, np.exp(rng.normal(-3.5 * exposure / (10 + exposure), sd))


def share(dose, log_exposure, exposure_sd, e0, emax, ec50, sd=0.3):
    z = stats.norm.ppf((np.arange(20_000) + 0.5) / 20_000)
    exposure = dose * np.exp(log_exposure + exposure_sd * z)
    return special.ndtr((LIMIT - e0 - emax * exposure / (ec50 + exposure)) / sd).mean()


def test_exposure_equal_to_dose_is_the_emax_model():
    model = ExposureResponse(random_state=0).fit(DOSE, DOSE, RATIO)
    assert model.exposure_sd_ == 0
    assert model.predict(4).prob_target.item() == pytest.approx(0.583, abs=0.015)
    expected = DoseResponder("emax", random_state=1).fit(DOSE, RATIO).summary()
    # The estimate is at the best grid point here, and averaged over the grid there.
    tables = (table.drop(columns="fraction") for table in (model.summary(), expected))
    np.testing.assert_allclose(*tables, atol=0.015)


def test_recovers_a_known_truth_even_at_new_doses():
    model = ExposureResponse(n_draws=500, random_state=0)
    model.fit(*trial(np.random.default_rng(0), 2000))
    for name, value in (TRUTH | {"sd": 0.3}).items():
        assert getattr(model, f"{name}_") == pytest.approx(value, rel=0.04, abs=0.02)
    doses = [8, 0, 0.5, 1.5, 3]
    fraction, prob_target = model.predict(doses)
    assert fraction == pytest.approx([share(d, **TRUTH) for d in doses], abs=0.015)
    assert prob_target[:4].tolist() == [1, 0, 0, 0]


@pytest.mark.parametrize("sd", [0.5, 0.02])
def test_quadrature_holds_when_response_is_nearly_a_step(sd):
    model = ExposureResponse(n_draws=1).fit(*trial(np.random.default_rng(0), 20, sd))
    fitted = {name: getattr(model, f"{name}_") for name in [*TRUTH, "sd"]}
    doses = np.linspace(0.5, 3, 8)
    expected = [share(dose, **fitted) for dose in doses]
    assert model.predict(doses).fraction == pytest.approx(expected, abs=1e-4)


def test_intervals_cover_and_the_decision_holds_its_level():
    rng, n_sim, truth = np.random.default_rng(0), 300, share(2, **TRUTH)
    model = ExposureResponse(target=truth, n_draws=500, random_state=rng)
    tables = [model.fit(*trial(rng, 10)).summary([2, 4]) for _ in range(n_sim)]
    covered = np.mean([t.ci_low[2] <= truth <= t.ci_high[2] for t in tables])
    assert covered == pytest.approx(0.95, abs=margin(0.95, n_sim))
    level, power = np.mean([t.prob_target >= 0.8 for t in tables], axis=0)
    assert level < 0.2 + margin(0.2, n_sim)
    assert power > 0.95


def test_units_do_not_matter_and_predictions_repeat():
    dose, exposure, ratio = trial(np.random.default_rng(0), 5)
    model = ExposureResponse(n_draws=2000, random_state=0).fit(dose, exposure, ratio)
    other = clone(model).fit(1e6 * dose, 1e-9 * exposure, ratio)
    np.testing.assert_allclose(other.predict([3e6]), model.predict([3]))
    assert model.summary([3, 4]).n_patients.tolist() == [0, 5]


def test_fewest_patients_possible():
    model = ExposureResponse(random_state=0)
    table = model.fit([0, 0, 1, 1], [0, 0, 1, 30], [1, 0.8, 0.3, 0.1]).summary()
    assert np.isfinite(table).all(axis=None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"exposure": np.where(DOSE == 1, 0, DOSE)}, "patient 3 has dose 1"),
        ({"exposure": DOSE + 1}, "0 under placebo"),
        ({"exposure": -DOSE}, "negative"),
        ({"exposure": DOSE * np.nan}, "NaN"),
        ({"exposure": DOSE[1:]}, "inconsistent"),
        ({"exposure": DOSE > 0}, "3 different exposures"),
        ({"dose": 0 * DOSE, "exposure": 0 * DOSE}, "must be dosed"),
        ({"ratio": RATIO - 0.2}, "positive"),
        ({"ratio": np.full(12, 0.3)}, "zero variance"),
    ],
)
def test_bad_input(change, message):
    data = {"dose": DOSE, "exposure": DOSE, "ratio": RATIO} | change
    with pytest.raises(ValueError, match=message):
        ExposureResponse().fit(**data)


def test_bad_prediction():
    with pytest.raises(NotFittedError):
        ExposureResponse().predict([1])
    with pytest.raises(ValueError, match="negative"):
        ExposureResponse(n_draws=1).fit(DOSE, DOSE, RATIO).predict([-1])
