import pickle
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_selection import RFE, SelectFromModel, SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from skbiomarker import PAUCSelector, TTestSelector, TwoStageSelector, screen
from skbiomarker.exceptions import SampleSizeWarning
from skbiomarker.feature_selection import METHODS
from skbiomarker.report import run_demo
from skbiomarker.stats import sensitivity_test
from tests.report.conftest import make_study

MARKERS = {f"x{j}" for j in range(8)}


def in_input_order(result):
    table = result.to_frame().set_index("feature")
    return table.loc[[f"x{j}" for j in range(len(table))]]


@pytest.mark.parametrize(("alternative", "sign"), [("greater", 1), ("less", -1)])
def test_the_table_agrees_with_the_selectors_and_the_definitions(alternative, sign):
    X, y = make_study(n_features=30)
    X = sign * X.round(1)
    X[::7, ::3] = np.nan
    result = screen(X, y, method=["t", "pauc"], alternative=alternative, alpha=0.01)
    assert list(result.to_frame()) == [
        *("feature", "statistic", "pvalue", "qvalue", "selected", "direction", "auc"),
        *("sensitivity", "cutoff", "n_cases", "n_controls", "effect", "qvalue_pauc"),
    ]
    assert result.to_frame()["pvalue"].is_monotonic_increasing
    table = in_input_order(result)
    options = {"alternative": alternative}
    assert_allclose(table["qvalue"], TTestSelector(**options).fit(X, y).qvalues_)
    assert_allclose(table["qvalue_pauc"], PAUCSelector(**options).fit(X, y).qvalues_)
    assert_allclose(table["sensitivity"], sensitivity_test(X, y, **options).statistic)
    for x, row in zip(sign * X.T, table.itertuples(), strict=True):
        seen = ~np.isnan(x)
        assert row.auc == pytest.approx(roc_auc_score(y[seen], x[seen]))
        assert sign * row.cutoff == np.sort(x[seen & (y == 0)])[-2]
    assert set(result.hits) == MARKERS
    assert set(table["direction"][:8]) == {"higher" if sign > 0 else "lower"}


def test_two_sided_direction_is_the_side_that_was_significant():
    X, y = make_study(200, 10, 0)
    X[y == 1, 0] = 0.1 * X[y == 1, 0] - 0.8
    X[1:50:2, 0] += 8  # most cases are a little lower, and a quarter far higher
    X[y == 1, 1] -= 3
    table = in_input_order(screen(X, y, method="pauc", alternative="two-sided"))
    assert roc_auc_score(y, X[:, 0]) < 0.5
    assert table["direction"][:2].tolist() == ["higher", "lower"]
    assert table["selected"][:2].all()
    assert table["sensitivity"]["x1"] > 0.8


def test_under_strata_the_descriptions_are_net_of_the_site():
    X, y = make_study(200, 2, 0)
    site = np.arange(200) // 2 % 5 < 1 + 3 * y
    X += 10 * site[:, None]
    X[y == 1, 1] -= 2  # lower within each site, but higher when the sites are pooled
    options = {"method": "t", "alternative": "two-sided"}
    assert (screen(X, y, **options).to_frame()["direction"] == "higher").all()
    result = screen(X, y, strata=pd.Series(site, name="site"), **options)
    table = in_input_order(result)
    assert abs(table["auc"]["x0"] - 0.5) < 0.1
    assert table["direction"]["x1"] == "lower"
    assert table["effect"]["x1"] == pytest.approx(-2, abs=0.5)
    assert "adjusted for site" in " ".join(result.to_text().split())


def test_all_puts_the_default_first():
    X, y = make_study()
    result = screen(X, y, method="all")
    assert next(iter(result.selectors)) == "adaptive"
    assert set(result.selectors) == set(METHODS)
    assert set(result.hits) >= MARKERS
    first, second = (result.selectors[name].get_support() for name in ("t", "ks"))
    assert result.overlap().loc["t", "ks"] == (first & second).sum()


@pytest.mark.parametrize(
    "selector",
    [
        SelectKBest(k=8),
        SelectFromModel(LogisticRegression(), max_features=8),
        TwoStageSelector(n_candidates=8, first_stage_size=0.5, random_state=0),
    ],
)
@pytest.mark.filterwarnings("ignore::skbiomarker.exceptions.SampleSizeWarning")
def test_any_selector_can_decide(selector):
    X, y = make_study()
    result = screen(X, np.where(y, "a", "b"), method=[selector, "t"], pos_label="a")
    assert set(result.hits) == set(result.to_frame()["feature"][:8]) == MARKERS
    assert not hasattr(selector, "n_features_in_")


