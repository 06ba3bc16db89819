import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import logsumexp
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skbiomarker.exceptions import DataWarning
from skbiomarker.survival import CoxRegression, CoxSelector
from tests.survival.common import EVENT, TIME, X, Y, survival_times

COVARIATES = ["sex", "age", "obstruct", "extent", "node4"]


def naive_loglik(score, y):
    time, event = y[:, 0], y[:, 1] == 1
    total = score[event].sum()
    for t in np.unique(time[event]):
        dead = event & (time == t)
        for i in range(dead.sum()):
            weights = 1 - dead * i / dead.sum()
            total -= logsumexp(score[time >= t], b=weights[time >= t])
    return total


def test_small_example_agrees_with_r():
    # coxph(Surv(time, event) ~ x)
    model = CoxRegression().fit(X, Y)
    found = [model.coef_[0], model.se_[0], model.score(X, Y)]
    assert_allclose(found, [2.03051, 0.71667, 0.89091], atol=1e-5)
    row = model.summary().loc["x0"]
    assert_allclose(
        np.log(row.ci_high / row.hazard_ratio), 1.959964 * 0.71667, atol=1e-4
    )


@pytest.mark.parametrize("penalty", [0, 2])
def test_maximises_the_naive_likelihood_with_ties(penalty):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 2)) * [1, 3]
    y = survival_times(rng, X[:, 0])
    y[:, 0] = np.minimum(y[:, 0].round(), 2)
    model = CoxRegression(penalty).fit(X, y)
    best = minimize(lambda b: penalty * b @ b / 2 - naive_loglik(X @ b, y), [0, 0])
    assert_allclose(model.coef_, best.x, atol=1e-5)
    assert_allclose(model.log_likelihood_, -best.fun)


def test_concordance_counts_pairs():
    rng = np.random.default_rng(1)
    X, y = rng.integers(4, size=(60, 1)), rng.integers([5, 2], size=(60, 2))
    model = CoxRegression().fit(X, y)
    risk = model.predict(X)
    pairs = [
        (np.sign(risk[i] - risk[j]) + 1) / 2
        for i in np.flatnonzero(y[:, 1])
        for j in range(60)
        if y[j, 0] > y[i, 0] or (y[j, 0] == y[i, 0] and not y[j, 1])
    ]
    assert_allclose(model.score(X, y), np.mean(pairs))
    with pytest.raises(ValueError, match="no pair"):
        model.score([[1], [2]], [(1, 0), (2, 1)])


def test_colon_trial_agrees_with_r(real_data):
    # coxph(Surv(time, status) ~ sex + age + obstruct + extent + node4)
    table = real_data("colon_trial")
    X, y = table[COVARIATES], table[["time", "status"]]
    model = CoxRegression().fit(X, y)
    coef = [0.0659687, 0.0075217, 0.2911452, 0.4903382, 0.9462658]
    assert_allclose(model.coef_, coef, atol=1e-6)
    se = [0.0947247, 0.0040429, 0.1157490, 0.1134739, 0.0978299]
    assert_allclose(model.se_, se, atol=1e-6)
    assert_allclose(model.score(X, y), 0.6537989781)

    y = y.assign(time=np.ceil(y.time / 365))  # whole years: heavy ties
    model.fit(X, y)
    coef = [0.0567558, 0.0072593, 0.2872976, 0.4863133, 0.9263769]
    assert_allclose(model.coef_, coef, atol=1e-6)
    assert_allclose(model.log_likelihood_, -2884.452435)
    assert_allclose(model.score(X, y), 0.6587980349)
    # summary(survfit(fit, colon[1:2, ], ctype = 1, stype = 2), times = c(1, 5))
    survival = [[1, 0.8771362, 0.4041512], [1, 0.9417435, 0.6604682]]
    assert_allclose(model.predict_survival(X[:2], [0, 1, 5]), survival, atol=1e-6)
    # ~ ridge(sex, age, node4, theta = 20, scale = FALSE)
    model = CoxRegression(20).fit(X[["sex", "age", "node4"]], y)
    assert_allclose(model.coef_, [0.0229039, 0.0050759, 0.7991524], atol=1e-6)
    assert_allclose(model.se_, [0.0868348, 0.0040190, 0.0904709], atol=1e-6)


