import pickle
from functools import partial
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import SelectFdr, SelectKBest, SelectorMixin
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import recall_score, roc_auc_score, roc_curve
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from skbiomarker.exceptions import EmptySelectionWarning
from skbiomarker.feature_selection import PAUCSelector
from skbiomarker.model_selection import compare_validation, validate_signature
from skbiomarker.model_selection._classifier import measure
from skbiomarker.stats import auc_test


@pytest.fixture
def data():
    y = np.arange(50) % 5 < 2
    X = np.random.default_rng(0).normal(size=(50, 20))
    X[:, 3] += 1.8 * y
    return X, y.astype(int)


def validate(X, y, selector=None, estimator=None, **options):
    return validate_signature(
        SelectKBest(k=2) if selector is None else selector,
        GaussianNB() if estimator is None else estimator,
        X,
        y,
        **{"n_repeats": 1, "random_state": 0} | options,
    )


class Spy(SelectorMixin, BaseEstimator):
    """Keep the first column and record each fit."""

    fits: ClassVar = []

    def __init__(self, pos_label=None):
        self.pos_label = pos_label

    def fit(self, X, y, **params):
        self.fits.append((X, self.pos_label, params))
        self.n_features_in_ = X.shape[1]
        return self

    def _get_support_mask(self):
        return np.arange(self.n_features_in_) == 0


def test_one_repeat_is_cross_val_predict(data):
    X, y = data
    pipeline = make_pipeline(SelectKBest(k=2), LogisticRegression())
    cv = StratifiedKFold(5, shuffle=True, random_state=0)
    called = cross_val_predict(pipeline, X, y, cv=cv)
    score = cross_val_predict(pipeline, X, y, cv=cv, method="decision_function")
    result = validate(X, y, *pipeline)
    assert_array_equal(result.predictions[0], called)
    assert_allclose(result.scores[0], score)
    fpr, tpr, _ = roc_curve(y, score, drop_intermediate=False)
    expected = [
        np.mean(called == y),
        recall_score(y, called),
        recall_score(y, called, pos_label=0),
        roc_auc_score(y, score),
        tpr[fpr <= 0.1].max(),
    ]
    assert_allclose(result.to_frame()["mean"], expected)
    assert result.selection_frequency["x3"] == 1
    assert result.selection_frequency.sum() == pytest.approx(2)
    assert not hasattr(pipeline[0], "scores_")


def test_only_full_validation_is_at_chance_on_noise():
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    steps = SelectKBest(k=10), NearestCentroid()
    tables = [
        compare_validation(
            *steps, rng.normal(size=(60, 1000)), y, n_repeats=1, random_state=rng
        )
        for _ in range(100)
    ]
    accuracy = np.mean([table["accuracy"] for table in tables], axis=0)
    print("Accuracy in modes none, partial and full:", accuracy.round(2))
    assert_allclose(accuracy, [0.89, 0.85, 0.50], atol=0.03)
    assert np.mean([t.loc["full", "auc"] for t in tables]) == pytest.approx(
        0.5, abs=0.04
    )
    assert tables[0]["leaky"].to_dict() == {
        "none": True,
        "partial": True,
        "full": False,
    }


def test_selecting_first_flatters_a_real_study(real_data):
    study = real_data("ra_autoantibody")
    classifier = make_pipeline(StandardScaler(), LogisticRegression())
    X, y = np.log1p(study.iloc[:, 3:].to_numpy()), study["status"]
    X -= np.median(X, axis=1, keepdims=True)  # the arrays differ in brightness
    auc = compare_validation(
        SelectKBest(k=10), classifier, X, y, n_repeats=5, pos_label="RA", random_state=0
    )["auc"]
    assert auc["none"] > auc["partial"] > auc["full"] + 0.1


def test_own_selector_with_strata_text_labels_and_missing_values(data):
    X, y = data
    X[::9, 3] = np.nan
    result = validate(
        X,
        np.where(y, "case", "control"),
        PAUCSelector(min_features=2),
        make_pipeline(SimpleImputer(), GaussianNB()),
        pos_label="case",
        params={"strata": ["north", "south"] * 25},
    )
    assert result.selection_frequency.idxmax() == "x3"
    assert result.auc > 0.7


