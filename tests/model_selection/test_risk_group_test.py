import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from numpy.testing import assert_array_equal
from sklearn.pipeline import make_pipeline

from skbiomarker.model_selection import risk_group_test
from skbiomarker.survival import RiskGroupClassifier
from tests.survival.common import X, Y, survival_times


def test_error_rate_and_power():
    rng = np.random.default_rng(0)

    def share(effect):
        X = rng.normal(size=(200, 10))
        y = survival_times(rng, effect * X[:, 0])
        return risk_group_test(
            RiskGroupClassifier(), X, y, n_splits=1, random_state=rng
        ).share

    assert np.mean([share(0) for _ in range(600)]) < 0.05 + 2 * np.sqrt(0.0475 / 600)
    assert np.mean([share(1.5) for _ in range(30)]) > 0.8


def test_pipelines_frames_and_workers_give_one_answer():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(100, 5))
    y, options = survival_times(rng, 2 * X[:, 0]), {"n_splits": 6, "random_state": 0}
    result = risk_group_test(RiskGroupClassifier(), X, y, **options)
    assert (result.statistics > 0).all()
    assert result.share == np.mean(result.pvalues <= 0.05)
    model = make_pipeline(RiskGroupClassifier())
    with parallel_config("threading"):
        again = risk_group_test(
            model, pd.DataFrame(X), pd.DataFrame(y), n_jobs=2, **options
        )
    assert_array_equal(again.pvalues, result.pvalues)


def test_one_group_or_no_training_events_gives_one():
    result = risk_group_test(RiskGroupClassifier(), X * 0, Y, n_splits=3)
    assert_array_equal(result.pvalues, 1)
    one_event = np.c_[Y[:, 0], np.arange(12) == 0]
    result = risk_group_test(
        RiskGroupClassifier(), X, one_event, n_splits=20, random_state=0
    )
    assert_array_equal(result.pvalues, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"test_size": 0.01}, "at least 2"),
        ({"test_size": 1}, "test_size"),
        ({"n_splits": 0}, "n_splits"),
        ({"y": Y * [1, 0]}, "no events"),
        ({"X": X[1:]}, "inconsistent"),
        ({"estimator": RiskGroupClassifier(alpha=7)}, "alpha"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        risk_group_test(
            **{"estimator": RiskGroupClassifier(), "X": X, "y": Y} | arguments
        )


def test_size_as_a_number_of_patients():
    share, number = (
        risk_group_test(
            RiskGroupClassifier(), X, Y, test_size=size, n_splits=5, random_state=0
        ).pvalues
        for size in (0.5, 6)
    )
    assert_array_equal(share, number)
