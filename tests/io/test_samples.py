"""Joining sample sheets, and picking cases and controls."""

import numpy as np
import pandas as pd
import pytest

from skbiomarker.exceptions import DataWarning
from skbiomarker.io import read_study

from .test_spellings import assert_same


def apart(table):
    sheet = table[["status", "age"]].sample(frac=1, random_state=0)
    return table.drop(columns=["status", "age"]), sheet


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("numbered", [False, True])
def test_a_shuffled_sheet_is_joined_by_id(transposed, numbered, table, write):
    data, sheet = apart(table)
    if transposed:
        data = data.T.rename_axis("protein")
    if numbered:  # both files then have a column 0, 1, 2, ... that matches perfectly
        data, sheet = data.reset_index(), sheet.reset_index()
    samples = write(sheet.to_csv(), "sheet.csv")
    assert_same(read_study(write(data.to_csv()), samples=samples), table)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("{}", "{}"),
        ("{:03}", "{}.0"),
        ("X{}.a", "{}-A"),
        ("s{}", " S{} "),
        ("A{}", "LFQ intensity A{}"),
        ("D:\\runs\\A{}.raw", "A{}"),
        ("/data/A{}.bam", "a{}"),
    ],
)
def test_ids_match_across_spellings(ours, theirs, transposed, table, write):
    table = table.set_axis(pd.RangeIndex(1, 13, name="sample"))
    data, sheet = apart(table)
    data = data.rename(ours.format)
    study = read_study(
        write((data.T if transposed else data).to_csv()),
        samples=write(sheet.rename(theirs.format).to_csv(), "sheet.csv"),
    )
    assert study.annotations["age"].tolist() == table["age"].tolist()
    assert study.data["IL6"].tolist() == table["IL6"].tolist()


@pytest.mark.parametrize("indexed", [False, True])
def test_a_sheet_may_be_a_frame(indexed, table, write):
    data, sheet = apart(table)
    samples = sheet.rename_axis(None) if indexed else sheet.reset_index()
    assert_same(read_study(write(data.T.to_csv()), samples=samples), table)


def test_with_no_id_in_common_the_header_is_shown_too(table, write):
    data, sheet = apart(table)
    with pytest.raises(
        ValueError, match=r"'run S00'.* in the header; the sheet has 'S"
    ):
        read_study(write(data.T.add_prefix("run ").to_csv()), samples=sheet)


def test_a_dropped_column_is_mentioned_once(table, write):
    path = write(table.assign(MRN=np.arange(12) * 7 + 1000).to_csv())
    notes = " ".join(read_study(path, drop="Age").notes)
    assert notes.count("'age'") == 1
    assert "named by `keep`: 'MRN'." in notes
    with pytest.raises(ValueError, match="both as `label` and as `drop`"):
        read_study(path, label="status", drop="status")


def test_a_sheet_may_be_row_names_and_one_column(write):
    sheet = write('"status"\n"b" "ill"\n"a" "well"\n"c" "ill"\n', "sheet.txt")
    path = write("gene,a,b,c\nCRP,1.5,2.5,3.5\n")
    study = read_study(path, samples=sheet, label="status")
    assert study.annotations["status"].tolist() == ["well", "ill", "ill"]


def test_ids_that_differ_only_in_case_are_not_merged(write):
    sheet = write("id,status\nA,ill\na,well\n", "sheet.csv")
    study = read_study(write("id,CRP\na,1.5\nA,2.5\n"), samples=sheet)
    assert study.annotations["status"].tolist() == ["well", "ill"]


def test_row_numbers_do_not_stand_in_for_ids_that_differ(table, write):
    data, sheet = apart(table)
    samples = write(sheet.rename("P{}".format).reset_index().to_csv(), "sheet.csv")
    with pytest.raises(ValueError, match=r"No sample .* have 'S00'.* has 'PS"):
        read_study(write(data.reset_index().to_csv()), samples=samples)


def test_unmatched_ids_are_named(table, write):
    data, sheet = apart(table)
    samples = write(sheet.rename({"S04": "S4x"}).to_csv(), "sheet.csv")
    with pytest.warns(DataWarning) as caught:
        study = read_study(write(data.T.to_csv()), samples=samples)
    assert [str(w.message)[-6:] for w in caught] == ["'S04'.", "'S4x'."]
    assert_same(study, table.drop("S04"))


@pytest.mark.parametrize("where", ["sheet.csv", "the data"])
def test_repeated_ids_are_named(where, table, write):
    data, sheet = apart(table)
    if where == "the data":
        data = data.rename({"S04": "S05"})
    else:
        sheet = sheet.rename({"S04": "S05"})
    sheet = sheet.drop("S04", errors="ignore")
    data = data.drop("S04", errors="ignore")
    with pytest.raises(ValueError, match=f"repeat in {where}: 'S05'"):
        read_study(write(data.T.to_csv()), samples=write(sheet.to_csv(), "sheet.csv"))


