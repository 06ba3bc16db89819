import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skbiomarker.io import read_study

nan = np.nan

GEO = """!Series_title\t"Liver; a study, in two parts"
!Sample_title\t"first"\t"second"\t"third"
!Sample_geo_accession\t"GSM1"\t"GSM2"\t"GSM3"
!Sample_characteristics_ch1\t"tissue: tumour"\t"age: 61"\t"tissue: normal"
!Sample_characteristics_ch1\t"age: 50"\t"tissue: tumour: edge"\t""
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"\t"GSM3"
"1007_s_at"\t6.471\tnull\t8.450
"7892501"\t5.070\t4.497\t
!series_matrix_table_end
"""

MAXQUANT = """Protein IDs|Intensity|iBAQ peptides|iBAQ A_1|LFQ intensity A_1|\
LFQ intensity A_2|LFQ intensity B_1|LFQ intensity B_2|Reverse|Potential contaminant
P1;P2|9|3|7|100|0|300|400||
REV__P3|9|3|7|1|2|3|4|+|
CON__P4|9|3|7|1|2|3|4||+
P5|9|3|8|500|600|0|800||
""".replace("|", "\t")

OLINK = """SampleID;Sample_Type;OlinkID;Assay;Panel;QC_Warning;LOD;NPX;Treatment
b;SAMPLE;O1;IL6;Neurology;PASS;0,5;1,5;drug
a;SAMPLE;O1;IL6;Neurology;WARN;0,5;-2,5;placebo
a;SAMPLE;O2;IL6;Oncology;PASS;0,7;3,5;placebo
b;SAMPLE;O3;TNF;Oncology;PASS;0,2;4,5;drug
b;SAMPLE;O4;Incubation control 1;Oncology;PASS;0,2;4,5;drug
c;CONTROL_SAMPLE;O1;IL6;Neurology;PASS;0,5;0,1;
c;CONTROL_SAMPLE;O1;IL6;Neurology;PASS;0,5;0,2;
"""


def test_geo_characteristics_are_read_cell_by_cell(write):
    study = read_study(write(GEO))
    assert list(study.data) == ["1007_s_at", "7892501"]
    assert_array_equal(study.data, [[6.471, 5.07], [nan, 4.497], [8.45, nan]])
    assert study.annotations["tissue"].tolist() == ["tumour", "tumour: edge", "normal"]
    assert_array_equal(study.annotations["age"], [50, 61, nan])


@pytest.mark.parametrize(
    ("lines", "message"), [(range(9), "cut short"), ([*range(7), 9], "no measurements")]
)
def test_geo_without_a_whole_table(lines, message, write):
    with pytest.raises(ValueError, match=message):
        read_study(write("\n".join(GEO.splitlines()[i] for i in lines)))


def test_geo_without_samples(write):
    with pytest.raises(ValueError, match="no measurements"):
        read_study(write("\n".join(line.split("\t")[0] for line in GEO.splitlines())))


def test_maxquant(write):
    path = write(MAXQUANT)
    study = read_study(path)
    assert_array_equal(study.data.T, [[100, nan, 300, 400], [500, 600, nan, 800]])
    assert study.dropped["name"].tolist() == ["REV__P3", "CON__P4"]
    assert study.annotations["name_prefix"].tolist() == ["A", "A", "B", "B"]
    assert read_study(path, below_detection=0).data.loc["A_2", "P1;P2"] == 50
    assert read_study(path, quantity="ibaq").data.to_dict("index") == {
        "A_1": {"P1;P2": 7, "P5": 8}
    }
    with pytest.raises(ValueError, match="it has 'LFQ intensity', 'iBAQ'"):
        read_study(path, quantity="Intensity")


def test_case_and_a_row_of_units_do_not_change_a_format(write):
    for text, units in ((MAXQUANT, "\t-" * 9), (OLINK, ";" * 7 + "log2;")):
        header, body = text.split("\n", 1)
        expected = read_study(write(text)).data
        study = read_study(
            write(f"{header.upper().replace(' ', '.')}\n{units}\n{body}")
        )
        pd.testing.assert_frame_equal(study.data, expected, check_names=False)


