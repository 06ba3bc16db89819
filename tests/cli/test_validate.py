import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skbiomarker import TTestSelector

VALIDATE = "validate study.csv --label status --case case --out out"
QUICK = f"{VALIDATE} --method t --repeats 2"


def performance():
    return pd.read_csv("out/performance.csv", index_col="metric")["mean"]


def save(values, is_case, **columns):
    table = pd.DataFrame(values).add_prefix("P")
    table.assign(status=np.where(is_case, "case", "control"), **columns).to_csv(
        "study.csv", index_label="sample"
    )


def test_the_default_panel_holds_the_markers(run, study):
    result = run(f"{VALIDATE} --log --panel-size 5 --repeats 1")
    panel = pd.read_csv("out/panel.csv").query("in_panel")
    assert set(panel["feature"]) == {f"P{j}" for j in range(5)}
    assert performance()["AUC"] > 0.95
    assert result.stderr == ""


def test_one_split_equals_scikit_learn_with_missing_values(run, study):
    run(f"{VALIDATE} --method t --repeats 1 --seed 3 --alternative less")
    pipeline = make_pipeline(
        TTestSelector(alternative="less", min_features=10, max_features=10),
        SimpleImputer(strategy="median"),
        StandardScaler(),
        LogisticRegression(class_weight="balanced"),
    )
    X, y = study.filter(like="P"), study["status"] == "case"
    folds = StratifiedKFold(shuffle=True, random_state=3)
    scores = cross_val_predict(pipeline, X, y, cv=folds, method="decision_function")
    assert performance()["AUC"] == pytest.approx(roc_auc_score(y, scores))


@pytest.mark.parametrize("sizes", ["--panel-size 10", "--panel-size 3 --panel-size 20"])
def test_noise_performs_at_chance(sizes, run):
    rng, aucs = np.random.default_rng(0), []
    for _ in range(6):
        save(rng.normal(size=(60, 300)), np.arange(60) % 2)
        run(f"{VALIDATE} --method t --repeats 1 --folds 3 {sizes}")
        aucs.append(performance()["AUC"])
    # One study's AUC has an SD near 0.1. Choosing on all samples gives over 0.8.
    assert np.mean(aucs) == pytest.approx(0.5, abs=3 * 0.1 / np.sqrt(6))


def test_the_inner_cross_validation_picks_the_better_size(run):
    is_case = np.arange(80) % 2
    save(
        np.random.default_rng(0).normal(size=(80, 20)) + 0.8 * is_case[:, None], is_case
    )
    assert "the best 20 by t" in run(f"{QUICK} --panel-size 1 --panel-size 99").stdout
    assert performance()["AUC"] > 0.95


def test_a_subjects_samples_are_held_out_together(run):
    rng, subject = np.random.default_rng(0), np.arange(160) // 4
    values = rng.normal(size=(40, 200))[subject] + rng.normal(0, 0.1, (160, 200))
    save(values, subject % 2, patient=subject + 100)
    assert "same 'patient' are held out together" in run(QUICK).stdout
    assert performance()["AUC"] < 0.75
    run(f"{QUICK} --drop patient")
    assert performance()["AUC"] > 0.85


@pytest.mark.parametrize("option", ["--strata site", "--covariate site"])
@pytest.mark.parametrize(("effect", "low", "high"), [(0, 0.35, 0.65), (2, 0.85, 1)])
def test_the_adjusted_auc_leaves_out_the_site(option, effect, low, high, run):
    rng, site = np.random.default_rng(0), np.arange(300) % 2
    is_case = rng.random(300) < np.where(site, 0.8, 0.2)
    values = rng.normal(size=(300, 10)) + 3 * site[:, None]
    values[:, 0] += effect * is_case
    save(values, is_case, site=site)
    run(f"{QUICK} {option}")
    assert performance()["AUC"] > 0.7
    assert low < performance()["adjusted AUC"] < high


def test_empty_folds_are_counted(run, study):
    result = run(f"{QUICK} --alternative less --alpha 0.0001")
    assert "Nothing was selected in 10 of 10 folds" in result.stdout
    assert performance()["AUC"] == 0.5
    assert result.stderr == ""


def test_small_groups_get_fewer_folds_or_the_reason(run, refusal, study):
    study.head(6).to_csv("study.csv")
    assert "each of 3 folds" in run(QUICK).stdout
    assert "has 3 sample(s), for 5 fold(s). Lower --folds" in refusal(
        f"{QUICK} --folds 5"
    )
    assert "Too few would be left" in refusal(f"{QUICK} --method auc")
