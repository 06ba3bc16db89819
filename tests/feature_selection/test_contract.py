"""Every selector behaves as scikit-learn expects."""

import copy
import pickle
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.feature_selection import SelectFdr, SelectKBest
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline
from sklearn.utils import estimator_checks

from skbiomarker import PAUCSelector
from skbiomarker.feature_selection import METHODS
from tests.stats.reference import TESTS, assert_same_scores

pytestmark = pytest.mark.filterwarnings(
    "ignore::skbiomarker.exceptions.BiomarkerWarning"
)
every_selector = pytest.mark.parametrize("selector", METHODS.values(), ids=METHODS)


@pytest.fixture
def study():
    y = np.arange(90) % 2
    X = np.random.default_rng(0).normal(size=(90, 30))
    X[:, :3] += 3 * y[:, None]
    return pd.DataFrame(X).add_prefix("g"), y


@every_selector
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_estimator_checks(selector):
    results = estimator_checks.check_estimator(selector(), on_fail=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["exception"]}
    assert set(failed) <= {"check_array_api_input"}, failed  # it skips itself
    assert {r["status"] for r in results} <= {"passed", "skipped"}
    assert len(results) > 40


@pytest.mark.parametrize(
    "check",
    [
        "check_dataframe_column_names_consistency",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_get_feature_names_out_error",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
        "check_set_output_transform_polars",
    ],
)
@pytest.mark.filterwarnings("ignore:X (does not have valid|has) feature names")
def test_checks_that_scikit_learn_runs_only_on_its_own_estimators(check):
    getattr(estimator_checks, check)("PAUCSelector", PAUCSelector(min_features=2))


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_grid_search_on_workers(study, backend):
    pipeline = Pipeline([("select", "passthrough"), ("classify", GaussianNB())])
    grid = {"select": [method(min_features=1, n_jobs=2) for method in METHODS.values()]}
    search = partial(GridSearchCV, pipeline, grid, cv=2, scoring="neg_brier_score")
    expected = search(error_score="raise").fit(*study).cv_results_["mean_test_score"]
    with parallel_config(backend=backend):
        results = search(n_jobs=2, error_score="raise").fit(*study).cv_results_
    assert_allclose(results["mean_test_score"], expected)
    assert expected.min() > -0.05


@pytest.mark.parametrize("name", TESTS)
def test_score_functions_work_in_scikit_learn_selectors(study, name):
    X, y = study
    test = partial(TESTS[name], pos_label="case")
    labels = np.where(y, "case", "control")
    for selector in SelectKBest(test, k=3), SelectFdr(test, alpha=0.001):
        assert list(selector.fit(X, labels).get_support(indices=True)) == [0, 1, 2]


@every_selector
def test_frames_in_and_out(study, selector):
    X, y = study
    fitted = selector(alpha=0.001).set_output(transform="pandas")
    pd.testing.assert_frame_equal(fitted.fit_transform(X, y), X[["g0", "g1", "g2"]])
    frame = pl.DataFrame(X.to_dict("list"))
    fitted = selector(alpha=0.001).set_output(transform="polars")
    assert fitted.fit_transform(frame, pl.Series(y)).equals(frame[:, :3])


@every_selector
def test_pickle_keeps_the_results_and_not_the_data(selector):
    y = np.arange(2000) % 2
    X = np.random.default_rng(0).normal(size=(2000, 20)) + y[:, None]
    fitted = selector().fit(X, y)
    stored = pickle.dumps(fitted)
    assert len(stored) < X.nbytes / 20
    pd.testing.assert_frame_equal(pickle.loads(stored).summary(), fitted.summary())


def test_scores_survive_pickle_and_copy(study):
    scores = TESTS["auc"](*study)
    for twin in pickle.loads(pickle.dumps(scores)), copy.deepcopy(scores):
        assert_same_scores(twin, scores)
        assert_array_equal(tuple(twin), tuple(scores))


@every_selector
def test_confounders_reach_the_selector_in_cross_validation(study, selector):
    X, y = study
    rng = np.random.default_rng(1)
    confounders = {
        "covariates": pd.DataFrame({"age": rng.normal(50, 9, 90)}),
        "strata": pd.Series(rng.choice(["north", "south"], 90)),
    }
    with config_context(enable_metadata_routing=True):
        step = selector(min_features=1).set_fit_request(covariates=True, strata=True)
        results = cross_validate(
            Pipeline([("select", step), ("classify", GaussianNB())]),
            X,
            y,
            cv=2,
            params=confounders,
            return_estimator=True,
            return_indices=True,
            error_score="raise",
        )
    train, routed = results["indices"]["train"][0], results["estimator"][0]["select"]
    own = {name: values.iloc[train] for name, values in confounders.items()}
    data = X.iloc[train], y[train]
    assert_array_equal(routed.pvalues_, selector().fit(*data, **own).pvalues_)
    assert not np.allclose(routed.pvalues_, selector().fit(*data).pvalues_)


def test_confounders_reach_the_selector_by_step_name(study):
    site = np.arange(90) // 45
    pipeline = Pipeline([("select", PAUCSelector()), ("classify", GaussianNB())])
    pipeline.fit(*study, select__strata=site)
    expected = PAUCSelector().fit(*study, strata=site)
    assert_array_equal(pipeline["select"].pvalues_, expected.pvalues_)
