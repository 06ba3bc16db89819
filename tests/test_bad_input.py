"""Bad data gets an error that names the cause, from every method."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from skbiomarker import TTestSelector
from skbiomarker.exceptions import PositiveLabelWarning
from skbiomarker.feature_selection import METHODS
from skbiomarker.stats import t_test

pytestmark = pytest.mark.filterwarnings(
    "ignore::skbiomarker.exceptions.SampleSizeWarning"
)
X = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 3)), columns=list("abc"))
Y = pd.Series([0, 1] * 4)
SITE = pd.Series(list("nnnnssss"))


def with_value(value):
    return X.assign(b=[*X.b[:7], value])


BAD_STUDIES = {
    "infinity in column 'b'.*log of 0": {"X": with_value(-np.inf)},
    "infinity in column 'b'": {"X": with_value(np.inf), "strata": SITE},
    "infinity in column 1": {"X": sparse.csr_array(with_value(np.inf))},
    "infinity in column 'c'": {"X": X.assign(c=-np.inf)},
    "text in column 'b'.*<LOD.*NaN": {"X": with_value("<LOD")},
    "text in column 1": {"X": with_value("n.d.").to_numpy()},
    "text in column 'id'": {"X": pl.DataFrame({"a": range(8), "id": list("abcdefgh")})},
    "column 'day'": {"X": X.assign(day=pd.Timestamp("2020-03-01"))},
    "column 'on'": {"X": pl.DataFrame({"on": np.arange(8).astype("M8[D]")})},
    "2D array": {"X": X.a},
    "0 feature": {"X": X.iloc[:, :0]},
    "missing label.*position 7": {"y": [*Y[:7], np.nan]},
    "1 missing label": {"y": ["case", "control"] * 3 + ["case", None]},
    "2 missing label": {"y": pd.array([0, 1] * 3 + [None] * 2, dtype="Int64")},
    "1 class": {"y": [1] * 8},
    "3 classes.*two of them": {"y": [0, 1, 2, 0, 1, 2, 0, 1]},
    "8 classes.*continuous": {"y": np.linspace(0.1, 1.3, 8)},
    "only 1 sample": {"y": [1] + [0] * 7},
    "pos_label": {"y": ["case", "control"] * 4},
    "X and y have inconsistent numbers of samples: 8 and 6": {"y": Y[:6]},
    r"another order.*y\.loc\[X\.index\]": {"y": Y[::-1]},
    "strata has the index of X in another order": {"strata": SITE[::-1]},
    "strata has the index of y": {"X": X.to_numpy(), "strata": SITE[::-1]},
    "X and covariates have inconsistent": {"covariates": [1, 2, 3]},
    "strata must have one row per sample": {"strata": "site"},
    "strata has 1 missing": {"strata": [*SITE[:7], None]},
    "covariates has 1 missing.*'b'": {"covariates": with_value(np.nan)},
    "covariates has infinity in column 'b'": {"covariates": with_value(np.inf)},
    "'b' holds numbers as text.*'unknown'": {"covariates": with_value("unknown")},
    "strata determines the label": {"strata": ["n", "s", "w", "e"] * 2},
    "'dose' determines the label": {"covariates": (3 + 0.1 * Y).rename("dose")},
    "'lab' determines the label": {"covariates": pd.DataFrame({"lab": [*"pqrs"] * 2})},
    "'v' determines the label": {"covariates": pd.DataFrame({"u": X.a, "v": X.a + Y})},
    "determines the label, alone or with the strata": {
        "covariates": Y + 5 * (SITE == "n"),
        "strata": SITE,
    },
}


@pytest.mark.parametrize("message", BAD_STUDIES)
def test_bad_study(message):
    arguments = {"X": X, "y": Y} | BAD_STUDIES[message]
    with pytest.raises(ValueError, match=message):
        t_test(**arguments)
    for selector in METHODS.values():
        with pytest.raises(ValueError, match=message):
            selector().fit(**arguments)


def test_the_bad_column_is_named_in_a_wide_matrix():
    wide = np.zeros((8, 20_000))
    wide[3, 17_001] = np.inf
    with pytest.raises(ValueError, match="column 17001"):
        t_test(wide, Y, n_jobs=2)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("y", "pos_label", "case"),
    [
        (Y == 1, None, True),
        (2 * Y - 1, None, 1),
        (Y.astype(float), None, 1),
        (Y.astype("boolean"), None, True),
        (Y.astype("category"), None, 1),
        (Y.to_frame(), None, 1),
        (1 - Y, 0, 0),
        (Y.map({0: "control", 1: "case"}), "case", "case"),
        (Y.map({0: "control", 1: "case"}).astype("category"), "case", "case"),
        (pl.Series(["control", "case"] * 4), "case", "case"),
    ],
)
def test_kinds_of_label(y, pos_label, case):
    selector = TTestSelector(pos_label=pos_label).fit(X, y)
    assert selector.pos_label_ == case
    np.testing.assert_array_equal(selector.scores_, t_test(X, Y).statistic)


def test_the_larger_of_other_numbers_is_taken_with_one_warning():
    with pytest.warns(PositiveLabelWarning, match="2 is taken") as caught:
        assert TTestSelector().fit(X, Y + 1).pos_label_ == 2
    assert len(caught) == 1