def test_modes_share_splits_and_leaks_are_labelled(data):
    full, partial = (validate(*data, mode=m, n_repeats=2) for m in ("full", "partial"))
    assert_array_equal(full.folds, partial.folds)
    assert (full.folds[0] != full.folds[1]).any()
    assert "LEAKY" in repr(partial)
    assert "LEAKY" in repr(validate(*data, mode="none"))
    assert "LEAKY" not in repr(pickle.loads(pickle.dumps(full)))


@pytest.mark.parametrize("estimator", [LogisticRegression(), GaussianNB()])
def test_text_labels_give_the_same_result(data, estimator):
    X, y = data
    text = np.where(y, "case", "control").tolist()
    result = validate(X, text, estimator=estimator, pos_label="case")
    assert_allclose(result.per_repeat, validate(X, y, estimator=estimator).per_repeat)
    assert set(result.predictions[0]) == {"case", "control"}


def test_pos_label_goes_to_and_comes_from_the_selector(data):
    X, y = data
    text = np.where(y, "case", "control")
    validate(X, text, Spy(), pos_label="case")
    assert Spy.fits[-1][1] == "case"
    assert validate(X, text, Spy("case")).pos_label == "case"


def test_params_are_split_with_the_samples(data):
    X, y = data
    params = {"a": X[:, 0].tolist(), "b": pd.DataFrame(X[:, :2]), "c": "whole"}
    validate(X, y, Spy(), params=params)
    seen, _, given = Spy.fits[-1]
    assert len(seen) == 40
    assert_array_equal(given["a"], seen[:, 0])
    assert_array_equal(given["b"], seen[:, :2])
    assert given["c"] == "whole"


def test_groups_stop_a_subject_from_being_recognised():
    rng = np.random.default_rng(0)
    subject = np.repeat(np.arange(60), 3)
    X = rng.normal(size=(60, 10))[subject] + rng.normal(0, 0.05, (180, 10))
    steps = SelectKBest(k=5), KNeighborsClassifier(1)
    y, names = subject % 2, [f"s{i}" for i in subject]
    grouped = validate(X, y, *steps, groups=names, n_repeats=2)
    assert validate(X, y, *steps).accuracy > 0.9 > 0.7 > grouped.accuracy
    assert not np.ptp(grouped.folds.reshape(2, 60, 3), axis=2).any()
    assert (grouped.folds[0] != grouped.folds[1]).any()
    assert_array_equal(np.bincount(grouped.folds[0], y), 18)


def test_uneven_and_paired_subjects_give_balanced_folds():
    rng = np.random.default_rng(0)
    groups, y = rng.integers(40, size=150), rng.random(150) < 0.2
    for folds in validate(
        rng.normal(size=(150, 3)), y, groups=groups, n_repeats=3
    ).folds:
        assert (pd.Series(folds).groupby(groups).nunique() == 1).all()
        assert np.ptp(np.bincount(folds, y)) <= 2
        assert np.ptp(np.bincount(folds, ~y)) <= 3


@pytest.mark.parametrize("mode", ["full", "partial", "none"])
def test_empty_folds_are_counted_at_chance(data, mode):
    with pytest.warns(EmptySelectionWarning, match="at chance"):
        result = validate(*data, SelectFdr(alpha=1e-30), mode=mode)
    assert result.n_empty_folds == result.n_folds
    assert (result.auc, result.accuracy, result.sensitivity) == (0.5, 0.6, 0)
    assert "selected: none" in repr(result)


def test_some_empty_folds_lower_the_performance(data):
    with pytest.warns(EmptySelectionWarning):
        result = validate(*data, SelectFdr(alpha=1e-3), n_repeats=3)
    assert 0 < result.n_empty_folds < result.n_folds
    assert 0.5 < result.auc < validate(*data, SelectKBest(k=1), n_repeats=3).auc


