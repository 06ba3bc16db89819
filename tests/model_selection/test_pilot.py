import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy.stats import lognorm
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from skbiomarker.datasets import make_screening_data
from skbiomarker.exceptions import DataWarning
from skbiomarker.feature_selection import PAUCSelector, TTestSelector
from skbiomarker.model_selection import pilot_power, power_curve

STUDY = {"n_features": 1000, "n_markers": 100, "random_state": 0}
QUICK = {"n_repeats": 8, "random_state": 0}
SMALL = make_screening_data(
    10, n_features=60, n_markers=12, prevalence=1, shift=1.5, random_state=0
)


@pytest.mark.parametrize(
    ("prevalence", "scale", "selector"),
    [
        (0.2, np.asarray, PAUCSelector()),
        (0.2, np.exp, PAUCSelector()),
        (1, np.asarray, TTestSelector(alpha=0.001)),
    ],
)
def test_a_pilot_predicts_the_true_power(prevalence, scale, selector):
    pilot = make_screening_data(50, prevalence=prevalence, **STUDY)
    table = pilot_power(selector, scale(pilot.data), pilot.target, [70, 150], **QUICK)
    truth = power_curve(selector, [70, 150], prevalence=prevalence, **STUDY | QUICK)
    assert table.power.tolist() == pytest.approx(truth.power.tolist(), abs=0.15)
    assert table.n_markers[0] == pytest.approx(100, rel=0.4)
    assert (table.fdr <= selector.alpha + 2.5 * table.fdr_se).all()


def test_raw_intensities_are_simulated_with_the_tail_that_a_pilot_hides():
    pilot, seen = make_screening_data(20, **STUDY | {"n_markers": 0}), []
    record = FunctionTransformer(lambda X: seen.append(X) or X)
    spy = make_pipeline(record, TTestSelector())
    with pytest.warns(DataWarning, match="shuffled labels"):
        pilot_power(spy, np.exp(pilot.data), pilot.target, [100], **QUICK)
    levels = [0.01, 0.5, 0.999]
    assert np.quantile(seen, levels) == pytest.approx(lognorm.ppf(levels, 1), rel=0.2)


def test_a_pilot_without_signal_promises_nothing():
    pilot = make_screening_data(20, correlation=0.5, **STUDY | {"n_markers": 0})
    with pytest.warns(DataWarning, match="shuffled labels"):
        table = pilot_power(TTestSelector(), pilot.data, pilot.target, [300], **QUICK)
    assert table.loc[0, ["power", "n_markers"]].tolist() == [0, 0]


def test_a_hidden_factor_does_not_mask_strong_markers():
    pilot = make_screening_data(20, prevalence=1, shift=4, **STUDY | {"n_markers": 10})
    X = pilot.data + np.random.default_rng(0).normal(size=(40, 1))
    assert pilot_power(TTestSelector(), X, pilot.target, [100], **QUICK).power[0] > 0.9


def test_lowered_markers_in_an_untidy_table_on_two_workers():
    X = pd.DataFrame(-SMALL.data).assign(constant=1.0, empty=np.nan)
    X.iloc[0, ::2] = np.nan
    selector = TTestSelector(alternative="less", pos_label="case")
    arguments = selector, X, np.where(SMALL.target, "case", "control"), [3, 60]
    table = pilot_power(*arguments, **QUICK)
    assert table.power[0] < 0.5 < 0.9 < table.power[1]
    with parallel_config(backend="threading"):
        assert pilot_power(*arguments, n_jobs=2, **QUICK).equals(table)


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (np.ones((20, 3)), {}, "no feature that varies"),
        (SMALL.data[1:], {}, "19 and 20"),
        (SMALL.data, {"alternative": "up"}, "alternative"),
        (SMALL.data, {"n_repeats": 0}, "n_repeats"),
    ],
)
def test_bad_pilots_name_the_cause(X, options, message):
    with pytest.raises(ValueError, match=message):
        pilot_power(TTestSelector(), X, SMALL.target, [50], **options)
