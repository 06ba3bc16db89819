import matplotlib.pyplot as plt
import numpy as np
import pytest

from skbiomarker.plot import DoseResponseDisplay
from skbiomarker.trial import DoseResponder, ExposureResponse
from tests.trial.common import DOSE, RATIO


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize("model", ["count", "normal", "monotone", "shared_sd", "emax"])
def test_draws_the_fitted_numbers(model):
    fitted = DoseResponder(model, target=0.8, n_draws=500).fit(DOSE, RATIO)
    display = DoseResponseDisplay.from_estimator(fitted)
    np.testing.assert_array_equal(display.line_.get_xdata(), fitted.doses_)
    np.testing.assert_array_equal(display.line_.get_ydata(), fitted.fraction_)
    np.testing.assert_array_equal(display.prob_target_.get_ydata(), fitted.prob_target_)
    np.testing.assert_allclose(display.observed_.get_ydata(), [0, 1 / 3, 2 / 3, 1])
    ends = np.array(display.intervals_.get_segments())[:, :, 1]
    np.testing.assert_array_equal(ends, display.summary[["ci_low", "ci_high"]])
    assert list(display.target_.get_ydata()) == [0.8, 0.8]


def test_untried_doses_have_no_observed_share():
    fitted = ExposureResponse(n_draws=500).fit(DOSE, 3 * DOSE, RATIO)
    figure, ax = plt.subplots()
    display = DoseResponseDisplay(fitted.summary([4, 3, 2]), name="PK/PD").plot(ax)
    assert (display.ax_, display.figure_) == (ax, figure)
    assert list(display.line_.get_xdata()) == [2, 3, 4]
    assert list(display.observed_.get_xdata()) == [2, 4]
    assert ax.get_legend().get_texts()[0].get_text() == "PK/PD"