def test_olink(write):
    study = read_study(write(OLINK))
    assert list(study.data) == ["IL6 (Neurology)", "IL6 (Oncology)", "TNF"]
    assert_array_equal(study.data.loc[["a", "b"]], [[-2.5, 3.5, nan], [1.5, nan, 4.5]])
    assert study.annotations["Treatment"].to_dict() == {"b": "drug", "a": "placebo"}
    assert study.dropped["name"].tolist() == ["c", "Incubation control 1"]
    assert "Kept 1 sample with a quality warning from Olink: 'a'." in study.notes
    with pytest.raises(ValueError, match="logarithms already"):
        study.transform(log=True)


def test_olink_refuses_to_pick_one_of_two_runs(write):
    with pytest.raises(ValueError, match=r"several values .* 'TNF', for 'b'"):
        read_study(write(OLINK + OLINK.splitlines()[4]))


@pytest.mark.filterwarnings("ignore:Some features are named like dates")
@pytest.mark.parametrize(
    ("name", "n_features"),
    [
        ("alon_colon", 2000),
        ("alzheimer_csf", 1542),
        ("cachexia", 63),
        ("covid_olink_serum", 436),
        ("nki70", 70),
        ("pepe_ovarian_2genes", 2),
        ("ra_autoantibody", 1622),
        ("tcga_breast_rppa", 142),
        ("wieand_pancreas", 2),
    ],
)
def test_real_tables_agree_with_pandas(name, n_features, data_dir, real_data):
    data = read_study(data_dir / f"{name}.csv.gz").data
    expected = real_data(name).iloc[:, -n_features:]
    assert list(data) == list(expected.columns.str.strip())
    assert list(data.index) == list(expected.index)
    assert_allclose(data, expected.to_numpy(float), rtol=1e-14)


@pytest.mark.parametrize(
    ("name", "shape", "label", "counts"),
    [
        ("GSE14520-GPL571_series_matrix.txt.gz", (43, 22268), "Tissue", [22, 19, 1, 1]),
        ("GSE19161_series_matrix.txt.gz", (61, 658), "event indicator", [32, 29]),
        ("GastricCancer_NMR.xlsx", (140, 149), "Class", [43, 40, 40, 17]),
        ("human_cachexia.csv", (77, 63), "Muscle loss", [47, 30]),
        ("proteinGroups_ups1.txt.gz", (27, 1074), "name_prefix", [3] * 9),
    ],
)
def test_raw_files_load_as_they_are(name, shape, label, counts, data_dir):
    study = read_study(data_dir / "raw" / name)
    assert study.data.shape == shape
    assert study.annotations[label].value_counts().tolist() == counts


def test_real_maxquant_agrees_with_pandas(data_dir):
    path = data_dir / "raw" / "proteinGroups.txt"
    groups = pd.read_csv(path, sep="\t")
    flags = groups[["Reverse", "Potential contaminant", "Only identified by site"]]
    expected = groups[flags.isna().all(axis=1)].filter(like="LFQ intensity ")
    study = read_study(path)
    assert_array_equal(study.data.T, expected.replace(0, nan))
    assert study.annotations["name_prefix"].tolist() == ["AC"] * 5 + ["UT"] * 5


def test_real_olink_agrees_with_the_pivoted_table(data_dir, real_data):
    raw, expected = data_dir / "raw", real_data("covid_olink_serum")
    study = read_study(
        raw / "serum_npx_level.csv", samples=raw / "serum_sample_level.csv"
    )
    long = pd.read_csv(raw / "serum_npx_level.csv")
    genes = dict(zip(long["Assay"], long["GeneID"], strict=True))
    wide = expected.loc[study.data.index, study.data.columns.map(genes)]
    assert_allclose(study.data, wide, rtol=1e-4)
    labels = study.annotations["Case_Control"].str.lower()
    assert labels.to_dict() == expected["status"].to_dict()
