import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.metaestimators import available_if

from skbiomarker.survival import (
    CoxRegression,
    CoxSelector,
    PredictiveSignature,
    RiskGroupClassifier,
)
from tests.survival.common import TREATED, X, Y, survival_times, trial


@pytest.fixture
def study():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(201, 30))
    return X, survival_times(rng, X[:, :3].sum(axis=1))


def test_risk_groups_use_the_training_quantile(study):
    X, y = study
    model = RiskGroupClassifier(max_features=3, quantile=0.75).fit(X, y)
    assert_array_equal(np.flatnonzero(model.support_), [0, 1, 2])
    assert_allclose(model.coef_, CoxRegression().fit(X[:, :3], y).coef_)
    assert model.predict(X).sum() == 50
    assert model.predict(X + 10).all()


def test_risk_groups_fall_back_on_the_best_feature(study):
    model = RiskGroupClassifier(alpha=1e-300).fit(*study)
    assert np.flatnonzero(model.support_) == [model.pvalues_.argmin()]
    assert not RiskGroupClassifier().fit(X * 0, Y).predict(X).any()


def test_risk_groups_by_survival_at_a_horizon(study):
    X, y = study
    model = RiskGroupClassifier(horizon=1, min_survival=0.3).fit(X, y)
    chosen = X[:, model.support_]
    survival = CoxRegression().fit(chosen, y).predict_survival(chosen, 1)[:, 0]
    assert_array_equal(model.predict(X), survival < 0.3)
    assert not model.set_params(horizon=1e-12).fit(X, y).predict(X).any()


def test_risk_groups_in_a_grid_search(study):
    model = make_pipeline(StandardScaler(), RiskGroupClassifier())
    grid = {"riskgroupclassifier__quantile": [0.02, 0.5]}
    with config_context(enable_metadata_routing=True):
        search = GridSearchCV(model, grid, cv=3).fit(*study)
    assert search.best_index_ == 1
    assert search.best_score_ > 0.65


@pytest.mark.parametrize("outcome", ["survival", "binary", "continuous"])
def test_signature_finds_those_who_benefit(outcome):
    X, y, t = trial(np.random.default_rng(1), outcome, 500, 20, interaction=2)
    model = PredictiveSignature(outcome, alpha=0.001).fit(X, y, t)
    assert np.mean(model.predict(X) == (X[:, 0] > 0)) > 0.9
    assert model.score(X, y, t) > 4
    rescaled = PredictiveSignature(outcome, alpha=0.001).fit(X * 1e-170, y, t)
    assert_allclose(rescaled.coef_ * 1e-170, model.coef_)
    nobody = model.set_params(alpha=1e-300).fit(X, y, t)
    assert not nobody.predict(X).any()


@pytest.mark.parametrize("outcome", ["survival", "continuous"])
def test_benefit_is_the_interaction_part_of_a_ridge_fit(outcome):
    X, y, t = trial(np.random.default_rng(2), outcome, 60, 3)
    design = np.c_[t, scale(X), scale(X) * t[:, None]]
    if outcome == "survival":
        coef = -CoxRegression(1).fit(design, y).coef_
    else:
        coef = Ridge(1).fit(design, y).coef_
    benefit = scale(X) @ coef[4:]
    model = PredictiveSignature(outcome, alpha=1).fit(X, y, t)
    assert_allclose(model.decision_function(X), benefit - np.median(benefit))


def test_treatment_is_routed_through_a_grid_search_and_a_pipeline():
    X, y, t = trial(np.random.default_rng(3), "survival", 240, 10, interaction=2)
    selector = CoxSelector(kind="predictive", min_features=2)
    model = make_pipeline(selector, PredictiveSignature())
    search = GridSearchCV(PredictiveSignature(), {"alpha": [1e-300, 0.01]}, cv=2)
    with config_context(enable_metadata_routing=True):
        search.fit(X, y, treatment=t)
        assert model.fit(X, y, treatment=t).score(X, y, treatment=t) > 3
    assert search.best_index_ == 1
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict(X), search.predict(X))
    with pytest.raises(ValueError, match="enable_metadata_routing"):
        search.best_estimator_.score(X, y)


@pytest.mark.parametrize(
    ("model", "arguments", "message"),
    [
        (RiskGroupClassifier(quantile=1), (X, Y), "quantile"),
        (RiskGroupClassifier(alpha=0), (X, Y), "alpha"),
        (RiskGroupClassifier(max_features=0), (X, Y), "max_features"),
        (RiskGroupClassifier(horizon=-1), (X, Y), "horizon"),
        (RiskGroupClassifier(min_survival=2), (X, Y), "min_survival"),
        (RiskGroupClassifier(), (X * np.nan, Y), "NaN"),
        (CoxRegression(-1), (X, Y), "penalty"),
        (PredictiveSignature(), (X, Y), "treatment is required"),
        (PredictiveSignature(), (X, Y, TREATED * 2), "treatment must be coded"),
        (PredictiveSignature(), (X, Y, TREATED[1:]), "inconsistent"),
        (PredictiveSignature("count"), (X, Y, TREATED), "outcome"),
        (PredictiveSignature("binary"), (X, Y[:, 0], TREATED), r"1 \(success\)"),
        (PredictiveSignature("binary"), (X, np.ones(12), TREATED), "one class"),
        (PredictiveSignature("continuous"), (X, Y, TREATED), "one-dimensional"),
    ],
)
def test_bad_input(model, arguments, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*arguments)


class TakesPlainTarget:
    """Lets scikit-learn's checks run, which give a vector for y and no treatment."""

    def _targets(self, y):
        if y is None:
            return [None]
        time = np.abs(np.asarray(y)).astype(float)
        survival = np.column_stack([time, np.ones(len(time))])
        arms = [np.arange(len(time)) % 2] if hasattr(self, "outcome") else []
        return [survival, *arms]

    def fit(self, X, y):
        return super().fit(X, *self._targets(y))

    @available_if(lambda self: hasattr(self, "predict"))
    def score(self, X, y):
        return super().score(X, *self._targets(y))


class CheckedCox(TakesPlainTarget, CoxRegression):
    pass


class CheckedSelector(TakesPlainTarget, CoxSelector):
    pass


class CheckedRiskGroups(TakesPlainTarget, RiskGroupClassifier):
    pass


class CheckedSignature(TakesPlainTarget, PredictiveSignature):
    pass


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "model",
    [
        CheckedCox(),
        CheckedSelector(min_features=1),
        CheckedRiskGroups(),
        CheckedSignature(),
    ],
)
def test_scikit_learn_checks(model):
    check_estimator(model)


def test_one_column_of_y_points_to_the_outcome_parameter():
    with pytest.raises(ValueError, match="set outcome to 'binary' or 'continuous'"):
        PredictiveSignature().fit(X, Y[:, 0], TREATED)
