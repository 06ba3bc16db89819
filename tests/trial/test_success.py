import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from skbiomarker.trial import probability_of_success


def inhibition(log_exposure, n_patients, rng):
    return 1 / (1 + rng.lognormal(log_exposure, 0.5, n_patients))


def test_closed_form():
    draws = np.random.default_rng(0).normal(np.log(10), 0.3, 2000)
    result = probability_of_success(inhibition, draws, random_state=0)
    assert result.prob_success == pytest.approx(0.821, abs=0.03)
    assert result.se == pytest.approx(np.sqrt(0.821 * 0.179 / 2000), rel=0.1)
    assert result.ci_low < result.prob_success < result.ci_high
    assert result.unsafe_fraction is None
    expected = stats.norm.sf(np.log(4), draws, 0.5)
    np.testing.assert_allclose(result.fraction, expected, atol=0.05)


def test_success_needs_both_shares_and_includes_the_bounds():
    def simulate(row, n_patients, rng):
        rank = np.arange(n_patients)
        return np.where(rank < row["responders"], 0, 1), rank < row["unsafe"]

    draws = pd.DataFrame({"responders": [9, 8, 10, 10], "unsafe": [1, 0, 2, 0]})
    result = probability_of_success(simulate, draws, n_patients=10, max_unsafe=0.1)
    assert result.prob_success == 0.5
    assert result.fraction.tolist() == [0.9, 0.8, 1, 1]
    assert result.unsafe_fraction.tolist() == [0.1, 0, 0.2, 0]
    assert probability_of_success(simulate, draws, n_patients=10).prob_success == 0.75


def test_workers_do_not_change_the_result():
    draws = np.full((20, 1), 2.0)
    serial = probability_of_success(inhibition, draws, random_state=1)
    with joblib.parallel_config(backend="threading"):
        spread = probability_of_success(inhibition, draws, random_state=1, n_jobs=2)
    np.testing.assert_array_equal(serial.fraction, spread.fraction)
    assert np.ptp(serial.fraction) > 0


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        (0.1, {}, r"shape \(3,\)"),
        ([0.1, 0.2], {}, r"shape \(3,\)"),
        (np.ones((3, 1)), {}, r"shape \(3,\)"),
        (([0.1] * 3, [0, 1]), {}, r"shape \(3,\)"),
        (([0.1] * 3, [0, 0.4, 1]), {}, "True and False"),
        ([0.1, np.nan, 0.1], {}, "NaN"),
        ([0.1] * 3, {"max_unsafe": 0.1}, "no unsafe flags"),
        ([0.1] * 3, {"max_unsafe": 10}, "max_unsafe must"),
        ([0.1] * 3, {"target": 1}, "target"),
        ([0.1] * 3, {"parameter_draws": []}, "at least one"),
        ([0.1] * 3, {"parameter_draws": [1, np.nan]}, "NaN in row 1"),
    ],
)
def test_bad_input(output, options, message):
    options = {"parameter_draws": [1], "n_patients": 3} | options
    with pytest.raises(ValueError, match=message):
        probability_of_success(lambda *_: output, **options)
