import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.feature_selection import RFE, SelectFdr, SelectKBest, VarianceThreshold
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from skbiomarker.datasets import make_screening_data
from skbiomarker.exceptions import EmptySelectionWarning
from skbiomarker.feature_selection import (
    METHODS,
    AdaptiveSelector,
    PAUCSelector,
    TTestSelector,
    TwoStageSelector,
)
from skbiomarker.model_selection import power_curve, power_scorer
from skbiomarker.stats import t_test

STUDY = make_screening_data(
    40, 50, n_features=120, n_markers=10, prevalence=1, shift=1.5, random_state=0
)
X, y, SUPPORT = STUDY.data, STUDY.target, STUDY.support
STAGE = np.where(np.arange(90) < 30, 1, 2)
both_analyses = pytest.mark.parametrize("analysis", ["replication", "joint"])


def two_stage(first=None, second=None, **options):
    return TwoStageSelector(
        TTestSelector() if first is None else first,
        TTestSelector() if second is None else second,
        **{"n_candidates": 20, "random_state": 0} | options,
    )


def scipy_pvalues(rows, alternative="greater", X=X):
    cases, controls = X[rows & (y == 1)], X[rows & (y == 0)]
    return stats.ttest_ind(cases, controls, alternative=alternative).pvalue


@pytest.mark.filterwarnings("ignore::UserWarning")
@parametrize_with_checks([TwoStageSelector(), two_stage(analysis="joint")])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_replication_equals_the_two_steps_written_out():
    fitted = two_stage().fit(X, y)
    first = fitted.stage_ == 1
    assert (y[first].sum(), first.sum()) == (12, 27)
    candidates = np.sort(np.argsort(scipy_pvalues(first))[:20])
    assert_array_equal(fitted.candidates_, candidates)
    expected = np.full((2, 120), np.nan)
    expected[0, candidates] = scipy_pvalues(~first)[candidates]
    expected[1, candidates] = stats.false_discovery_control(expected[0, candidates])
    assert_allclose([fitted.pvalues_, fitted.qvalues_], expected)
    assert_array_equal(fitted.get_support(), expected[1] <= 0.1)
    assert fitted.n_measurements_ == 27 * 120 + 63 * 20


def test_joint_analysis_corrects_over_all_features():
    fitted = two_stage(analysis="joint").fit(X, y, stage=STAGE)
    stages = [STAGE == 1, STAGE == 2]
    weights = np.sqrt([1 / (1 / y[s].sum() + 1 / (1 - y[s]).sum()) for s in stages])
    pvalues = np.array([scipy_pvalues(rows) for rows in stages])
    joint = np.ones(120)
    for j in fitted.candidates_:
        joint[j] = stats.combine_pvalues(pvalues[:, j], "stouffer", weights).pvalue
    qvalues = stats.false_discovery_control(joint)
    assert_allclose(fitted.pvalues_[fitted.candidates_], joint[fitted.candidates_])
    assert_allclose(fitted.qvalues_[fitted.candidates_], qvalues[fitted.candidates_])
    assert np.isnan([fitted.pvalues_, fitted.qvalues_]).sum() == 2 * 100
    assert_array_equal(fitted.get_support(), qvalues <= 0.1)


def test_a_rise_and_a_fall_do_not_add_up():
    values = X.copy()
    values[:, 0] += 3 * y * np.where(STAGE == 1, 1.45, -1)
    values[:, 1] -= 2 * y
    either = TTestSelector(alternative="two-sided")
    fitted = two_stage(either, either, analysis="joint").fit(values, y, stage=STAGE)
    assert fitted.first_stage_.pvalues_[0] < 1e-6 > fitted.second_stage_.pvalues_[0]
    assert fitted.pvalues_[0] > 1e-6 > fitted.pvalues_[1]


class Recorder(SelectKBest):
    def fit(self, X, y):
        self.seen_ = set(np.floor(X).ravel())
        return super().fit(X, y)


@pytest.mark.parametrize("stage", [None, STAGE])
def test_the_stages_never_share_a_sample(stage):
    numbered = np.arange(90)[:, None] + stats.norm.cdf(X)
    fitted = two_stage(Recorder(), Recorder()).fit(numbered, y, stage=stage)
    assert fitted.first_stage_.seen_ == set(np.flatnonzero(fitted.stage_ == 1))
    assert fitted.second_stage_.seen_ == set(np.flatnonzero(fitted.stage_ == 2))


@both_analyses
def test_a_real_study_tests_what_it_measured(analysis):
    full = two_stage(analysis=analysis).fit(X, y, stage=STAGE)
    measured = X.copy()
    measured[np.ix_(STAGE == 2, np.isnan(full.pvalues_))] = np.nan
    fitted = two_stage(analysis=analysis, n_candidates=3).fit(measured, y, stage=STAGE)
    assert_array_equal(fitted.candidates_, full.candidates_)
    assert_allclose(fitted.qvalues_, full.qvalues_)
    assert fitted.n_measurements_ == np.count_nonzero(~np.isnan(measured))


