import numpy as np
import pandas as pd
import pytest
from scipy import integrate, special, stats

from skbiomarker.exceptions import DataWarning
from skbiomarker.trial import responder_probability
from skbiomarker.trial._normal import prob_margin_above
from tests.trial.common import COHORT, LIMIT, margin


def test_normal_matches_r():
    # t <- sqrt(10) * (log(.2) - mean(y)) / sd(y); pt(t, 9, qnorm(.9) * sqrt(10))
    result = responder_probability(COHORT, random_state=0)
    found = result.fraction, result.ci_low, result.ci_high, result.prob_target
    assert found == pytest.approx([0.89092, 0.64724, 0.97975, 0.41735], abs=1e-5)
    assert result.prob_next == pytest.approx(0.626, abs=0.015)


def test_count_matches_r():
    # pbeta(.9, 10, 2, lower.tail = FALSE)
    result = responder_probability(COHORT, method="count")
    found = result.fraction, result.prob_target, result.prob_next
    assert found == pytest.approx([0.9, 0.30264, 0.53759], abs=1e-5)
    perfect = responder_probability([0.1] * 10, method="count")
    assert perfect.prob_target == pytest.approx(0.68619, abs=1e-5)


@pytest.mark.parametrize("k", [0, 1, 6, 7])
def test_count_interval_is_clopper_pearson(k):
    ratio = [0.1] * k + [0.9] * (7 - k)
    result = responder_probability(ratio, method="count", confidence_level=0.8)
    expected = stats.binomtest(k, 7).proportion_ci(0.8)
    assert (result.ci_low, result.ci_high) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("df", [1, 2, 9, 36, 400])
@pytest.mark.parametrize("bound", [-8, 0, 1.28, 8])
def test_noncentral_t_matches_quadrature_into_both_tails(df, bound):
    margins = np.r_[-np.geomspace(1e4, 0.01, 60), np.geomspace(0.01, 1e4, 60)]
    sd = np.sqrt(stats.chi2.ppf((np.arange(5000) + 0.5) / 5000, df) / df)
    expected = special.ndtr(np.sqrt(40) * (np.outer(margins, sd) - bound)).mean(axis=1)
    found = prob_margin_above(bound, margins, 40, df)
    np.testing.assert_allclose(found, expected, atol=2e-4)


def test_next_cohort_follows_from_the_probability_of_every_target():
    # At least k of n respond when the kth of n uniform values is below the share.
    def integrand(target):
        result = responder_probability(COHORT, target=target, n_draws=1)
        return result.prob_target * stats.beta.pdf(target, 15, 6)

    expected, _ = integrate.fixed_quad(np.vectorize(integrand), 0, 1, n=24)
    result = responder_probability(COHORT, next_cohort=(15, 20), random_state=0)
    assert result.prob_next == pytest.approx(expected, abs=0.006)


def test_intervals_cover_and_the_normal_one_is_shorter():
    rng, n_sim = np.random.default_rng(0), 300
    ratios = np.exp(rng.normal(LIMIT - 0.5 * stats.norm.ppf(0.85), 0.5, (n_sim, 10)))
    coverage, width = {}, {}
    for method in ("normal", "count"):
        results = [
            responder_probability(r, method=method, confidence_level=0.8, n_draws=1)
            for r in ratios
        ]
        coverage[method] = np.mean([r.ci_low <= 0.85 <= r.ci_high for r in results])
        width[method] = np.mean([r.ci_high - r.ci_low for r in results])
    assert coverage["normal"] == pytest.approx(0.8, abs=margin(0.8, n_sim))
    assert coverage["count"] >= 0.8
    assert width["normal"] < 0.8 * width["count"]


@pytest.mark.parametrize(("centre", "expected"), [(0.01, 1), (5, 0)])
def test_cohort_far_from_the_threshold(centre, expected):
    result = responder_probability(centre * (1 + 1e-10 * np.arange(10)))
    assert list(vars(result).values()) == pytest.approx([expected] * 5, abs=1e-12)


def test_ratio_at_the_threshold_responds_despite_rounding():
    ratio = [0.2, 1 - 0.8, np.nextafter(0.2, 1), 0.2001]
    assert responder_probability(ratio, method="count").fraction == 0.75


def test_counting_takes_zero_and_warns_of_logs():
    assert responder_probability([0, 0.5], method="count").fraction == 0.5
    with pytest.warns(DataWarning, match="not its log"):
        responder_probability(np.log(COHORT), method="count")


def test_seed_and_input_type():
    first = responder_probability(COHORT, random_state=3)
    again = responder_probability(pd.Series(COHORT, dtype="Float64"), random_state=3)
    assert vars(first) == vars(again)


@pytest.mark.parametrize(
    ("ratio", "options", "message"),
    [
        ([0.1, 0, 0.3], {}, "positive, but is 0 at position 1"),
        ([0.1, -1], {}, "positive"),
        ([0.1, np.nan], {}, "NaN"),
        ([0.1, np.nan], {"method": "count"}, "NaN"),
        ([0.3] * 7, {}, "zero variance"),
        ([0.6 / 3, 0.2, 1 - 0.8], {}, "zero variance"),
        ([0.1], {}, "at least 2"),
        ([], {"method": "count"}, "at least 2"),
        (COHORT, {"target": 1}, "target"),
        (COHORT, {"target": 0}, "target"),
        (COHORT, {"threshold": 0}, "threshold"),
        (COHORT, {"method": "emax"}, "method"),
        (COHORT, {"confidence_level": 95}, "confidence_level"),
        (COHORT, {"next_cohort": (10, 9)}, "next_cohort"),
        (COHORT, {"next_cohort": 9}, "next_cohort"),
        (COHORT, {"n_draws": 0}, "n_draws"),
    ],
)
def test_bad_input(ratio, options, message):
    with pytest.raises(ValueError, match=message):
        responder_probability(ratio, **options)