@pytest.mark.filterwarnings("ignore:Skipping features")
@pytest.mark.parametrize(
    "wrap", [np.asarray, lambda X: pd.DataFrame(X).add_prefix("x")]
)
def test_pipeline_selector_with_missing_values(data, wrap):
    X, y = data
    X[:, 0] = X[::7, 3] = np.nan  # the imputer drops column 0, which shifts the rest
    selector = make_pipeline(
        SimpleImputer(), FunctionTransformer(np.arcsinh), SelectKBest(k=1)
    )
    assert validate(wrap(X), y, selector).selection_frequency["x3"] == 1


@pytest.mark.parametrize(
    "wrap",
    [
        np.ndarray.tolist,
        sparse.coo_array,
        pd.DataFrame,
        lambda X: pd.DataFrame(X, columns=["same"] * 20),
        lambda X: pd.DataFrame(X).add_prefix("p").astype("Float64"),
    ],
)
def test_containers(data, wrap):
    X, y = data
    results = [validate(x, y, estimator=LogisticRegression()) for x in (X, wrap(X))]
    assert_allclose(results[0].scores, results[1].scores, atol=1e-6)


def test_seed_fixes_a_random_estimator_on_any_number_of_jobs(data):
    forest = ExtraTreesClassifier(3)
    with parallel_config("multiprocessing"):  # processes that need not import again
        one, two = (validate(*data, estimator=forest, n_jobs=n) for n in (1, 2))
    assert_array_equal(one.scores, two.scores)


@pytest.mark.parametrize(
    ("cases", "controls", "specificity", "expected"),
    [
        ([9, 7, 7, 2], [8, 7, 7, 3, 1], 0.6, 1 / 4),
        ([9, 9.5, 10.5, 12], range(1, 11), 0.9, 3 / 4),
        ([55.5, 1], range(1, 101), 0.55, 1 / 2),
        ([3, 2], [1, 2], 1, 1 / 2),
    ],
)
def test_sensitivity_at_specificity(cases, controls, specificity, expected):
    score = np.r_[cases, controls]
    is_case = np.arange(len(score)) < len(cases)
    metrics = measure(is_case, is_case, score, specificity)
    assert metrics["sensitivity_at_specificity"] == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mode": "nested"}, "mode must be"),
        ({"n_splits": 21}, "only 20 sample.*n_splits=21"),
        ({"n_splits": 1}, "n_splits"),
        ({"n_repeats": 0}, "n_repeats"),
        ({"specificity": 90}, "specificity"),
        ({"groups": np.arange(50) % 4}, "only 4 subject"),
        ({"groups": [1, 2]}, "X and groups"),
        ({"groups": [None, *range(49)]}, "groups has 1 missing"),
        ({"y": [0, 1] * 20}, "X and y"),
        ({"y": ["a", "b"] * 25}, "pos_label"),
        ({"X": np.full((50, 3), np.nan)}, "X contains NaN"),
        ({"X": np.full((50, 3), np.inf)}, "X contains inf"),
        ({"selector": GaussianNB()}, "no get_support"),
        ({"selector": make_pipeline(PCA(3), SelectKBest(k=1))}, "PCA cannot be traced"),
        ({"estimator": LinearRegression()}, "estimator must"),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises(ValueError, match=message):
        validate(**{"X": data[0], "y": data[1]} | options)


def test_a_score_function_may_name_the_cases(data):
    X, y = data
    selector = SelectKBest(partial(auc_test, pos_label="case"), k=1)
    text = np.where(y, "case", "control")
    assert validate(X, text, selector).selection_frequency["x3"] == 1
    with pytest.raises(ValueError, match="both 'case' and 'control'"):
        validate(X, text, selector, pos_label="control")


def test_steps_after_the_selector_are_fitted_unless_the_panel_is_empty(data):
    X, y = data
    together = validate(X, y, make_pipeline(SelectKBest(k=4), PCA(1)))
    apart = validate(X, y, SelectKBest(k=4), make_pipeline(PCA(1), GaussianNB()))
    assert_array_equal(together.scores, apart.scores)
    with pytest.warns(EmptySelectionWarning, match="5 of 5"):
        validate(X, y, make_pipeline(SelectFdr(alpha=1e-30), StandardScaler()))
