"""Help and errors."""

import subprocess
import sys

import pytest

from skbiomarker.cli import _options
from skbiomarker.feature_selection import METHODS


def test_help_loads_no_scientific_library():
    command = [sys.executable, "-X", "importtime", "-m", "skbiomarker", "screen", "-h"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "--label" in done.stdout
    assert "click" in loaded
    assert loaded.isdisjoint({"sklearn", "numpy", "pandas"})


def test_help_lists_every_method():
    assert set(_options.METHOD_NAMES.split(", ")) == set(METHODS)


@pytest.mark.parametrize("command", ["screen", "validate"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--label state --case case", "no column 'state' for --label. Did you mean"),
        ("--label status", "'case' (30), 'control' (30). Say which are the cases"),
        ("--label status --case ill", "No sample is 'ill', given as --case"),
        ("--label age --case 50 --control 49", "'age' has"),
        ("--case case --method lasso", "--method must be one of 't',"),
        ("--case case --covariate bmi", "no column 'bmi' for --covariate"),
        ("--case case --strata status", "determines the label"),
        ("--case case --covariate status", "determines the label"),
        ("--case case --drop P99", "no column 'P99' for --drop"),
        ("--case case --encoding klingon", "--encoding 'klingon': unknown"),
        ("--case case --alpha nan", "alpha must be a number"),
        ("--case case --method t --out study.csv/out", "study.csv"),
    ],
)
def test_a_mistake_gets_one_message(command, options, message, refusal, study):
    assert message in refusal(f"{command} study.csv --label status {options}")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", b"PK\x03\x04\x00\x00\xb5", "not a text file"),
        ("a.csv.gz", b"id,status\n", "cannot be unpacked"),
        ("a.csv.bz2", b"id,status\n", "cannot be unpacked"),
        ("a.xlsx", b"PK\x03\x04", "cannot be read as a workbook"),
    ],
)
def test_a_broken_file_gets_one_message(name, content, message, refusal, tmp_path):
    (tmp_path / name).write_bytes(content)
    assert message in refusal(f"screen {name} --label status --case case")


@pytest.mark.parametrize("methods", ["--method auc", "--method auc --method ks"])
def test_a_warning_is_shown_once(methods, run, study):
    study.head(6).to_csv("study.csv")
    result = run(f"screen study.csv --label status --case case {methods}")
    assert result.output.count("No feature can reach significance") == 1


def test_a_guessed_encoding_is_reported(run, study):
    study.rename(columns={"P0": "µ-chain"}).to_csv("study.csv", encoding="cp1252")
    result = run("screen study.csv --label status --case case --method t")
    assert result.output.count("set --encoding") == 1