def test_all_70_genes_agree_with_r(real_data):
    # coxph(Surv(time, event) ~ genes, iter.max = 100)
    table = real_data("nki70")
    model = CoxRegression().fit(table.iloc[:, 7:], table[["time", "event"]])
    assert_allclose(model.coef_[:3], [-5.118316, 8.714748, 6.473135], atol=1e-4)
    assert_allclose(model.se_[:3], [1.748777, 3.058827, 6.667695], atol=1e-4)
    assert_allclose(model.log_likelihood_, -111.5833168)


@pytest.mark.parametrize(("scale", "shift"), [(1e-170, 0), (1e170, 0), (1, 1e9)])
def test_units_do_not_matter(scale, shift):
    model = CoxRegression().fit(X * scale + shift, Y)
    assert_allclose(
        np.r_[model.coef_, model.se_] * scale, [2.03051, 0.71667], atol=1e-5
    )


def test_a_wild_value_in_the_first_death_is_no_divergence():
    wild, rest = np.where(TIME[:, None] == 3, 99999, X), TIME > 3
    model = CoxRegression().fit(wild, Y)
    assert model.converged_
    assert_allclose(model.coef_, CoxRegression().fit(X[rest], Y[rest]).coef_, rtol=1e-4)


def test_divergence_warns_and_a_penalty_cures_it():
    separating = np.c_[X, EVENT]
    with pytest.warns(ConvergenceWarning, match=r"\['x1'\] diverge"):
        assert not CoxRegression().fit(separating, Y).converged_
    assert CoxRegression(0.1).fit(separating, Y).converged_


def test_redundant_features_get_zero():
    with pytest.warns(DataWarning, match=r"\['x0', 'x2'\]"):
        model = CoxRegression().fit(np.c_[np.full(12, 0.1), X, 3 * X + 1], Y)
    assert_allclose(model.coef_, [0, 2.03051, 0], atol=1e-5)


@pytest.mark.parametrize(
    "y",
    [
        Y.tolist(),
        np.array(list(zip(EVENT, TIME, strict=True)), [("cens", "?"), ("days", "f8")]),
        np.array(list(zip(TIME, EVENT, strict=True)), [("days", "f8"), ("dead", "?")]),
        pd.DataFrame({"days": TIME, "dead": EVENT}),
        pd.DataFrame({"event": EVENT, "time": TIME}),
        pd.DataFrame({"days": TIME, "dead": EVENT == 1}).convert_dtypes(),
    ],
)
def test_forms_of_y(y):
    assert_allclose(CoxRegression().fit(X, y).coef_, 2.03051, atol=1e-5)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (X * np.nan, Y, "NaN"),
        (X + np.inf, Y, "infinity"),
        (X[1:], Y, "inconsistent"),
        (X, TIME, "two columns"),
        (X, None, "y is None"),
        (X, pd.DataFrame({"a": pd.to_datetime(TIME), "b": EVENT}), "holds dates"),
        (X, Y * [1, 0], "no events"),
        (X, Y * [-1, 1], "negative time"),
        (X, Y * [np.nan, 1], "time in y contains NaN"),
        (X, np.c_[TIME, EVENT + 1], r"0 \(censored\)"),
        (X, Y[:, ::-1], "second column"),
        (pd.DataFrame(X), pd.DataFrame(Y)[::-1], "another order"),
    ],
)
def test_bad_input(X, y, message):
    with pytest.raises(ValueError, match=message):
        CoxRegression().fit(X, y)


@pytest.mark.parametrize("routing", [False, True])
def test_grid_search_over_a_pipeline_with_a_structured_array(routing):
    rng = np.random.default_rng(2)
    X = rng.normal(size=(90, 30))
    time, event = survival_times(rng, 1.5 * X[:, 0]).T
    y = np.rec.fromarrays([event == 1, time], names="event,time")
    model = make_pipeline(
        StandardScaler(), CoxSelector(min_features=1), CoxRegression()
    )
    search = GridSearchCV(model, {"coxregression__penalty": [0, 5]}, cv=3)
    with config_context(enable_metadata_routing=routing):
        search.fit(X, y)
    assert search.best_score_ > 0.7
    assert_allclose(pickle.loads(pickle.dumps(search)).predict(X), search.predict(X))


def test_time_spans_count_in_days():
    y = pd.DataFrame({"time": pd.to_timedelta(TIME, unit="D"), "event": EVENT})
    ours, plain = (CoxRegression().fit(X, v).predict_survival(X, 9) for v in (y, Y))
    assert_allclose(ours, plain)
