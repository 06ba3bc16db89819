import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, learning_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skbiomarker.datasets import make_screening_data
from skbiomarker.feature_selection import TTestSelector
from skbiomarker.model_selection import cross_val_power, fdp_scorer, power_scorer

STUDY = make_screening_data(
    30, n_features=80, n_markers=8, prevalence=1, random_state=0
)
X, y, SUPPORT = STUDY.data, STUDY.target, STUDY.support


def test_folds_equal_a_loop_written_out():
    selector, classifier = TTestSelector(alpha=0.3), LogisticRegression()
    masks, aucs = [], []
    for train, test in StratifiedKFold(4).split(X, y):
        model = make_pipeline(selector, classifier).fit(X[train], y[train])
        masks.append(selector.get_support())
        aucs.append(roc_auc_score(y[test], model.decision_function(X[test])))
    masks = np.array(masks)
    # Nogueira's measure is the mean pairwise overlap, rescaled between chance and 1.
    overlap = (masks.astype(int) @ masks.T)[np.triu_indices(4, 1)].mean()
    size = masks.sum(axis=1).mean()

    table = cross_val_power(selector, X, y, SUPPORT, cv=4, classifier=classifier)
    assert_allclose(table.power, masks[:, SUPPORT].mean(axis=1))
    assert_allclose(table.fdp, masks[:, ~SUPPORT].sum(axis=1) / masks.sum(axis=1))
    assert_allclose(table.auc, aucs)
    assert_allclose(table.stability, (overlap - size**2 / 80) / (size - size**2 / 80))


def test_a_fold_without_a_selection_counts_as_chance():
    selector = make_pipeline(TTestSelector(alpha=1e-12), StandardScaler())
    table = cross_val_power(selector, X, y, SUPPORT, classifier=LogisticRegression())
    assert table[["power", "fdp", "auc"]].to_numpy().tolist() == [[0, 0, 0.5]] * 5


def test_text_labels_frames_and_column_names_change_nothing():
    options = {"classifier": LogisticRegression(), "cv": 3}
    selector, labels = TTestSelector(min_features=2), np.where(y, "case", "control")
    frame, columns = pd.DataFrame(X).add_prefix("g"), np.flatnonzero(SUPPORT)
    names = frame.columns[columns]
    pd.testing.assert_frame_equal(
        cross_val_power(selector, frame, labels, names, pos_label="case", **options),
        cross_val_power(selector, X, y, columns, **options),
    )


def test_confounders_are_split_with_the_samples():
    site = (y + (np.arange(60) % 4 == 0)) % 2
    arguments = TTestSelector(), X + 5 * site[:, None], y, SUPPORT
    assert cross_val_power(*arguments).fdp.mean() > 0.8
    assert cross_val_power(*arguments, params={"strata": site}).fdp.mean() < 0.3


def test_scorers_steer_a_search_and_a_learning_curve():
    scoring = {"power": power_scorer(SUPPORT), "fdp": fdp_scorer(SUPPORT)}
    model = make_pipeline(StandardScaler(), SelectKBest(), LogisticRegression())
    search = GridSearchCV(model, {"selectkbest__k": [80, 2]}, scoring=scoring, cv=3)
    results = search.set_params(refit="fdp").fit(X, y).cv_results_
    assert search.best_params_ == {"selectkbest__k": 2}
    assert results["mean_test_power"][0] == 1
    assert results["mean_test_fdp"][0] == pytest.approx(-0.9)

    _, _, power = learning_curve(
        TTestSelector(), X, y, train_sizes=[12, 48], scoring=scoring["power"]
    )
    assert power[0].mean() < power[1].mean()


def test_columns_are_traced_through_steps_that_drop_or_reorder_them():
    reverse = make_column_transformer((StandardScaler(), list(range(79, -1, -1))))
    direct = SelectKBest(k=5).fit(X, y).get_support()
    chain = make_pipeline(reverse, SelectKBest(k=30), SelectKBest(k=5)).fit(X, y)
    assert power_scorer(direct)(chain, X, y) == 1
    with pytest.raises(ValueError, match="PCA cannot be traced"):
        power_scorer(direct)(make_pipeline(PCA(9), SelectKBest(k=5)).fit(X, y), X, y)


@pytest.mark.parametrize(
    ("support", "message"),
    [
        (SUPPORT[1:], "mask of 79 features"),
        (SUPPORT[1:].astype(int), "mask of 79 features"),
        ([3, 3], "repeats a feature"),
        ([80], "from 0 to 79"),
        ([0.5], "a mask, positions or names"),
        (["g1"], "'g1', which is not in X"),
    ],
)
def test_support_must_fit_the_features(support, message):
    with pytest.raises(ValueError, match=message):
        cross_val_power(TTestSelector(), X, y, support)


def test_a_mask_is_matched_to_the_features_by_name():
    frame = pd.DataFrame(X).add_prefix("g")
    fitted = TTestSelector().fit(frame, y)
    assert power_scorer(fitted.summary()["selected"])(fitted, frame, y) == 1


def test_markers_may_be_a_set():
    fitted = TTestSelector().fit(X, y)
    as_set = power_scorer(set(np.flatnonzero(SUPPORT)))(fitted, X, y)
    assert as_set == power_scorer(SUPPORT)(fitted, X, y) > 0
