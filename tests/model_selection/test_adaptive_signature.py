from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import ttest_ind

from skbiomarker.exceptions import SampleSizeWarning
from skbiomarker.model_selection import adaptive_signature_test
from skbiomarker.survival import PredictiveSignature
from tests.survival.common import TREATED, X, Y, trial


def conclusions(outcome, n_runs, **design):
    rng = np.random.default_rng(0)
    model = PredictiveSignature(outcome, alpha=1, max_features=2)
    trials = (trial(rng, outcome, n_features=5, **design) for _ in range(n_runs))
    results = [adaptive_signature_test(model, *t, random_state=rng) for t in trials]
    return np.array([result.conclusion for result in results])


def test_error_rate():
    assert np.mean(conclusions("continuous", 2000) != "none") <= 0.065


def test_survival_error_rate_over_all_allocations_of_a_small_trial():
    y, everyone = np.column_stack([np.arange(1, 13), np.ones(12)]), np.ones(12, bool)
    arms = (np.isin(range(12), rows) for rows in combinations(range(12), 9))
    results = [
        adaptive_signature_test(None, None, y, t, subgroup=everyone) for t in arms
    ]
    assert 0 < np.mean([r.conclusion != "none" for r in results]) <= 0.05


@pytest.mark.parametrize("outcome", ["survival", "binary", "continuous"])
def test_power(outcome):
    assert (
        np.mean(conclusions(outcome, 10, n_samples=300, effect=1.2) == "overall") > 0.8
    )
    mixed = conclusions(outcome, 10, n_samples=600, effect=-0.5, interaction=3)
    assert np.mean(mixed == "subgroup") > 0.8


def test_split_tests_half_of_each_arm():
    X, y, t = trial(np.random.default_rng(1), "continuous", interaction=2)
    result = adaptive_signature_test(
        PredictiveSignature("continuous"), X, y, t, random_state=0
    )
    assert_array_equal(np.bincount(t[result.positive ^ result.negative]), [25, 25])
    arms = (y[result.positive & (t == arm)] for arm in (1, 0))
    assert_allclose(
        result.subgroup_pvalue, ttest_ind(*arms, alternative="greater").pvalue
    )


def test_negatives_count_only_after_positives():
    X, y, t = trial(np.random.default_rng(2), "survival", 400, 1, -0.5, 2)
    result = adaptive_signature_test(None, None, y, t, subgroup=X[:, 0] < 0)
    assert result.negative_pvalue < 0.001
    assert (result.conclusion, result.negatives_benefit) == ("none", False)
    X, y, t = trial(np.random.default_rng(2), "survival", 400, 1, effect=1)
    result = adaptive_signature_test(None, None, y, t, subgroup=X[:, 0] < 0)
    assert (result.conclusion, result.negatives_benefit) == ("overall", True)


def test_cross_validated_design():
    data = trial(np.random.default_rng(3), "continuous", 200, 5, -0.5, 2)
    model = PredictiveSignature("continuous")
    options = {"method": "cv", "n_splits": 2, "random_state": 0}
    result = adaptive_signature_test(model, *data, n_permutations=99, **options)
    assert (result.conclusion, result.subgroup_pvalue) == ("subgroup", 0.01)
    assert result.negative_pvalue > 0.9
    with pytest.warns(SampleSizeWarning, match="Raise n_permutations"):
        adaptive_signature_test(model, *data, n_permutations=3, **options)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "other"}, "method"),
        ({"alpha_overall": 0}, "alpha_overall"),
        ({"alpha_subgroup": 1}, "alpha_subgroup"),
        ({"estimator": None}, "Give an estimator"),
        ({"subgroup": [0, 3, 5]}, "a mask"),
        ({"subgroup": [True, False]}, "inconsistent"),
        ({"treatment": np.arange(12) == 0}, "2 patients in each arm"),
    ],
)
def test_bad_input(arguments, message):
    data = {"estimator": PredictiveSignature(), "X": X, "y": Y, "treatment": TREATED}
    with pytest.raises(ValueError, match=message):
        adaptive_signature_test(**data | arguments)
