import numpy as np
import pandas as pd
import pytest
from scipy import stats

from skbiomarker.trial import longitudinal_responder, responder_probability
from tests.trial.common import COHORT, LIMIT, margin

FIRST = [-1.9, -1.5, -2.4, -1.2, -2, -1.7, -1, -1.4]
LAST = [-2.3, -1.7, -2.6, -1.6, -2.1, -2.2, np.nan, np.nan]
RATIO = np.exp(np.column_stack([FIRST, LAST]))
MEAN = np.array([-1.6, -1.9, -2.1])
COVARIANCE = 0.36 * 0.8 ** abs(np.subtract.outer(range(3), range(3)))


def with_dropout(rng, n):
    """Patients who do badly are more likely to leave."""
    y = rng.multivariate_normal(MEAN, COVARIANCE, n)
    for j in (1, 2):
        stays = y[:, j - 1] + rng.normal(0, 0.3, n) < MEAN[j - 1] + 0.6
        y[~stays, j:] = np.nan
    return np.exp(y)


def test_matches_r():
    # gls(y ~ visit - 1, correlation = corSymm(form = ~ 1 | id),
    #     weights = varIdent(form = ~ 1 | visit), method = "ML")
    result = longitudinal_responder(RATIO, random_state=0)
    found = result.mean[1], result.covariance[1, 1], result.fraction
    assert found == pytest.approx([-1.96101, 0.14452, 0.82247], abs=1e-5)
    assert result.prob_target == pytest.approx(0.158, abs=0.015)
    both = longitudinal_responder(RATIO, visits=(0, 1), random_state=0)
    assert both.fraction == pytest.approx(0.52597, abs=1e-5)
    assert both.prob_next < result.prob_next


def test_complete_data_give_the_sample_moments_and_their_orthant():
    y = np.random.default_rng(0).multivariate_normal(MEAN, COVARIANCE, 15)
    result = longitudinal_responder(np.exp(y), visits=[2, 0, 1, -1], n_draws=10)
    np.testing.assert_allclose(result.mean, y.mean(axis=0))
    np.testing.assert_allclose(result.covariance, np.cov(y.T, ddof=0))
    expected = stats.multivariate_normal(result.mean, result.covariance).cdf(
        [LIMIT] * 3
    )
    assert result.fraction == pytest.approx(expected, abs=1e-4)


def test_one_visit_has_the_posterior_of_one_cohort():
    result = longitudinal_responder(np.c_[COHORT], random_state=0)
    exact = responder_probability(COHORT, random_state=0)
    for name in ("ci_low", "ci_high", "prob_target", "prob_next"):
        assert getattr(result, name) == pytest.approx(getattr(exact, name), abs=0.015)


def test_dropout_biases_completers_but_not_the_model():
    ratio = with_dropout(np.random.default_rng(0), 20_000)
    truth = stats.norm.cdf(LIMIT, MEAN[2], 0.6)
    result = longitudinal_responder(ratio, n_draws=10)
    assert result.fraction == pytest.approx(truth, abs=0.01)
    assert np.mean(ratio[~np.isnan(ratio[:, 2]), 2] <= 0.2) > truth + 0.05


@pytest.mark.parametrize("visits", [[2], [1, 2]])
def test_intervals_cover(visits):
    rng, n_sim = np.random.default_rng(0), 200
    normal = stats.multivariate_normal(MEAN[visits], COVARIANCE[np.ix_(visits, visits)])
    truth = normal.cdf([LIMIT] * len(visits))
    results = [
        longitudinal_responder(
            with_dropout(rng, 40), visits=visits, n_draws=400, random_state=rng
        )
        for _ in range(n_sim)
    ]
    coverage = np.mean([r.ci_low <= truth <= r.ci_high for r in results])
    assert coverage == pytest.approx(0.95, abs=margin(0.95, n_sim))
    assert np.mean([r.ci_high - r.ci_low for r in results]) < 0.35


def test_nullable_frame_with_a_patient_who_was_never_seen():
    frame = pd.DataFrame([*RATIO, [np.nan, np.nan]]).convert_dtypes()
    assert longitudinal_responder(frame).fraction == pytest.approx(0.82247, abs=1e-5)


def test_fewest_patients_possible():
    result = longitudinal_responder(RATIO[:3], visits=(0, 1), random_state=0)
    assert 0 < result.ci_low < result.fraction < result.ci_high <= 1


@pytest.mark.parametrize(
    ("ratio", "options", "message"),
    [
        (RATIO[:, ::-1], {}, "gap: patient 6 misses visit 0"),
        (RATIO[4:], {}, "Visit 1 .* has 2 patient"),
        (RATIO[:, 0], {}, "a column for each visit"),
        (RATIO - 0.1, {}, "positive"),
        (RATIO * np.inf, {}, "infinity"),
        (np.c_[np.ones(8), RATIO], {}, "zero variance"),
        (RATIO[:, [0, 0]], {}, "zero variance"),
        (RATIO, {"visits": [2]}, "from -2 to 1"),
        (RATIO, {"visits": []}, "visits"),
        (RATIO, {"visits": [0.5]}, "visits"),
        (RATIO, {"target": 2}, "target"),
    ],
)
def test_bad_input(ratio, options, message):
    with pytest.raises(ValueError, match=message):
        longitudinal_responder(ratio, **options)


def test_visits_by_name():
    frame = pd.DataFrame(RATIO, columns=["week 2", "week 4"])
    named = longitudinal_responder(frame, visits=["week 4", "week 2"], n_draws=10)
    assert named.fraction == pytest.approx(0.52597, abs=1e-4)
    with pytest.raises(ValueError, match="week 6"):
        longitudinal_responder(frame, visits=["week 6"])
