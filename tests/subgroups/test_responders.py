import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from skbiomarker import PAUCSelector, TTestSelector, TwoStageSelector
from skbiomarker.datasets import make_screening_data
from skbiomarker.stats import sensitivity_test
from skbiomarker.subgroups import SVDBiclustering, find_responders


@pytest.fixture(scope="module")
def study():
    return make_screening_data(
        100, n_features=200, n_markers=20, n_subtypes=2, as_frame=True, random_state=0
    )


@pytest.mark.parametrize("specificity", ["0.5", "0.9", "0.95", "1"])
@pytest.mark.parametrize(("alternative", "sign"), [("greater", 1), ("less", -1)])
def test_positive_equals_a_plain_loop(specificity, alternative, sign):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 12)).round(1), np.arange(40) % 2
    X[:, 6:][rng.random((40, 6)) < 0.2] = np.nan
    options = {"specificity": float(specificity), "alternative": alternative}
    found = find_responders(X, y, range(12), **options)
    for j, x in enumerate(sign * X.T):
        controls = sorted((v for v in x[y == 0] if not np.isnan(v)), reverse=True)
        cutoff = controls[math.floor((1 - Fraction(specificity)) * len(controls))]
        assert found.hits["cutoff"].iloc[j] == sign * cutoff
        assert found.positive[:, j].tolist() == [v > cutoff for v in x]
    assert_array_equal(found.missing, np.isnan(X))


def test_a_value_at_the_cutoff_is_negative():
    # pROC: coords(roc(controls = 1:10, cases = c(9, 9.5, 10.5, 12)), 0.9, "spec")
    X = np.array([[9, 9.5, 10.5, 12, *range(1, 11)]]).T
    hit = find_responders(X, [1] * 4 + [0] * 10, [0], specificity=0.9).hits.iloc[0]
    assert (hit["cutoff"], hit["sensitivity"], hit["positive_controls"]) == (9, 0.75, 1)


def test_every_form_of_support_and_of_x(study):
    X, y = study.data, study.target
    selector = TTestSelector(min_features=10).fit(X, y)
    mask = selector.get_support()
    expected = find_responders(X, y, mask)
    assert expected.hits.index.tolist() == X.columns[mask].tolist()
    assert_allclose(expected.hits["sensitivity"], sensitivity_test(X, y)[0][mask])
    for data, support in [
        (X, selector),
        (X, mask.astype(int)),
        (X, np.flatnonzero(mask)),
        (X, X.columns[mask]),
        (X, selector.summary()["selected"]),
        (X.to_numpy(), selector.summary()["selected"]),
        (sparse.csr_array(X), mask),
    ]:
        found = find_responders(data, y, support)
        assert_array_equal(found.positive, expected.positive)
        pd.testing.assert_frame_equal(found.panel, expected.panel)


@pytest.mark.parametrize(
    ("support", "options", "message"),
    [
        ([True, False], {}, "mask of 2 features, but X has 3"),
        ([3], {}, "positions from 0 to 2"),
        ([0.5], {}, "a mask, positions or names"),
        (["c"], {}, "'c', which is not in X"),
        (["a"], {}, "Several columns of X are named 'a'"),
        ([0], {"specificity": 95}, "specificity"),
        ([0], {"alternative": "up"}, "alternative"),
        ([0], {"n_permutations": 0}, "n_permutations"),
    ],
)
def test_bad_input_names_the_cause(support, options, message):
    X = pd.DataFrame(np.eye(4, 3), columns=["a", "a", "b"])
    with pytest.raises(ValueError, match=message):
        find_responders(X, [0, 1, 0, 1], support, **options)


@pytest.mark.parametrize("is_nested", [False, True])
def test_a_selector_brings_its_side_and_its_label(is_nested, study):
    X, y = -study.data, study.target.map({1: "ill", 0: "well"})
    selector = PAUCSelector(alternative="less", pos_label="ill")
    if is_nested:
        selector = TwoStageSelector(None, selector, n_candidates=40, random_state=0)
    hits = find_responders(X, y, selector.fit(X, y)).hits
    assert set(hits["direction"]) == {"lower"}
    assert hits["sensitivity"].min() > 0.1


