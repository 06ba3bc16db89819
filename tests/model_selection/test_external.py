import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from skbiomarker.model_selection import external_validation
from skbiomarker.preprocessing import EigenNormalizer
from skbiomarker.roc import roc_analysis

Y = np.where(np.arange(80) % 2, "case", "control")
NAMES = [f"p{j}" for j in range(60)]
VALUES = np.random.default_rng(0).normal(size=(2, 80, 60))
VALUES[:, 1::2, :2] += 2
TRAIN, TEST = (pd.DataFrame(x, columns=NAMES) for x in (VALUES[0], VALUES[1] + 3))


def validate(**options):
    cohorts = {"X_train": TRAIN, "y_train": Y, "X_test": TEST, "y_test": Y}
    defaults = {"features": ["p0", "p1"], "pos_label": "case"}
    return external_validation(LogisticRegression(), **cohorts | defaults | options)


def test_intervals():
    y = np.arange(30) % 2
    x = np.where(np.arange(30) < 19, 1, -1) * (2 * y - 1) * np.arange(1, 31)
    result = external_validation(
        LogisticRegression(), [[-2], [-1], [1], [2]], [0, 0, 1, 1], x[:, None], y
    )
    assert_allclose(
        result.accuracy_ci, [0.43856, 0.80070], atol=1e-5
    )  # binom.test(19, 30)
    assert (result.sensitivity, result.specificity) == (9 / 15, 10 / 15)
    expected = roc_analysis(y, -x, n_resamples=0)
    assert_allclose(result.auc_ci, 1 - np.flip(expected.auc_ci))
    assert "sensitivity at 90% specificity" in repr(result)


def test_normalizer_removes_the_shift_without_seeing_outcomes():
    normalizer = EigenNormalizer("auto")
    result = validate(normalizer=normalizer)
    assert validate().accuracy < 0.6 < 0.8 < result.accuracy
    assert result.normalizer.batch_r2_[0] > 0.9
    assert not hasattr(normalizer, "components_")
    permuted = validate(
        normalizer=normalizer, y_test=np.random.default_rng(0).permutation(Y)
    )
    assert_array_equal(permuted.predictions, result.predictions)
    assert_array_equal(permuted.scores, result.scores)


def test_pipeline_normalizer_with_missing_values():
    normalizer = make_pipeline(SimpleImputer(), EigenNormalizer("auto"))
    assert (
        validate(X_train=TRAIN.mask(TRAIN < -2), normalizer=normalizer).accuracy > 0.8
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [
        {"features": [0, 1]},
        {"features": np.arange(60) < 2},
        {"features": pd.Series(np.arange(60) < 2, NAMES)[::-1]},
        {"features": TRAIN.columns[:2]},
        {"features": [1, 1] + [0] * 58},
        {"features": pd.Series(np.arange(60) < 2, dtype="boolean")},
        {"features": ["p0", "p1", "p0"]},
        {"features": {"p0": 0.1, "p1": 0.2}.keys()},
        {"features": SelectKBest(lambda X, y: -np.arange(60), k=2).fit(TRAIN, Y)},
        {"X_test": TEST.to_numpy()},
        {"X_train": VALUES[0], "X_test": VALUES[1] + 3, "features": ["x0", "x1"]},
    ],
)
def test_ways_to_name_the_features(options):
    assert_allclose(validate(**options).scores, validate().scores)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"X_test": TEST.iloc[:, 1:]}, "60 columns and X_test has 59"),
        ({"X_test": TEST.iloc[:, ::-1]}, "columns differ"),
        (
            {"y_test": np.where(Y == "case", Y, "healthy")},
            "y_test has the label 'healthy'",
        ),
        ({"y_test": ["case", np.nan] * 40}, "y_test has 40 missing"),
        ({"y_test": Y[1:]}, "X_test and y_test"),
        ({"features": ["p0", "q"]}, "features names 'q'"),
        ({"features": [60]}, "features"),
        ({"features": [True]}, "features is a mask"),
        ({"features": []}, "features is empty"),
        ({"normalizer": PCA(2)}, "normalizer turned"),
        ({"confidence_level": 1}, "confidence_level"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        validate(**options)


def test_integer_features_of_columns_named_by_integers():
    y = np.arange(20) % 2
    values = np.c_[np.arange(20) // 2, y + np.linspace(0, 0.1, 20), np.arange(20) // 4]

    def auc(columns, features):
        X = pd.DataFrame(values, columns=columns)
        return external_validation(GaussianNB(), X, y, X, y, features=features).auc

    assert auc([7157, 672, 1956], [672]) == auc([7157, 672, 1956], 1) == 1
    with pytest.raises(ValueError, match="names or positions"):
        auc([1, 2, 3], [2])