@both_analyses
@pytest.mark.parametrize(
    "container", [pd.DataFrame, sparse.csr_array, sparse.csc_matrix, np.asfortranarray]
)
def test_containers_agree(container, analysis):
    selector = two_stage(analysis=analysis)
    assert_allclose(
        clone(selector).fit(container(X), y).qvalues_, selector.fit(X, y).qvalues_
    )


@both_analyses
def test_other_libraries_and_pipelines_serve_as_stages(analysis):
    values = np.column_stack([np.ones(90), X])
    ranker = make_pipeline(VarianceThreshold(), StandardScaler(), SelectKBest(t_test))
    confirmer = make_pipeline(StandardScaler(), SelectFdr(t_test, alpha=0.1))
    fitted = two_stage(ranker, confirmer, analysis=analysis).fit(values, y)
    own = two_stage(analysis=analysis).fit(values, y)
    assert_allclose(fitted.qvalues_, own.qvalues_)
    assert_array_equal(fitted.get_support(), own.get_support())


def test_a_ranker_needs_only_scores():
    class LastColumns(BaseEstimator):
        def fit(self, X, y):
            self.scores_ = np.arange(X.shape[1])
            return self

    assert_array_equal(two_stage(LastColumns()).fit(X, y).candidates_, range(100, 120))


def test_text_labels_are_named_once_anywhere():
    labels, expected = np.where(y, "case", "control"), two_stage().fit(X, y).qvalues_
    for selector in (
        two_stage(pos_label="case"),
        two_stage(second=TTestSelector(pos_label="case")),
        two_stage(SelectKBest(partial(t_test, pos_label="case"))),
    ):
        assert_allclose(selector.fit(X, labels).qvalues_, expected)
        assert selector.pos_label_ == "case"


@pytest.mark.parametrize("name", ["first_stage", "second_stage"])
@pytest.mark.filterwarnings("ignore::skbiomarker.exceptions.SampleSizeWarning")
def test_a_default_stage_follows_the_direction_of_the_other(name):
    options = {"n_candidates": 20, "random_state": 0}
    up = TwoStageSelector(**{name: TTestSelector()}, **options).fit(X, y)
    down = TwoStageSelector(**{name: TTestSelector(alternative="less")}, **options)
    assert_allclose(down.fit(-X, y).pvalues_, up.pvalues_)
    assert down.get_support()[SUPPORT].mean() > 0.5


def test_nested_parameters_can_be_searched_from_the_defaults():
    grid = {"n_candidates": [2, 20], "second_stage__alpha": [1e-9, 0.3]}
    selector = TwoStageSelector(TTestSelector(), random_state=0)
    search = GridSearchCV(selector, grid, scoring=power_scorer(SUPPORT), cv=3)
    search.fit(X, y)
    assert search.best_params_ == {"n_candidates": 20, "second_stage__alpha": 0.3}
    assert selector.second_stage is None


def test_summary_and_names_survive_pickling():
    frame = pd.DataFrame(X).add_prefix("g")
    fitted = pickle.loads(pickle.dumps(two_stage().fit(frame, y)))
    table = fitted.summary()
    assert table.candidate.tolist() == [True] * 20 + [False] * 100
    assert set(table.index[table.selected]) == set(fitted.get_feature_names_out())
    second = frame[fitted.stage_ == 2].groupby(y[fitted.stage_ == 2]).mean()
    assert_allclose(table.effect[:20], second.diff().loc[1, table.index[:20]])


def test_a_second_stage_needs_no_pvalues():
    second = RFE(LogisticRegression(), n_features_to_select=4, step=8)
    table = two_stage(second=second).fit(X, y).summary()
    assert table.selected.tolist() == [True] * 4 + [False] * 116
    assert table.qvalue.isna().all()


def test_an_empty_selection_is_announced():
    fitted = two_stage(second=TTestSelector(alpha=1e-30)).fit(X, y)
    with pytest.warns(EmptySelectionWarning):
        assert fitted.transform(X).shape == (90, 0)


def confounded_study():
    """A site that has more cases and reads higher in every feature."""
    rng = np.random.default_rng(0)
    study = make_screening_data(
        100, n_features=200, n_markers=10, prevalence=1, shift=1.5, random_state=rng
    )
    site = (rng.random(200) < 0.25 + 0.5 * study.target).astype(int)
    return study.data + 2 * site[:, None], study.target, study.support, site


@both_analyses
@pytest.mark.parametrize("name", ["covariates", "strata"])
def test_confounders_reach_both_stages(name, analysis):
    values, labels, support, site = confounded_study()
    selector = two_stage(analysis=analysis, n_candidates=50)
    assert selector.fit(values, labels).get_support()[~support].sum() > 30
    selected = selector.fit(values, labels, **{name: site}).get_support()
    assert selected[support].mean() > 0.8
    assert selected[~support].sum() <= 4
    for number, stage in enumerate((selector.first_stage_, selector.second_stage_), 1):
        rows = selector.stage_ == number
        alone = t_test(values[rows], labels[rows], **{name: site[rows]}).pvalue
        columns = selector.candidates_ if number == 2 else slice(None)
        assert_allclose(stage.pvalues_, alone[columns])


