"""From a file to results.csv and report.html."""

import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from skbiomarker import ModeratedTSelector
from skbiomarker.feature_selection import METHODS

GROUPS = "--label status --case case"
SCREEN = f"screen study.csv {GROUPS}"
MARKERS = {f"P{j}" for j in range(5)}


def results():
    return pd.read_csv("out/results.csv", index_col="feature")


def written():
    return {path.name: path.read_bytes() for path in Path("out").iterdir()}


def test_the_default_method_finds_the_markers(run, study):
    result = run(f"{SCREEN} --out out")
    table = results()
    assert list(table.columns[:4]) == ["statistic", "pvalue", "qvalue", "selected"]
    assert set(table.index[:5]) == MARKERS
    assert table["selected"].iloc[:5].all()
    assert len(table) == 40
    assert "60 samples and 40 features" in result.stdout
    assert "adaptive" in result.stdout
    assert result.stderr == ""
    assert sorted(written()) == ["report.html", "results.csv"]


@pytest.mark.parametrize("alternative", ["greater", "less", "two-sided"])
def test_results_agree_with_scipy(alternative, run, study):
    run(f"{SCREEN} --method t --log --alpha 0.01 --out out --alternative {alternative}")
    logs, is_case = np.log2(study.filter(like="P")), study["status"] == "case"
    expected = stats.ttest_ind(
        logs[is_case], logs[~is_case], nan_policy="omit", alternative=alternative
    ).pvalue
    table = results().loc[logs.columns]
    assert_allclose(table["pvalue"], expected, rtol=1e-8)
    assert_allclose(table["qvalue"], stats.false_discovery_control(expected), rtol=1e-8)
    assert table["selected"].equals(table["qvalue"] <= 0.01)


def test_confounders_reach_the_test(run, study):
    run(f"{SCREEN} --method moderated-t --covariate age --strata site --out out")
    X = study.filter(like="P")
    expected = ModeratedTSelector(pos_label="case").fit(
        X, study["status"], covariates=study[["age"]], strata=study["site"]
    )
    assert_allclose(results().loc[X.columns, "pvalue"], expected.pvalues_)


def test_the_first_method_decides_and_all_adds_the_rest(run, study):
    run(f"{SCREEN} --method ks --method all --out out")
    others = {name for name in results() if name.startswith("qvalue_")}
    assert others == {f"qvalue_{name}" for name in METHODS if name != "ks"}


def transposed(study):
    study.filter(like="P").T.to_csv("saved.csv")
    study.iloc[:, :3].sample(frac=1, random_state=0).to_csv("sheet.csv")
    return "saved.csv --samples sheet.csv"


def european(study):
    text = "Serum study, 2nd run\n\n" + study.to_csv(sep=";", decimal=",")
    Path("saved.csv").write_text(text, encoding="utf-8-sig")
    return "saved.csv"


def workbook(study):
    study.to_excel("saved.xlsx", startrow=2)
    return "saved.xlsx"


@pytest.mark.parametrize("save", [transposed, european, workbook])
def test_a_table_saved_another_way_gives_the_same_results(save, run, study):
    options = f"{GROUPS} --method pauc --strata site --out out"
    run(f"screen study.csv {options}")
    clean = written()["results.csv"]
    run(f"screen {save(study)} {options}")
    assert written()["results.csv"] == clean


def test_a_marker_detected_in_cases_only_is_a_hit(run, refusal, study):
    study["P39"] = study["P0"].astype(object).where(study["status"] == "case", "<LOD")
    study.to_csv("study.csv")
    assert "--below-detection '<LOD' or --missing '<LOD'" in refusal(SCREEN)
    run(f"{SCREEN} --method auc --below-detection <LOD --log --out out")
    assert results().loc["P39", ["auc", "selected"]].tolist() == [1, True]
    run(f"{SCREEN} --method auc --missing <LOD --out out")
    assert not results().loc["P39", "selected"]


def test_names_stay_text(run, study):
    names = {"P0": "=1+1", "P1": "<i>x</i>", "P2": "\x1b[2Jwipe", "P3": "n_jobs"}
    study.rename(columns=names).to_csv("study.csv")
    printed = run(f"{SCREEN} --method auc --out out").stdout
    assert "\ufffd[2Jwipe" in printed
    assert " n_jobs " in printed
    assert {"'=1+1", "<i>x</i>"} <= set(results().index)
    assert b"<i>x</i>" not in written()["report.html"]


@pytest.mark.parametrize(
    ("step", "error", "status"),
    [
        ("skbiomarker.report.ScreenResult.to_html", KeyboardInterrupt, 130),
        ("os.replace", OSError(28, "No space left on device"), 1),
        ("skbiomarker.report.screen", MemoryError, 1),
    ],
)
def test_a_failed_run_leaves_earlier_output_whole(
    step, error, status, run, study, monkeypatch
):
    def fail(*_, **__):
        raise error

    run(f"{SCREEN} --method t --out out")
    earlier = written()
    monkeypatch.setattr(step, fail)
    result = run(f"{SCREEN} --method auc --out out", status=status)
    assert len(result.stderr.strip().splitlines()) == 1
    assert written() == earlier


@pytest.mark.parametrize(
    "line",
    [
        "screen out/results.csv --out out",
        "screen out/results.csv --out new/../out",
        "screen link.csv --out out",
        "screen study.csv --samples out/results.csv --out out",
        "validate out/panel.csv --out out",
    ],
)
def test_an_input_is_never_overwritten(line, refusal, study):
    os.mkdir("out")
    for name in ("results", "panel"):
        study.to_csv(f"out/{name}.csv")
    os.link("out/results.csv", "link.csv")
    earlier = written()
    assert "would be overwritten" in refusal(f"{line} {GROUPS}")
    assert written() == earlier


def test_the_demo_counts_each_methods_true_markers(run):
    printed = run("demo --out out").stdout
    found = dict(re.findall(r"(\S+) +found +(\d+) of 50 true markers", printed))
    assert int(found["adaptive"]) > int(found["t"])
    assert sorted(written()) == ["report.html", "results.csv"]
