"""Which columns are features, and what words among their numbers mean."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skbiomarker.io import read_study

RNG = np.random.default_rng(0)
N = 24
STATUS = {"status": ["case", "control"] * (N // 2)}
GENES = {f"GEN{j}": RNG.normal(8, 1, N).round(3) for j in range(120)}


def features_of(columns, write, **options):
    path = write(pd.DataFrame(columns).to_csv(index=False))
    return list(read_study(path, label="status", **options).data)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Idx", np.arange(N)),
        ("n", RNG.permutation(N) + 1),
        ("PatientID", RNG.integers(1e5, 1e6, N)),
        ("Age at diagnosis (years)", RNG.uniform(30, 80, N)),
        ("BMI", RNG.uniform(20, 40, N)),
        ("injection_order", RNG.permutation(N) + 100),
        ("apoe4", np.arange(N) % 3),
        ("drawn", RNG.integers(44000, 45000, N)),
    ],
)
def test_clinical_numbers_are_no_features(name, values, write):
    clinical = {name: values}
    assert features_of(STATUS | clinical | GENES, write) == list(GENES)
    assert features_of(STATUS | GENES | clinical, write) == list(GENES)
    assert name in features_of(STATUS | clinical | GENES, write, keep=name)


def test_numbers_before_the_label_are_ids_whatever_their_name(write):
    columns = {"tube": RNG.permutation(N) * 7 + 1000} | STATUS
    columns |= {"albumin": RNG.normal(size=N), "urea": RNG.normal(size=N)}
    assert features_of(columns, write) == ["albumin", "urea"]


def test_a_sparse_feature_is_kept_if_named_like_the_others(write):
    genes = GENES | {"GEN120": np.arange(N) % 3}
    assert features_of(STATUS | genes, write) == list(genes)


def test_ranks_are_features_if_named_like_the_others(write):
    columns = STATUS | {"m1": np.arange(N), "m2": RNG.normal(size=N)}
    assert features_of(columns, write) == ["m1", "m2"]


@pytest.mark.parametrize("cells", [["low", "low", "12"], ["1.5 pg", "2.5 pg", "NA"]])
def test_a_feature_of_mostly_text_is_not_taken_for_an_annotation(cells, write):
    with pytest.raises(ValueError, match="Feature 'IL6' has"):
        features_of({"status": list("aab"), "IL6": cells, "CRP": [1.5] * 3}, write)


def test_percentages_are_fractions(write):
    assert read_study(write("id;CD4\na;12,5%\nb;0,5\n")).data["CD4"].tolist() == [
        0.125,
        0.5,
    ]


@pytest.mark.parametrize("values", [RNG.uniform(1, 5, N), RNG.integers(50, 99, N)])
def test_a_marker_unlike_the_others_is_kept_wherever_it_stands(values, write):
    columns = STATUS | {"ldl": values, "clinic": ["a", "b"] * 12} | GENES
    assert features_of(columns, write) == ["ldl", *GENES]


@pytest.mark.parametrize(
    "name",
    ["ID1", "BMI1", "NO", "Blood group antigen", "Total protein", "p53", "118.08"],
)
def test_features_with_everyday_words_in_their_names_are_kept(name, write):
    columns = STATUS | {name: RNG.normal(size=N)} | GENES
    assert features_of(columns, write) == [name, *GENES]


def test_a_gene_named_like_a_clinical_variable_is_kept_among_genes(write):
    genes = {name.replace("GEN60", "AGE"): values for name, values in GENES.items()}
    assert features_of(STATUS | genes, write) == list(genes)


def test_a_label_amid_the_features_costs_none(write):
    columns = dict(list(GENES.items())[:5]) | STATUS | GENES
    assert features_of(columns, write) == list(GENES)


@pytest.mark.parametrize("rate", [0.3, 3, 300])
def test_counts_are_features(rate, write):
    counts = {name: RNG.poisson(rate, N) for name in GENES}
    assert features_of(STATUS | counts, write) == list(GENES)


def test_dropped_and_declared_columns(table, write):
    study = read_study(write(table.to_csv()), drop=["crp", "age"], annotations="TNF")
    assert list(study.data) == ["IL6", "1,6-Anhydroglucose", "p53"]
    assert list(study.annotations) == ["status", "TNF"]
    assert study.dropped["name"].tolist() == ["CRP", "age"]
    with pytest.raises(ValueError, match=r"no column 'TNFa' for `drop`. Did you mean"):
        read_study(write(table.to_csv()), drop="TNFa")


@pytest.mark.parametrize("n_words", [1, 10, 12])
@pytest.mark.parametrize("word", ["<LOD", "n.d.", "<0.5", "#DIV/0!", "-Inf"])
def test_stray_text_is_named_with_its_remedy(word, n_words, table, write):
    table["TNF"] = [word] * n_words + table["TNF"].tolist()[n_words:]
    path = write(table.to_csv())
    with pytest.raises(ValueError, match=r"`below_detection` .* `missing`") as error:
        read_study(path)
    assert f"Feature 'TNF' has {word!r} for sample 'S00'" in str(error.value)
    assert read_study(path, missing=word).data["TNF"].isna().sum() == n_words
    assert read_study(path, below_detection=word).below_detection.sum() == n_words
    assert "TNF" not in read_study(path, drop="TNF").data


def test_below_detection_missing_and_above_range_differ(write):
    path = write("id,CRP\na,<0.5\nb,<0.7\nc,4\nd,20\ne,>99\nf,-999\ng,\n")
    study = read_study(path, below_detection="<*", above_range=">99", missing=-999)
    assert_array_equal(study.data["CRP"], [2, 2, 4, 20, 24, np.nan, np.nan])
    assert study.below_detection.ravel().tolist() == [True] * 2 + [False] * 5


def test_zero_as_missing_spares_the_annotations(write):
    study = read_study(write("id,smoker,CRP\na,0,0\nb,1,2.5\n"), missing=0)
    assert study.annotations["smoker"].tolist() == [0, 1]
    assert_array_equal(study.data["CRP"], [np.nan, 2.5])


@pytest.mark.parametrize("log", [False, True])
def test_undetected_values_stay_tied_and_lowest_through_a_transform(log, write):
    raw = np.outer([1, 2, 4, 8], [100.0, 300, 500, 700, 900]).astype(object)
    raw[:2, 0] = "<LOD"
    path = write(pd.DataFrame(raw, columns=list("ABCDE")).to_csv())
    study = read_study(path, below_detection="<LOD")
    data = study.transform(log=log, normalize="median").data
    assert data["A"].iloc[0] == data["A"].iloc[1] < data["A"].iloc[2:].min()
    assert_allclose(data["C"], data["C"].iloc[0])


def test_logs_are_shifted_and_not_logged_again(write):
    study = read_study(write("id,A,B,C\na,-1.5,0.5,2.5\nb,0.5,2.5,4.5\n"))
    assert_allclose(study.transform(normalize="median").data, [[-0.5, 1.5, 3.5]] * 2)
    with pytest.raises(ValueError, match=r"'A' is -1.5 in sample 'a'"):
        study.transform(log=True)
