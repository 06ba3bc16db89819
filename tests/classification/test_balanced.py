import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.metrics import recall_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import ExtraTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from skbiomarker.classification import BalancedEnsembleClassifier, DiagonalLDA


def draw(rng, n_controls=180, n_cases=20):
    y = np.repeat([0, 1], [n_controls, n_cases])
    return rng.normal(size=(len(y), 20)) + 0.6 * np.outer(y, np.arange(20) < 5), y


def test_sensitivity_is_recovered():
    rng, rates = np.random.default_rng(0), []
    for _ in range(20):
        train, (X, y) = draw(rng), draw(rng, 200, 200)
        models = SVC(kernel="linear"), BalancedEnsembleClassifier(random_state=rng)
        rates.append(
            [recall_score(y, m.fit(*train).predict(X), average=None) for m in models]
        )
    assert_allclose(np.mean(rates, axis=0), [[0.97, 0.15], [0.70, 0.65]], atol=0.07)


class Recorder(DiagonalLDA):
    def fit(self, X, y):
        self.rows_ = X[:, 0]
        return super().fit(X, y)


def test_members_get_the_minority_and_as_many_distinct_others():
    X, y = np.arange(20.0)[:, None], np.where(np.arange(20) < 8, "rare", "common")
    model = BalancedEnsembleClassifier(Recorder(), n_estimators=5, random_state=0).fit(
        X, y
    )
    for member in model.estimators_:
        assert_array_equal(member.rows_[:8], np.arange(8))
        assert len(member.rows_) == len(set(member.rows_)) == 16
    votes = [member.predict(X) == "rare" for member in model.estimators_]
    assert_allclose(model.predict_proba(X)[:, 1], np.mean(votes, axis=0))


def test_random_members_are_seeded_and_keep_column_names():
    X, y = draw(np.random.default_rng(1))
    X = pd.DataFrame(X).add_prefix("g")
    picker = make_column_transformer(("passthrough", ["g0", "g1"]))
    member = make_pipeline(picker, ExtraTreeClassifier())
    model = BalancedEnsembleClassifier(member, n_estimators=3, random_state=0)
    expected = model.fit(X, y).predict_proba(X)
    with parallel_config("threading"):
        search = GridSearchCV(model, {"n_jobs": [2]}, cv=2).fit(X, y)
    assert_array_equal(search.predict_proba(X), expected)


def test_bad_input():
    with pytest.raises(ValueError, match="odd"):
        BalancedEnsembleClassifier(n_estimators=4).fit(np.eye(4), [0, 0, 1, 1])
    with pytest.raises(ValueError, match="Only binary"):
        BalancedEnsembleClassifier().fit(np.eye(4), [0, 1, 2, 2])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learn_checks():
    check_estimator(BalancedEnsembleClassifier(n_estimators=1))
