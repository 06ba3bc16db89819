import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import chi2

from skbiomarker.plot import KaplanMeierDisplay
from skbiomarker.survival import CoxRegression, RiskGroupClassifier
from tests.survival.common import X, Y


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_curve_agrees_with_r():
    # summary(survfit(Surv(time, event) ~ 1, conf.type = "log-log"))
    display = KaplanMeierDisplay.from_predictions(Y)
    curve = display.curves["All"]
    assert_allclose(curve.loc[8], [8, 2, 1, 0.5, 0.2084771, 0.736073], atol=1e-6)
    assert_allclose(curve.loc[14], [3, 1, 0, 0.25, 0.0434627, 0.541804], atol=1e-6)
    assert_allclose(display.lines_[0].get_ydata(), [1, *curve.survival])
    assert display.pvalue is None


def test_risk_groups_get_names_and_the_logrank_test():
    # survdiff(Surv(time, event) ~ x > median(x))
    display = KaplanMeierDisplay.from_estimator(RiskGroupClassifier().fit(X, Y), X, Y)
    assert list(display.curves) == ["High risk", "Low risk"]
    assert_allclose(chi2.isf(display.pvalue, 1), 6.17051, atol=1e-5)
    assert display.ax_.get_legend().get_title().get_text() == "Log-rank p = 0.013"


def test_names_stay_text_and_a_group_may_have_no_events():
    groups = np.where(Y[:, 1], r"$\bad{$", "_alive")
    ax = plt.subplots()[1]
    display = KaplanMeierDisplay.from_predictions(Y, groups, ax=ax)
    display.figure_.canvas.draw()
    labels = [text.get_text() for text in ax.get_legend().get_texts()]
    assert labels == [r"$\bad{$ (n = 9, 9 events)", "_alive (n = 3, 0 events)"]
    assert_allclose(display.curves["_alive"].survival, 1)


def test_bad_input():
    with pytest.raises(ValueError, match="inconsistent"):
        KaplanMeierDisplay.from_predictions(Y, [0, 1])
    with pytest.raises(ValueError, match="missing"):
        KaplanMeierDisplay.from_predictions(Y, ["a"] * 11 + [None])
    with pytest.raises(ValueError, match="0 or 1"):
        KaplanMeierDisplay.from_estimator(CoxRegression().fit(X, Y), X, Y)


def test_categories_keep_their_order():
    groups = pd.cut([9, 1, 5, 1], 3, labels=["low", "middle", "high"])
    display = KaplanMeierDisplay.from_predictions([(2, 1)] * 4, groups)
    sizes = [(name, curve.at_risk.iloc[0]) for name, curve in display.curves.items()]
    assert sizes == [("low", 2), ("middle", 1), ("high", 1)]
