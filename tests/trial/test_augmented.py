import numpy as np
import pandas as pd
import pytest
from scipy import stats

from skbiomarker.trial import augmented_binary
from tests.trial.common import LIMIT, margin

Y = [-1.2, -1.8, -0.9, -1.5, np.nan, np.nan, -2.1, -1.7, -2.6, -1.4, -2.2, np.nan]
RATIO, FAILURE, ARM = np.exp(Y), np.isnan(Y), np.repeat([0, 1], 6)


def test_matches_r():
    # The delta method on the estimates of lm(y ~ arm), with qt(.975, 7)
    result = augmented_binary(RATIO, FAILURE, ARM)
    assert result.arms.fraction.tolist() == pytest.approx([0.17637, 0.64169], abs=1e-5)
    interval = result.arms.loc[1, ["ci_low", "ci_high"]].tolist()
    assert interval == pytest.approx([0.23201, 0.91391], abs=1e-5)
    found = result.difference, result.se, result.pvalue
    assert found == pytest.approx([0.46532, 0.22122, 0.07350], abs=1e-5)
    assert result.arms.n_failures.tolist() == [2, 1]


@pytest.mark.parametrize("arm", [None, ["drug"] * 6])
def test_one_arm(arm):
    result = augmented_binary(RATIO[6:], FAILURE[6:], arm)
    y = np.array(Y[6:11])
    expected = (1 - 1.5 / 7) * stats.norm.cdf(LIMIT, y.mean(), y.std(ddof=1))
    assert result.arms.fraction.item() == pytest.approx(expected)
    assert np.isnan([result.difference, result.pvalue]).all()


def test_named_arms_and_ignored_ratios():
    arm = pd.Series(np.where(ARM, "drug", "placebo"), dtype="category")
    ratio = np.where(FAILURE, -np.inf, RATIO)
    result = augmented_binary(ratio[::-1], FAILURE[::-1], arm[::-1], pos_label="drug")
    assert result.arms.index.tolist() == ["placebo", "drug"]
    assert result.difference == pytest.approx(0.46532, abs=1e-5)


@pytest.mark.parametrize("threshold", [1e-30, 1e30])
def test_far_threshold_gives_finite_results(threshold):
    result = augmented_binary(RATIO, FAILURE, ARM, threshold=threshold)
    assert np.isfinite(result.arms).all(axis=None)
    assert 0.05 < result.pvalue <= 1


def simulate(n, means, n_sim):
    rng, arm = np.random.default_rng(0), np.repeat([0, 1], n)
    ratios = np.exp(rng.normal(np.take(means, arm), 0.6, (n_sim, 2 * n)))
    failures = rng.random(ratios.shape) < 0.15
    results = [augmented_binary(*d, arm) for d in zip(ratios, failures, strict=True)]
    return results, ((ratios <= 0.2) & ~failures).reshape(n_sim, 2, n).sum(axis=2)


@pytest.mark.parametrize("n", [10, 30])
def test_level(n):
    results, _ = simulate(n, [-2, -2], 1500)
    assert 0.015 < np.mean([r.pvalue <= 0.05 for r in results]) <= 0.065


def test_coverage_and_power_over_counting():
    n_sim, means = 500, [-1.5, -2]
    results, counts = simulate(30, means, n_sim)
    truth = 0.85 * stats.norm.cdf(LIMIT, means, 0.6)
    low, high = (np.array([r.arms[c] for r in results]) for c in ("ci_low", "ci_high"))
    least = 0.95 - margin(0.95, n_sim)
    assert ((low <= truth) & (truth <= high)).mean(axis=0).min() > least
    assert np.mean([r.ci_low <= np.ptp(truth) <= r.ci_high for r in results]) > least
    pooled = counts.mean(axis=1) / 30
    z = np.ptp(counts, axis=1) / np.sqrt(60 * pooled * (1 - pooled))
    assert np.mean([r.pvalue <= 0.05 for r in results]) > np.mean(z > 1.96) + 0.05


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"failure": FAILURE[1:]}, "inconsistent"),
        ({"failure": np.zeros(12)}, "NaN at position 4"),
        ({"failure": 2 * FAILURE}, "True and False"),
        ({"failure": FAILURE | (np.arange(12) < 3)}, "Arm 0 has 1 patient"),
        ({"ratio": RATIO - 0.2}, "positive"),
        ({"ratio": 0.3 - 0.1 * ARM}, "zero variance"),
        ({"arm": np.arange(12) % 3}, "only two arms"),
        ({"arm": np.where(ARM, "drug", "placebo")}, "treated arm with pos_label"),
        ({"threshold": -1}, "threshold"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(ValueError, match=message):
        augmented_binary(**{"ratio": RATIO, "failure": FAILURE, "arm": ARM} | change)