def test_no_hits_and_a_hit_with_no_controls():
    X, y = np.array([[np.nan, 1, np.nan, 2]]).T, [0, 1, 0, 1]
    assert find_responders(X, y, [False]).positive.shape == (4, 0)
    found = find_responders(X, y, [True])
    assert not found.positive.any()
    assert found.hits["sensitivity"].isna().all()
    assert found.panel.empty


def test_the_panel_takes_the_hit_that_adds_most():
    X = np.zeros((20, 3))
    X[:6, 0] = X[:5, 1] = X[6:9, 2] = 1
    X[:, 2] *= -1
    panel = find_responders(
        X, np.arange(20) < 10, [0, 1, 2], alternative="two-sided"
    ).panel
    assert panel["coverage"].to_dict() == {"x0": 0.6, "x2": 0.9}
    assert panel["specificity"].tolist() == [1, 1]


@pytest.mark.parametrize("strata", [None, np.arange(60) // 2])
def test_shuffled_coverage_matches_that_of_hits_picked_from_noise(strata):
    y, gaps, naive = np.arange(60) % 2, [], []
    for seed in range(20):
        X = np.random.default_rng([seed, 1]).normal(size=(60, 500))
        everything = find_responders(X, y, range(500), strata=strata, n_permutations=1)
        best = np.argsort(-everything.hits["positive_cases"].to_numpy(), stable=True)[
            :10
        ]
        row = find_responders(X, y, best, strata=strata, n_permutations=5).panel.iloc[2]
        gaps.append(row["coverage"] - row["shuffled_coverage"])
        naive.append(row["coverage"])
    assert np.mean(naive) > 0.6
    assert abs(np.mean(gaps)) < 3 * np.std(gaps) / np.sqrt(20)


def test_real_markers_cover_more_than_shuffled_labels():
    study = make_screening_data(200, n_features=300, random_state=0)
    panel = find_responders(study.data, study.target, study.support).panel
    assert (panel["coverage"] > panel["shuffled_max"]).all()


def test_subtypes_are_found_when_they_exist_and_rarely_otherwise():
    agreement, false_alarms = [], 0
    for seed in range(20):
        for n_subtypes in (4, None):
            study = make_screening_data(
                64, n_features=60, n_subtypes=n_subtypes, random_state=seed
            )
            found = find_responders(
                study.data, study.target, study.support, n_permutations=1
            )
            if n_subtypes:
                truth = np.unique(study.responders, axis=1, return_inverse=True)[1]
                agreement.append(
                    adjusted_rand_score(truth.ravel(), found.hits["subtype"])
                )
            else:
                false_alarms += (found.hits["subtype"] >= 0).any()
    assert np.mean(agreement) > 0.9
    assert false_alarms <= 1


def test_one_odd_case_is_no_subtype():
    y = np.arange(40) % 2
    X = np.tile(y[:, None], 10).astype(float)
    X[1] = 0
    assert (find_responders(X, y, range(10)).hits["subtype"] == -1).all()


def test_a_site_is_no_subtype_under_strata():
    y, site = np.arange(200) % 2, np.arange(200) < 8
    X = np.random.default_rng(0).normal(size=(200, 10)) + 5 * site[:, None]
    assert (find_responders(X, y, range(10)).hits["subtype"] == 0).all()
    assert (find_responders(X, y, range(10), strata=site).hits["subtype"] == -1).all()


def test_biclustering_takes_the_matrix(study):
    selector = PAUCSelector().fit(study.data, study.target)
    found = find_responders(study.data, study.target, selector)
    rows = SVDBiclustering().fit(found.positive).rows_[0]
    assert study.responders[rows].mean(axis=0).max() > 0.9


def test_integers_may_be_the_names_of_the_columns():
    X, y = pd.DataFrame(np.eye(4, 3), columns=[7157, 672, 1956]), [0, 1, 0, 1]
    for support in ([672], [1], pd.Series([False, False, True], [1956, 7157, 672])):
        assert find_responders(X, y, support).hits.index.tolist() == ["672"]
    with pytest.raises(ValueError, match="names or positions"):
        find_responders(X.set_axis([1, 2, 3], axis=1), y, [1])
