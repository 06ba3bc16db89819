"""Public studies, from the files as their authors released them."""

import pandas as pd
import pytest


def hits():
    table = pd.read_csv("out/results.csv")
    return table["feature"][table["selected"]]


@pytest.mark.parametrize(
    ("name", "options", "counts"),
    [
        ("GastricCancer_NMR.xlsx", ["Class", "GC", "--control=HE"], (43, 40)),
        ("human_cachexia.csv", ["Muscle loss", "cachexic", "--log"], (47, 30)),
        ("GSE19161_series_matrix.txt.gz", ["event indicator", "EVENT"], (32, 29)),
        ("proteinGroups.txt", ["name_prefix", "AC", "--normalize=median"], (5, 5)),
    ],
)
def test_raw_files_screen_as_they_are(name, options, counts, run, data_dir):
    label, case, *more = options
    path = data_dir / "raw" / name
    printed = run("screen", path, "--label", label, "--case", case, *more).stdout
    assert f"{counts[0]} cases" in printed
    assert f"against {counts[1]} controls" in printed


def test_olink_is_joined_by_id(run, data_dir):
    raw = data_dir / "raw"
    sheet = pd.read_csv(raw / "serum_sample_level.csv")
    sheet.sample(frac=1, random_state=0).to_csv("shuffled.csv", index=False)
    line = "screen --label Case_Control --case positive --method t --out out --samples"
    run(line, raw / "serum_sample_level.csv", raw / "serum_npx_level.csv")
    expected = hits()
    run(line, "shuffled.csv", raw / "serum_npx_level.csv")
    assert len(expected) > 200
    assert hits().equals(expected)


def test_the_site_is_pointed_out_until_it_is_allowed_for(run, data_dir):
    line = "screen --label status --case AD --method t --log"
    path = data_dir / "alzheimer_csf.csv.gz"
    assert "--strata site" in run(line, path).stdout
    assert "--strata site" not in run(line, path, "--strata", "site").stdout
