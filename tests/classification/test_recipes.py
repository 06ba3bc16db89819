import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import ttest_ind
from sklearn import config_context
from sklearn.model_selection import GridSearchCV

from benchmarks.colon_table import accuracy
from skbiomarker.classification import make_classifier

Y = np.repeat(["case", "control"], 20)
X = np.random.default_rng(0).normal(size=(40, 12))
X[:20, :2] += [6, -6]


@pytest.mark.parametrize("name", ["dlda-bw", "svm-rfe", "rf-mda", "nb-t"])
def test_recipes_select_and_classify(name):
    model = make_classifier(name, 2, random_state=0)
    small = {key: [20] for key in model.get_params() if key.endswith("n_estimators")}
    search = GridSearchCV(model, small, cv=2).fit(X, Y)
    assert search.best_score_ >= 0.9
    restored = pickle.loads(pickle.dumps(search.best_estimator_))
    assert_array_equal(restored["select"].get_support(indices=True), [0, 1])
    assert make_classifier(name, None)["select"] == "passthrough"


def test_naive_bayes_ranks_by_welchs_t():
    t = ttest_ind(X[5:20], X[20:], equal_var=False).statistic
    assert_allclose(
        make_classifier("nb-t", 2).fit(X[5:], Y[5:])["select"].scores_, abs(t)
    )


def test_bad_arguments():
    with pytest.raises(ValueError, match="name must be one of"):
        make_classifier("knn")
    with pytest.raises(ValueError, match="k must be"):
        make_classifier("nb-t", 0)


@pytest.mark.parametrize(
    ("name", "folds", "published", "margin"),
    [
        ("dlda-bw", "leave-one-out", [64.5, 88.7], 0.05),
        ("dlda-bw", 10, [66.3, 86.2], 2),
        ("dlda-bw", 2, [65.3, 78.1], 2),
        ("svm-rfe", "leave-one-out", [85.5, 83.9], 3.3),
    ],
)
def test_colon_table(real_data, name, folds, published, margin):
    table = real_data("alon_colon")
    y, X = (table.pop("tissue") == "tumor").to_numpy(), np.log2(table.to_numpy())
    with config_context(skip_parameter_validation=True):
        ours = [accuracy(make_classifier(name, k), X, y, folds, 30) for k in (None, 50)]
    assert_allclose(ours, published, atol=margin, rtol=0)
