import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import ttest_ind
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skbiomarker.model_selection import cross_validated_treatment_effect
from skbiomarker.survival import CoxSelector, PredictiveSignature, RiskGroupClassifier
from tests.survival.common import TREATED, X, Y, trial

QUICK = {"n_splits": 2, "n_permutations": 19, "random_state": 0}


class UnseenAndHigh(BaseEstimator):
    """Positive if the first feature is above 0, unless the patient was trained on."""

    def fit(self, X, y, arm):
        self.seen_ = X[:, 0]
        return self

    def predict(self, X):
        return (X[:, 0] > 0) & ~np.isin(X[:, 0], self.seen_)


def test_only_the_permutation_pvalue_is_honest():
    rng = np.random.default_rng(0)
    model = PredictiveSignature("continuous", alpha=1, max_features=5)
    options = QUICK | {"random_state": rng, "progress": False}
    results = [
        cross_validated_treatment_effect(model, *trial(rng, "continuous"), **options)
        for _ in range(300)
    ]
    assert np.mean([r.resubstitution_pvalue <= 0.05 for r in results]) > 0.5
    assert np.mean([r.pvalue <= 0.05 for r in results]) <= 0.08


@pytest.mark.parametrize("outcome", ["survival", "binary", "continuous"])
@pytest.mark.parametrize("contrast", ["interaction", "positive", "signature"])
def test_a_real_signature_is_found(outcome, contrast):
    data = trial(np.random.default_rng(1), outcome, 400, 5, interaction=3)
    result = cross_validated_treatment_effect(
        PredictiveSignature(outcome),
        *data,
        contrast=contrast,
        **QUICK | {"n_permutations": 9},
    )
    assert result.statistic > 3
    assert result.pvalue == 0.1


def test_contrasts_compare_the_right_patients_on_held_out_labels():
    X, y, t = trial(np.random.default_rng(2), "continuous", 40, 2)
    high, treated = X[:, 0] > 0, t == 1
    for contrast, others in [
        ("positive", high & ~treated),
        ("signature", ~high & treated),
    ]:
        result = cross_validated_treatment_effect(
            UnseenAndHigh(), X, y, t, contrast=contrast, **QUICK
        )
        expected = ttest_ind(y[high & treated], y[others], alternative="greater")
        assert_array_equal(result.labels, high)
        assert_allclose([result.statistic, result.naive_pvalue], tuple(expected))


def test_nobody_positive_gives_no_evidence():
    model = PredictiveSignature(alpha=1e-300)
    result = cross_validated_treatment_effect(model, X * 0, Y, TREATED, **QUICK)
    assert (result.statistic, result.pvalue) == (0, 1)


@pytest.mark.parametrize("routing", [False, True])
def test_pipelines_frames_and_workers_give_one_answer(routing):
    X, y, t = trial(np.random.default_rng(3), "survival", 60, 4)
    model, options = PredictiveSignature(alpha=1), QUICK | {"n_permutations": 5}
    expected = cross_validated_treatment_effect(model, X, y, t, **options)
    structured = np.rec.fromarrays([y[:, 1] == 1, y[:, 0]], names="dead,days")
    with parallel_config("threading"), config_context(enable_metadata_routing=routing):
        result = cross_validated_treatment_effect(
            make_pipeline(StandardScaler(), model),
            pd.DataFrame(X),
            structured,
            t == 1,
            n_jobs=2,
            **options,
        )
    assert_array_equal(result.labels, expected.labels)
    assert result.pvalue == expected.pvalue


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"contrast": "negative"}, "contrast"),
        ({"n_splits": 7}, "smaller arm"),
        ({"n_permutations": 0}, "n_permutations"),
        ({"treatment": np.arange(12) % 3}, "treatment must be coded"),
        ({"treatment": np.ones(12)}, "one arm"),
        ({"y": Y[1:]}, "inconsistent"),
        ({"X": X * np.nan}, "NaN"),
    ],
)
def test_bad_input(arguments, message):
    data = {"X": X, "y": Y, "treatment": TREATED} | QUICK | arguments
    with pytest.raises(ValueError, match=message):
        cross_validated_treatment_effect(PredictiveSignature(), **data)


def test_a_pipeline_that_selects_nothing_calls_nobody_positive():
    data = trial(np.random.default_rng(4), "survival", 60, 4)
    model = make_pipeline(
        CoxSelector(kind="predictive", alpha=1e-9), PredictiveSignature()
    )
    result = cross_validated_treatment_effect(model, *data, **QUICK)
    assert not result.labels.any()
    assert result.pvalue == 1


@pytest.mark.parametrize("model", [LinearRegression(), RiskGroupClassifier()])
def test_an_estimator_that_takes_no_treatment_is_refused(model):
    with pytest.raises(ValueError, match="PredictiveSignature"):
        cross_validated_treatment_effect(model, X, Y, TREATED, **QUICK)


def test_an_estimator_needs_only_fit_and_predict():
    class Plain:
        def fit(self, X, y, treatment):
            self.cut = np.median(X[:, 0])

        def predict(self, X):
            return X[:, 0] > self.cut

    result = cross_validated_treatment_effect(Plain(), X, Y, TREATED, **QUICK)
    assert result.labels[X.argmax()] == 1
    assert result.labels[X.argmin()] == 0


def test_random_state_also_seeds_a_random_estimator():
    class Coin(BaseEstimator):
        def __init__(self, random_state=None):
            self.random_state = random_state

        def fit(self, X, y, treatment):
            return self

        def predict(self, X):
            return np.random.default_rng(self.random_state).integers(2, size=len(X))

    first, second = (
        cross_validated_treatment_effect(Coin(), X, Y, TREATED, **QUICK) for _ in "ab"
    )
    assert_array_equal(first.labels, second.labels)
    assert first.pvalue == second.pvalue


@pytest.mark.parametrize("estimator", [None, PredictiveSignature, CoxSelector()])
def test_something_that_is_no_signature(estimator):
    with pytest.raises(ValueError, match="instance with fit and predict"):
        cross_validated_treatment_effect(estimator, X, Y, TREATED, **QUICK)
