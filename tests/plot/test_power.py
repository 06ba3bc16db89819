import matplotlib.pyplot as plt
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from skbiomarker.feature_selection import TTestSelector, WelchSelector
from skbiomarker.plot import PowerCurveDisplay, TwoStageCostDisplay

STUDY = {"n_features": 100, "prevalence": 1, "n_repeats": 3, "random_state": 0}


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def legend(display):
    return [text.get_text() for text in display.ax_.get_legend().get_texts()]


@pytest.mark.parametrize("metric", ["power", "fdr"])
def test_curves_and_bars_show_the_table(metric):
    selectors = {"_t": TTestSelector(), r"$\welch$": WelchSelector()}
    table = PowerCurveDisplay.from_selectors(selectors, [20, 10], **STUDY).results
    ax = plt.subplots()[1]
    display = PowerCurveDisplay.from_results(table, ax=ax, metric=metric, target=0.8)
    display.figure_.draw_without_rendering()
    assert display.ax_ is ax
    assert legend(display) == ["_t", r"$\welch$"]
    rows = table[table.selector == "_t"]
    assert_allclose(display.lines_[0].get_xydata(), rows[["n", metric]])
    heights = [bar[1, 1] - bar[0, 1] for bar in ax.collections[0].get_segments()]
    assert_allclose(heights, 2 * rows[f"{metric}_se"], atol=1e-12)


def test_cost_has_a_line_for_each_total_and_for_one_stage():
    display = TwoStageCostDisplay.from_selector(
        TTestSelector(), [(10, 10), (5, 15), (20, 0)], n_candidates=30, **STUDY
    )
    assert legend(display) == ["20 cases, 30 candidates", "one stage"]
    rows = display.results.loc[[1, 0], ["cost", "power"]]
    assert_allclose(display.lines_[0].get_xydata(), rows)


def test_many_designs_are_cut_to_those_that_no_cheaper_one_beats():
    power = [0.1, 0.3, 0.2, 0.5, 0.4, 0.6, 0.7, 0.65, 0.9]
    table = pd.DataFrame({"n": range(9), "cost": range(1, 10), "power": power})
    display = TwoStageCostDisplay(table.assign(n_candidates=5, power_se=0.0)).plot()
    assert display.lines_[0].get_xdata().tolist() == [1, 2, 4, 6, 7, 9]


@pytest.mark.parametrize("display", [PowerCurveDisplay, TwoStageCostDisplay])
def test_another_table_is_refused(display):
    with pytest.raises(ValueError, match="results has no column"):
        display.from_results(pd.DataFrame({"power": [1]}))
