"""The selection rule, the summary, and the warnings of a selector."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import NotFittedError

from skbiomarker import (
    AUCSelector,
    PAUCSelector,
    SensitivitySelector,
    TTestSelector,
    stats,
)
from skbiomarker.exceptions import EmptySelectionWarning, SampleSizeWarning
from skbiomarker.feature_selection import METHODS

Y = np.arange(60) < 30


@pytest.fixture
def X():
    """Three markers of falling strength, two nulls, a constant and an empty column."""
    noise = np.tile(np.linspace(-1, 1, 30), 2)
    columns = {f"m{k}": noise + shift * Y for k, shift in enumerate([3, 2, 1])}
    others = {"weak": noise + 0.05 * Y, "down": noise - Y, "flat": 1.0, "none": np.nan}
    return pd.DataFrame(others | columns)


def kept(X, **options):
    return set(TTestSelector(**options).fit(X, Y).get_feature_names_out())


def test_rule(X):
    assert kept(X) == {"m0", "m1", "m2"}
    assert kept(X, alternative="less") == {"down"}
    assert kept(X, alternative="two-sided") == {"m0", "m1", "m2", "down"}
    assert kept(X, pos_label=False) == {"down"}
    assert kept(X, max_features=2) == {"m0", "m1"}
    assert kept(X, max_features=0) == set()
    assert kept(X, min_features=4) == {"m0", "m1", "m2", "weak"}
    assert kept(X, min_features=1, max_features=1, alpha=1e-99) == {"m0"}


@pytest.mark.parametrize("count", [5, 6, 7, 100])
def test_untested_features_never_fill_the_minimum(X, count):
    assert kept(X, min_features=count) == set(X) - {"flat", "none"}


@pytest.mark.parametrize("correction", ["bh", "by", "storey", "holm", None])
def test_qvalues_follow_the_correction(X, correction):
    selector = TTestSelector(correction=correction).fit(X, Y)
    assert_array_equal(
        selector.qvalues_, stats.adjust_pvalues(selector.pvalues_, correction)
    )


@pytest.mark.parametrize(
    ("name", "test", "options"),
    [
        ("t", stats.t_test, {}),
        ("welch", stats.welch_test, {}),
        ("moderated-t", stats.moderated_t_test, {}),
        ("ks", stats.ks_test, {}),
        ("mann-whitney", stats.mann_whitney_test, {}),
        ("auc", stats.auc_test, {}),
        ("pauc", stats.pauc_test, {"max_fpr": 0.2}),
        ("sensitivity", stats.sensitivity_test, {"specificity": 0.8}),
    ],
)
def test_selector_reports_its_score_function(X, name, test, options):
    selector = METHODS[name](alternative="less", **options).fit(X, Y)
    expected = test(X, Y, alternative="less", **options)
    assert_array_equal([selector.scores_, selector.pvalues_], expected)


def test_summary(X):
    X.loc[0, "m1"] = np.nan
    table = TTestSelector(min_features=4).fit(X, Y).summary()
    assert list(table.index) == ["m0", "m1", "m2", "weak", "down", "flat", "none"]
    assert list(table.selected) == [True] * 4 + [False] * 3
    assert list(table.significant) == [True] * 3 + [False] * 4
    assert list(table.n_cases) == [30, 29, 30, 30, 30, 30, 0]
    assert_allclose(table.effect, (X[Y].mean() - X[~Y].mean())[table.index])
    assert {"statistic", "pvalue", "qvalue", "n_controls"} < set(table)


def test_pvalues_on_the_boundary_are_selected():
    X = np.tile([[4.0], [5], [6], [1], [2], [3]], 19)
    assert AUCSelector(alpha=0.05).fit(X, [1, 1, 1, 0, 0, 0]).get_support().all()


def test_equal_pvalues_are_ranked_by_the_statistic():
    y, noise = np.arange(2000) < 1000, np.tile([-1.0, 1], 1000)
    X = np.column_stack([noise + 4 * y, noise + 5 * y])
    selector = TTestSelector(max_features=1).fit(X, y)
    assert_allclose(selector.scores_, [89.39799, 111.74748])
    assert list(selector.get_support()) == [False, True]
    assert list(selector.summary().index) == ["x1", "x0"]


def test_empty_selection():
    X = np.array([[1, 2, 3, 1, 2, 3], [3, 1, 2, 2, 3, 1]]).T
    selector = TTestSelector().fit(X, [1, 1, 1, 0, 0, 0])
    with pytest.warns(EmptySelectionWarning, match="min_features") as caught:
        selected = selector.transform(X)
    assert len(caught) == 1
    assert selected.shape == (6, 0)
    assert len(selector.get_feature_names_out()) == 0
    assert_array_equal(selector.inverse_transform(selected), np.zeros((6, 2)))


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_inverse_transform_keeps_missing_values(X, container):
    X.loc[0, "m1"] = np.nan
    selector = TTestSelector().fit(container(X.to_numpy()), Y)
    restored = selector.inverse_transform(selector.transform(container(X.to_numpy())))
    restored = restored.toarray() if sparse.issparse(restored) else restored
    assert_array_equal(restored, np.where(selector.get_support(), X, 0))


@pytest.mark.parametrize(
    "names",
    [
        ["NA", "1-Mar", "1-Mar"],
        ["TP53", pd.Timestamp("2020-03-01"), "EGFR"],
        [7157, 1956, 672],
    ],
)
@pytest.mark.filterwarnings("ignore::skbiomarker.exceptions.DataWarning")
def test_odd_names_keep_their_features_by_position(X, names):
    frame = X[["m0", "weak", "m1"]].set_axis(names, axis=1)
    selector = TTestSelector().fit(frame, Y)
    assert list(selector.summary().index) == [names[0], names[2], names[1]]
    assert_array_equal(selector.transform(frame), frame.iloc[:, [0, 2]])
    assert len(selector.get_feature_names_out()) == 2


def test_refit_forgets_the_names(X):
    selector = TTestSelector().fit(X, Y).fit(X.to_numpy(), Y)
    assert not hasattr(selector, "feature_names_in_")
    assert selector.summary().index[0] == "x4"


def test_summary_before_fit():
    with pytest.raises(NotFittedError):
        TTestSelector().summary()


@pytest.mark.parametrize(
    "options",
    [
        {"alpha": 0},
        {"alpha": 5},
        {"alpha": "0.1"},
        {"correction": "fdr"},
        {"alternative": "up"},
        {"min_features": -1},
        {"max_features": 2.5},
        {"min_features": 3, "max_features": 2},
        {"n_jobs": 0},
        {"max_fpr": 0},
        {"max_fpr": 5},
        {"max_fpr": np.nan},
        {"specificity": 95},
        {"pos_label": "case"},
    ],
    ids=str,
)
def test_parameter_out_of_range(X, options):
    selector = SensitivitySelector if "specificity" in options else PAUCSelector
    with pytest.raises(ValueError, match=next(iter(options))):
        selector(**options).fit(X, Y)


def test_warns_once_when_nothing_can_be_significant():
    X = np.random.default_rng(0).normal(size=(8, 1000))
    with pytest.warns(SampleSizeWarning, match=r"4 cases and 4 .* 0\.0143") as caught:
        AUCSelector().fit(X, np.arange(8) % 2)
    assert len(caught) == 1
    assert caught[0].filename == __file__


def test_the_smallest_pvalue_counts_relabellings_within_strata():
    X, y = np.random.default_rng(0).normal(size=(20, 1000)), np.arange(20) % 2
    with warnings.catch_warnings(action="error"):
        AUCSelector().fit(X, y)
    with pytest.warns(SampleSizeWarning, match=r"0\.000977"):
        AUCSelector().fit(X, y, strata=np.arange(20) // 2)


@pytest.mark.parametrize("selector", [PAUCSelector, SensitivitySelector])
def test_warns_once_when_controls_are_too_few(X, selector):
    with pytest.warns(SampleSizeWarning, match="19 controls .* needs 20") as caught:
        selector().fit(X[:49], Y[:49])
    assert len(caught) == 1
    with warnings.catch_warnings(action="error"):
        selector().fit(X[:50], Y[:50])