def test_an_instance_keeps_its_parameters_unless_screen_sets_them():
    X, y = make_study()
    own = TTestSelector(alpha=0.01, alternative="less", pos_label="well")
    labels = np.where(y, "ill", "well")
    result = screen(X, labels, method=[own, own])
    assert result.groups == ("well", "ill")
    assert list(result.selectors) == ["t", "t-2"]
    assert set(result.hits) == MARKERS
    told = screen(X, labels, method=own, alpha=0.1, alternative="greater")
    assert told.selectors["t"].alpha == 0.1
    assert told.selectors["t"].alternative == "greater"


def test_sparse_input_gives_the_same_result():
    X, y = make_study()
    X[X < 0.5] = 0
    dense, thin = (screen(x, y, method="t") for x in (X, sparse.csr_array(X)))
    pd.testing.assert_frame_equal(dense.to_frame(), thin.to_frame())
    assert dense.to_text() == thin.to_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "wilcoxon"}, "`method` must be one of"),
        ({"method": []}, "method is empty"),
        ({"method": PAUCSelector}, "such as PAUCSelector()"),
        ({"method": SelectKBest(), "alternative": "less"}, "no parameter alternative"),
        ({"method": SelectKBest(), "strata": [0, 0, 1, 1] * 15}, "cannot take strata"),
        ({"alpha": 2}, "alpha must be"),
        ({"pos_label": "ill"}, "is not in y"),
        ({"annotations": {"site": [1, 2]}}, "inconsistent numbers of samples"),
        ({"annotations": pd.Series(range(60))[::-1]}, "in another order"),
    ],
)
def test_bad_input_names_the_cause(options, message):
    X, y = make_study()
    with pytest.raises(ValueError, match=message):
        screen(pd.DataFrame(X), y, **{"method": "t"} | options)


def test_a_warning_is_raised_once_and_kept_for_the_report():
    X, y = make_study(20)
    with pytest.warns(SampleSizeWarning, match="too few") as raised:
        result = screen(X, y, method=["pauc", "sensitivity"])
    assert sum("too few" in str(warning.message) for warning in raised) == 1
    assert any("too few" in check.text for check in result.checks)


def test_the_result_survives_pickling(odd_result):
    copy = pickle.loads(pickle.dumps(odd_result))
    assert str(copy) == odd_result.to_text()
    assert_array_equal(copy.responders.positive, odd_result.responders.positive)


def test_the_demo_counts_true_and_false_hits():
    result = run_demo()
    found = {
        n: s.get_support()[result.truth].sum() for n, s in result.selectors.items()
    }
    assert found["adaptive"] > found["pauc"] > found["t"]
    for count in found.values():
        assert f"found {count:>2} of 50 true markers" in result.to_text()
    assert f"<b>{found['adaptive']}</b> of 50 true markers" in result.to_html()


def test_only_the_html_needs_matplotlib_and_jinja():
    code = (
        "import sys; from skbiomarker import screen;"
        "assert not {'matplotlib', 'jinja2'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_two_stages_without_pvalues_keep_each_row_with_its_feature():
    X, y = np.random.default_rng(0).normal(size=(80, 30)), np.arange(80) % 2
    confirm = RFE(LogisticRegression(), n_features_to_select=3)
    selector = TwoStageSelector(
        TTestSelector(), confirm, n_candidates=9, random_state=0
    )
    table = in_input_order(screen(X, y, method=selector))
    assert_array_equal(table["selected"], selector.fit(X, y).get_support())
    assert_array_equal(np.flatnonzero(table["candidate"]), selector.candidates_)


def test_a_stage_or_a_score_function_may_name_the_cases():
    y = np.tile(["case", "control"], 40)
    X = np.random.default_rng(0).normal(size=(80, 30))
    X[y == "case", 4] += 5
    for method in (
        SelectKBest(partial(sensitivity_test, pos_label="case"), k=1),
        TwoStageSelector(TTestSelector(pos_label="case"), n_candidates=1),
    ):
        assert screen(X, y, method=method).hits == ["x4"]
