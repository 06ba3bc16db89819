import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import rankdata
from sklearn.utils.estimator_checks import parametrize_with_checks

from skbiomarker.preprocessing import (
    BelowDetectionImputer,
    LogTransformer,
    MedianNormalizer,
)
from skbiomarker.preprocessing._median import nan_median

nan = np.nan


@parametrize_with_checks(
    [
        LogTransformer(),
        MedianNormalizer(),
        MedianNormalizer(scale="linear"),
        BelowDetectionImputer(),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [-1, 0, np.log2(3), nan]),
        ({"zeros": "missing"}, [nan, 0, np.log2(3), nan]),
        ({"offset": 1, "base": 4}, [0, 0.5, 1, nan]),
    ],
)
def test_log_values(options, expected):
    X = np.array([[0], [1], [3], [nan]])
    assert_allclose(LogTransformer(**options).fit_transform(X).ravel(), expected)
    assert X[0, 0] == 0


def test_log_keeps_the_ranks_of_data_with_zeros():
    X = np.random.default_rng(0).poisson([0, 0.3, 2, 50], (40, 4)) * 1e-9
    logs = LogTransformer().fit_transform(X)
    assert_array_equal(rankdata(logs, axis=0), rankdata(X, axis=0))


@pytest.mark.parametrize(
    ("transformer", "value", "message"),
    [
        (LogTransformer(), -1, "Negative values .* column 'b'"),
        (MedianNormalizer(), -np.inf, "infinity in column 'b'"),
        (BelowDetectionImputer(), np.inf, "infinity in column 'b'"),
        (LogTransformer(base=1), 1, "base"),
        (MedianNormalizer(scale="raw"), 1, "scale"),
    ],
)
def test_bad_input_is_named(transformer, value, message):
    with pytest.raises(ValueError, match=message):
        transformer.fit(pd.DataFrame({"a": [1, 2], "b": [1, value]}))


def test_complete_samples_are_shifted_by_their_plain_medians():
    X = np.random.default_rng(0).normal(size=(9, 30))
    medians = np.median(X, axis=1, keepdims=True)
    expected = X - medians + np.median(medians)
    assert_allclose(MedianNormalizer().fit_transform(X), expected)
    assert_allclose(MedianNormalizer(scale="linear").fit_transform(2**X), 2**expected)


def test_raw_intensities_are_scaled_by_default():
    X = np.array([[100.0, 200, 900], [400, 800, 3600]])
    normalizer = MedianNormalizer().fit(X)
    assert_allclose(normalizer.transform(X), [[200, 400, 1800]] * 2)
    assert_allclose(normalizer.transform(X / 100), [[200, 400, 1800]] * 2)


def test_a_group_that_lacks_its_weak_features_is_not_shifted():
    rng = np.random.default_rng(0)
    X = (
        rng.normal(20, 2, 500)
        + rng.normal(0, 0.3, (40, 500))
        + rng.normal(size=(40, 1))
    )
    X[:20, X.mean(axis=0) < 19] = nan

    def gap(values):
        complete = values[:, ~np.isnan(X).any(axis=0)]
        return abs(complete[:20].mean() - complete[20:].mean())

    normalized = MedianNormalizer().fit_transform(X)
    assert gap(X - np.nanmedian(X, axis=1, keepdims=True)) > 0.5
    assert gap(normalized) < 0.05
    assert_array_equal(np.isnan(normalized), np.isnan(X))


def test_zeros_and_empty_samples_pass_through_normalisation():
    X = np.array([[0, 0, 0, 4, 8], [0, 0, 0, 16, 32], [0] * 5, [nan] * 5])
    expected = [[0, 0, 0, 8, 16], [0, 0, 0, 8, 16], [0] * 5, [nan] * 5]
    assert_allclose(MedianNormalizer(scale="linear").fit_transform(X), expected)


@pytest.mark.parametrize(
    ("limit", "column", "floor"),
    [
        (0, [0, 4, 400], 2),
        (5, [3, 40, 400], 20),
        (-np.inf, [-np.inf, 20, 24], 19),
        (-np.inf, [-np.inf, -3, 1], -4),
        (0, [0, 1e20, 1e20], np.nextafter(1e20, 0)),
    ],
)
def test_below_detection_ranks_lowest_and_missing_stays_missing(limit, column, floor):
    X = np.array([*column, nan])[:, None]
    filled = BelowDetectionImputer(limit=limit).fit_transform(X).ravel()
    assert_array_equal(filled, [floor, *column[1:], nan])


def test_a_new_value_never_ranks_under_an_undetected_one():
    imputer = BelowDetectionImputer().fit([[4.0, 0], [400, 0]])
    assert_array_equal(imputer.transform([[0, 0], [0.5, 9]]), [[2, 2], [2, 9]])


@pytest.mark.parametrize("width", [1, 4, 2001, 2002])
def test_medians_of_short_and_long_rows_are_numpys(width):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, width)).round(1)
    X[:, 1:][rng.random((40, width - 1)) < np.linspace(0, 1, 40)[:, None]] = np.nan
    np.testing.assert_allclose(nan_median(X, axis=1), np.nanmedian(X, axis=1))
    assert np.isnan(nan_median(np.full(width, np.nan)))
    at_once = MedianNormalizer().fit_transform(X)
    np.testing.assert_array_equal(at_once, MedianNormalizer().fit(X).transform(X))


def test_proportions_are_scaled_so_that_their_zeros_stay_tied():
    counts = np.random.default_rng(0).lognormal(2, 2, (20, 300)).astype(int)
    shares = counts / counts.sum(axis=1, keepdims=True)
    np.testing.assert_array_equal(
        MedianNormalizer().fit_transform(shares) == 0, counts == 0
    )
    assert MedianNormalizer().fit(np.log1p(counts)).scale_ == "log"
