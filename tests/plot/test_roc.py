import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from skbiomarker.exceptions import DataWarning
from skbiomarker.plot import CutpointDisplay
from skbiomarker.roc import roc_analysis
from tests.roc.reference import A, Y


@pytest.fixture
def ax():
    figure, ax = plt.subplots()
    yield ax
    plt.close(figure)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_draws_the_numbers_of_the_analysis(ax):
    result = roc_analysis(Y, A, model="normal")
    display = CutpointDisplay.from_result(result, ax=ax, name="IL-6", color="red")
    assert_allclose(display.line_.get_data(), [result.fpr, result.tpr])
    assert_allclose(
        display.point_.get_xydata(), [[1 - result.specificity, result.sensitivity]]
    )
    assert_allclose(display.intervals_.get_ydata()[:2], result.sensitivity_ci)
    assert display.point_.get_color() == "red"
    assert legend(ax) == [
        "IL-6: AUC 0.85 (0.59 to 0.97)",
        "Positive if > 4.579 (3.719 to 5.439)",
    ]


def test_markers_share_axes_and_names_stay_text(ax):
    first = CutpointDisplay.from_predictions(Y, pd.Series(A, name="_a$^$"), ax=ax)
    second = CutpointDisplay.from_predictions(
        Y, -A, ax=ax, direction="lower", n_resamples=0
    )
    ax.figure.canvas.draw()
    assert first.chance_level_ is second.chance_level_
    assert r"_a\$^\$" in legend(ax)[0]
    assert legend(ax)[3] == "Positive if < -4.35"


def test_no_cutpoint(ax):
    with pytest.warns(DataWarning):
        display = CutpointDisplay.from_predictions(Y, np.ones(16), ax=ax)
    assert display.point_ is None