@pytest.mark.parametrize("requester", ["selector", "stage", "pipeline stage"])
@pytest.mark.parametrize("name", ["covariates", "strata"])
def test_metadata_is_routed(name, requester):
    values, labels, _, site = confounded_study()
    metadata = {name: site, "stage": 1 + np.arange(200) % 2}
    expected = two_stage().fit(values, labels, **metadata).qvalues_
    with config_context(enable_metadata_routing=True):
        asking = TTestSelector().set_fit_request(**{name: True})
        selector = {
            "selector": two_stage().set_fit_request(**{name: True}),
            "stage": two_stage(second=asking),
            "pipeline stage": two_stage(second=make_pipeline(StandardScaler(), asking)),
        }[requester].set_fit_request(stage=True)
        model = make_pipeline(selector, LogisticRegression())
        search = GridSearchCV(model, {}, cv=2, error_score="raise")
        search.fit(values, labels, **metadata)
    assert_allclose(search.best_estimator_[0].qvalues_, expected)


def test_matched_pairs_stay_together():
    pair, labels = np.arange(90) // 2, np.arange(90) % 2
    fitted = two_stage(first_stage_size=15).fit(X, labels, strata=pair)
    assert_array_equal(fitted.stage_[::2], fitted.stage_[1::2])
    assert np.count_nonzero(fitted.stage_ == 1) == 30


def test_the_seed_decides_the_split():
    splits = [two_stage(random_state=seed).fit(X, y).stage_ for seed in (0, 0, 1)]
    assert_array_equal(splits[0], splits[1])
    assert (splits[0] != splits[2]).any()


@pytest.mark.parametrize("method", METHODS)
def test_fdr_is_controlled_with_power(method):
    stage = METHODS[method]()
    designs = {"one stage": stage} | {
        analysis: TwoStageSelector(stage, stage, n_candidates=60, analysis=analysis)
        for analysis in ("replication", "joint")
    }
    study = {"n_features": 300, "n_markers": 15, "prevalence": 0.5, "shift": 2.5}
    table = power_curve(designs, [80], n_repeats=20, random_state=0, **study)
    assert (table.fdr <= 0.1 + 2.5 * table.fdr_se).all()
    assert (table.power > 0.7).all()


def test_weights_from_both_stages_do_not_multiply():
    """Null features with a high cluster get a large weight in each stage."""
    rng, small = np.random.default_rng(0), []
    selector = two_stage(AdaptiveSelector(), AdaptiveSelector(), analysis="joint")
    for _ in range(40):
        values = rng.normal(size=(80, 400))
        values[:, :8] += 4 * (rng.random((80, 8)) < 0.15)
        selector.set_params(n_candidates=200, first_stage_size=0.5)
        selector.fit(values, np.arange(80) % 2)
        small.append(np.count_nonzero(selector.pvalues_ <= 0.002))
    assert selector.second_stage_.summary().weight.max() > 5
    assert np.mean(small) <= 400 * 0.002 + 2.5 * stats.sem(small)


@pytest.mark.parametrize(
    ("options", "fit", "message"),
    [
        ({"first_stage_size": 0.02}, {}, "stage 1 with 1 of the 40 cases"),
        ({"first_stage_size": 39}, {}, "stage 2 with 1 of the 40 cases"),
        ({"first_stage_size": 1.5}, {}, "first_stage_size"),
        ({"n_candidates": 0}, {}, "n_candidates"),
        ({"analysis": "pooled"}, {}, "'replication', 'joint'"),
        ({}, {"stage": STAGE - 1}, "1 or 2"),
        ({}, {"stage": STAGE[1:]}, "90 and 89"),
        ({}, {"stage": y + 1}, "0 of the 40 cases"),
        ({}, {"strata": y}, "determines the label"),
        ({"second": SelectFdr()}, {"strata": STAGE}, "takes no strata"),
        ({"second": SelectKBest(), "analysis": "joint"}, {}, "by an error rate"),
        ({"first": "pauc"}, {}, "Expected a selector"),
        ({"first": StandardScaler()}, {}, "no scores_"),
        ({"first": PAUCSelector(pos_label=0), "pos_label": 1}, {}, "both 0 and 1"),
    ],
)
def test_impossible_requests_name_the_cause(options, fit, message):
    with pytest.raises(ValueError, match=message):
        two_stage(**options).fit(X, y, **fit)


def test_infinity_is_reported_by_its_own_column():
    values = X.copy()
    values[-1, 77] = np.inf
    with pytest.raises(ValueError, match="infinity in column 77"):
        two_stage(SelectKBest(t_test)).fit(values, y, stage=STAGE)
