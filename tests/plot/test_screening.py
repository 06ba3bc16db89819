import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import SelectKBest
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from skbiomarker import AdaptiveSelector, screen
from skbiomarker.plot import (
    MarkerDisplay,
    PartialROCDisplay,
    PValueDisplay,
    RespondersDisplay,
    SampleMapDisplay,
)
from tests.report.conftest import make_study

Y = [1] * 5 + [0] * 5
VALUES = pd.Series([9, 7, 7, 2, np.nan, 8, 7, 7, 3, 1], name="$a^$")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize(("direction", "sign"), [("higher", 1), ("lower", -1)])
def test_one_marker_with_ties_and_a_missing_value(direction, sign):
    _, (left, right) = plt.subplots(1, 2)
    options = {"y_true": Y, "x": sign * VALUES, "direction": direction}
    values = MarkerDisplay.from_predictions(specificity=0.6, ax=left, **options)
    assert values.cutoff_.get_ydata()[0] == sign * 7
    assert values.points_[1].get_offsets()[:, 1].tolist() == list(sign * VALUES[:4])
    labels = [label.get_text() for label in left.get_xticklabels()]
    assert labels == ["controls\n1 of 5", "cases\n1 of 4"]
    curve = PartialROCDisplay.from_predictions(max_fpr=0.3, ax=right, **options)
    assert curve.auc == pytest.approx(0.6)
    assert np.interp(0.3, *curve.line_.get_data()) == pytest.approx(0.375)
    values.figure_.canvas.draw()


def test_values_over_several_decades_get_a_log_axis():
    assert MarkerDisplay.from_predictions(Y, 10**VALUES).ax_.get_yscale() == "log"
    assert MarkerDisplay.from_predictions(Y, VALUES).ax_.get_yscale() == "linear"


@pytest.mark.parametrize("display", [MarkerDisplay, PartialROCDisplay])
def test_a_group_with_no_values_is_refused(display):
    with pytest.raises(ValueError, match="no value in one of the groups"):
        display.from_predictions([0, 0, 1, 1], [1, 2, np.nan, np.nan])


@pytest.mark.parametrize("selector", [SelectKBest(), AdaptiveSelector()])
def test_null_pvalues_are_drawn_flat(selector):
    with pytest.raises(NotFittedError):
        PValueDisplay.from_estimator(selector)
    display = PValueDisplay.from_estimator(selector.fit(*make_study(60, 2000, 0)))
    assert display.chance_level_.get_ydata()[0] == 100
    assert all(60 < bar.get_height() < 140 for bar in display.bars_)


def test_the_map_of_responders_colours_exactly_the_positive_cells():
    X, y = make_study()
    display = RespondersDisplay.from_estimator(range(12), X, y)
    assert y[display.sample_order_].tolist() == [1] * 30 + [0] * 30
    cells = display.result.positive[display.sample_order_][:, display.result.order]
    assert ((display.image_.get_array().min(axis=2) < 0.5) == cells.T).all()
    with pytest.raises(ValueError, match="no hits"):
        RespondersDisplay.from_estimator([], X, y)


def test_the_map_of_samples_separates_a_batch():
    X, y = make_study(n_markers=0)
    batch = np.arange(60) // 30
    result = screen(X + 2 * batch[:, None], y, method="t")
    points = SampleMapDisplay.from_result(result, color_by=batch).points_
    first, second = (p.get_offsets()[:, 0] for p in points.values())
    assert (np.outer(first, second) < 0).all()
    by_age = SampleMapDisplay.from_result(result, color_by=[*range(1, 60), np.nan])
    sizes = {level: len(p.get_offsets()) for level, p in by_age.points_.items()}
    assert sizes == {"≤ 15": 15, "≤ 30": 15, "≤ 44": 14, "≤ 59": 15, "other": 1}


def test_pvalues_come_from_the_selector_in_a_pipeline():
    X, y = np.random.default_rng(0).normal(size=(20, 30)), np.arange(20) % 2
    model = make_pipeline(SelectKBest(k=3), GaussianNB()).fit(X, y)
    assert PValueDisplay.from_estimator(model).pvalues is model[0].pvalues_