def test_two_id_columns_that_disagree_need_a_choice(write):
    path = write("gene,a,b,c\nCRP,1.5,2.5,3.5\n")
    sheet = write("kit,partner,status\na,b,ill\nb,c,well\nc,a,well\n", "sheet.csv")
    with pytest.raises(ValueError, match=r"'kit' and 'partner' .* `id_column`"):
        read_study(path, samples=sheet)
    study = read_study(path, samples=sheet, id_column="partner")
    assert study.annotations["status"].tolist() == ["well", "ill", "well"]


def test_columns_about_the_features_are_no_samples(table, write):
    data, sheet = apart(table)
    data = data.T.assign(description="a protein", length=[212, 233, 1, 224, 393])
    with pytest.warns(DataWarning, match="'length'"):
        study = read_study(write(data.to_csv()), samples=write(sheet.to_csv(), "s.csv"))
    assert_same(study, table)


@pytest.fixture
def labelled(table, write):
    def read(labels, **columns):
        text = table.assign(status=labels, **columns).to_csv()
        return read_study(write(text), label="status", missing="?")

    return read


@pytest.mark.parametrize(
    ("labels", "case"),
    [
        (["Case", "control", " case ", "CONTROL"], "CASE"),
        (["1", "2", "1.0", "2"], 1),
        (["0", "1", "0", "1"], "0"),
        (["NA", "T", "NA", "T"], "NA"),
        (["é", "e", "e\u0301", "e"], "É"),
    ],
)
def test_the_cases_are_those_named(labels, case, labelled):
    groups = labelled(labels * 3).compare("STATUS", case)
    assert (groups.y == groups.pos_label).tolist() == [True, False] * 6
    assert groups.y.nunique() == 2


def test_other_groups_are_left_out_and_counted(labelled):
    study = labelled(["A", "B", "C", "QC"] * 2 + ["A", "B", "NA", ""])
    with pytest.raises(ValueError, match=r"'C' \(2\), 'QC' \(2\).*with `control`"):
        study.compare("status", "A")
    groups = study.compare("status", ["A", "C"], "B")
    assert groups.y.value_counts().to_dict() == {"A + C": 5, "B": 3}
    assert groups.X.index.equals(groups.y.index)
    assert groups.notes[-2:] == (
        "Left out 2 samples with no 'status': 'S10', 'S11'.",
        "Left out 2 samples of other groups: 'QC' (2).",
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("status", "ill"), r"No sample is 'ill'.* 'A' \(6\)"),
        (("status", "A", "a"), "both as `case` and as `control`"),
        (("status", ["A", "B", "C"]), "no controls"),
        (("status", "A", "C"), "'C' has 1 sample, and needs at least 2"),
        (("state", "A"), "no column 'state' for `label`"),
    ],
)
def test_impossible_comparisons(arguments, message, labelled):
    with pytest.raises(ValueError, match=message):
        labelled(["A"] * 6 + ["B"] * 5 + ["C"]).compare(*arguments)


def test_covariates_are_numbers_or_categories(labelled):
    study = labelled(["A", "B"] * 6, batch=[1, 2, 3] * 4, age=["?", *range(40, 51)])
    groups = study.compare("status", "A", covariates=["age", "batch"], strata="batch")
    assert groups.covariates["age"].tolist() == list(range(40, 51))
    assert groups.strata.tolist() == groups.covariates["batch"].tolist()
    assert groups.strata.iloc[0] == "2"
    assert "Left out 1 sample with no 'age': 'S00'." in groups.notes


def test_a_word_does_not_turn_a_numeric_covariate_into_categories(labelled):
    study = labelled(["A", "B"] * 6, age=["unknown", *range(40, 51)])
    with pytest.raises(ValueError, match="'unknown' among its numbers"):
        study.compare("status", "A", covariates="age")


def test_a_sample_is_not_counted_twice(table, write):
    path = write(table.rename({"S02": "S00"}).to_csv())
    with pytest.raises(ValueError, match="repeat within a group: 'S00'"):
        read_study(path).compare("status", "case")
    assert len(read_study(path, drop="sample").compare("status", "case").X) == 12


def test_a_long_table_is_not_taken_for_many_samples(table, write):
    long = table.drop(columns="age").set_index("status", append=True).stack()
    with pytest.raises(ValueError, match="repeat within a group"):
        read_study(write(long.rename("value").to_csv())).compare("status", "case")


def test_repeated_subjects_are_found(labelled):
    study = labelled(["A", "B"] * 6, patient=np.arange(12) // 2 + 100)
    with pytest.warns(DataWarning, match="'patient' have several samples"):
        assert study.compare("status", "A").subjects.nunique() == 6
    assert study.compare("status", "A", strata="patient").subjects.nunique() == 6


@pytest.mark.parametrize("transposed", [False, True])
def test_a_sample_is_dropped_by_its_id(transposed, table, write):
    path = write((table.T if transposed else table).to_csv())
    study = read_study(path, label="status", drop=["S04", "TNF"])
    assert_same(study, table.drop(index="S04", columns="TNF"))
    assert "Left out 1 sample as asked: 'S04'." in study.notes
