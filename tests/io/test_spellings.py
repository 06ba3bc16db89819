"""However a table is saved, it gives the same study or a message with the cause."""

import csv
import gzip
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from skbiomarker.exceptions import DataWarning
from skbiomarker.io import _numbers, _table, _text, read_study


def assert_same(study, table):
    expected = table.drop(columns=["status", "age"])
    assert sorted(study.data.columns) == sorted(expected.columns)
    assert sorted(study.data.index) == list(table.index)
    assert_array_equal(study.data.loc[table.index, expected.columns], expected)
    for name in ("status", "age"):
        assert study.annotations.loc[table.index, name].tolist() == table[name].tolist()


def grouped(table, thousands, decimal):
    marks = str.maketrans({",": thousands, ".": decimal})
    return table.to_csv(sep=";", float_format=lambda x: f"{x:,.3f}".translate(marks))


def with_line(table, position, line):
    lines = table.to_csv().splitlines()
    lines.insert(position, line)
    return "\n".join(lines)


SPELLINGS = {
    "plain": lambda t: t.to_csv(),
    "byte-order mark": lambda t: "\ufeff" + t.to_csv(lineterminator="\r\n"),
    "old Mac": lambda t: t.to_csv(lineterminator="\r"),
    "tabs": lambda t: t.to_csv(sep="\t"),
    "bars": lambda t: t.to_csv(sep="|"),
    "all quoted": lambda t: t.to_csv(quoting=csv.QUOTE_ALL),
    "R's write.table": lambda t: t.to_csv(
        sep=" ", na_rep="NA", index_label=False, quoting=csv.QUOTE_NONNUMERIC
    ),
    "spaces": lambda t: t.to_csv(sep=";").replace(";", " ; "),
    "exponents": lambda t: t.to_csv(float_format="%.10E"),
    "decimal commas": lambda t: t.to_csv(sep=";", decimal=","),
    "quoted decimal commas": lambda t: t.to_csv(decimal=","),
    "thousands commas": lambda t: grouped(t, ",", "."),
    "thousands points": lambda t: grouped(t, ".", ","),
    "thousands spaces": lambda t: grouped(t, "\u202f", ","),
    "thousands apostrophes": lambda t: grouped(t, "'", "."),
    "title": lambda t: "Serum study, second run\n\nExported by,lab\n" + t.to_csv(),
    "padded title": lambda t: "Serum study,,,,,,,\n,,,,,,,\n" + t.to_csv(),
    "Excel's hint": lambda t: "sep=;\n" + t.to_csv(sep=";"),
    "group names": lambda t: (
        ",Clinic,Clinic,Panel,Panel,Panel,Panel,Panel\n" + t.to_csv()
    ),
    "units": lambda t: with_line(t, 1, ",,years,pg/ml,pg/ml,uM,mg/l,AU"),
    "empty row": lambda t: with_line(t, 5, ",,,,,,,"),
    "row of wide spaces": lambda t: t.to_csv() + "\u3000,\u2003\n",
    "header again": lambda t: with_line(t, 7, t.to_csv().splitlines()[0]),
    "totals": lambda t: t.to_csv() + "Total,,600,1,2,3,4,5\n",
    "footnote": lambda t: t.to_csv() + "* measured twice, on two days\n",
    "legend": lambda t: t.to_csv() + "\nNotes:\n1, measured twice\nND,not detected,,\n",
    "empty columns": lambda t: "".join(f",{r},,\n" for r in t.to_csv().splitlines()),
    "row numbers": lambda t: t.reset_index().to_csv(),
    "reversed": lambda t: t.reset_index().iloc[:, ::-1].to_csv(index=False),
    "transposed": lambda t: t.T.to_csv(),
    "transposed, groups on top": lambda t: "\n".join(
        np.array(t.T.to_csv(index_label="id").splitlines())[[1, 0, *range(2, 8)]]
    ),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_study(spelling, table, write):
    assert_same(read_study(write(SPELLINGS[spelling](table)), label="Status"), table)


@pytest.mark.parametrize("spelling", [s for s in SPELLINGS if "on top" not in s])
def test_the_label_is_not_needed_to_find_the_table(spelling, table, write):
    assert_same(read_study(write(SPELLINGS[spelling](table))), table)


def test_workbook_is_read_from_the_sheet_that_has_the_label(table, tmp_path):
    path = tmp_path / "study.XLSX"
    with path.open("wb") as file, pd.ExcelWriter(file, engine="openpyxl") as book:
        pd.DataFrame(np.ones((50, 9))).to_excel(book, sheet_name="Standards")
        table.to_excel(book, sheet_name="Data", startrow=3, startcol=1)
        book.sheets["Data"]["A1"] = "Serum study"
        book.book.create_sheet("Empty")
    study = read_study(path, label="status")
    assert_same(study, table)
    assert "worksheet 'Data'" in study.notes[0]
    assert study.dropped.query("kind == 'worksheet'")["name"].tolist() == ["Standards"]
    assert_same(read_study(path, worksheet="data"), table)
    with pytest.raises(ValueError, match="it has 'Standards', 'Data', 'Empty'"):
        read_study(path, worksheet="Results")


@pytest.mark.parametrize("units", ["pg/ml," * 5, "pg/ml,uM,mg/l,AU,uM,"])
def test_the_label_may_stand_in_the_row_of_units(units, table, write):
    header, body = table.to_csv().split("\n", 1)
    text = f",,,{header.split(',', 3)[3]}\nsample,status,age,{units[:-1]}\n{body}"
    assert_same(read_study(write(text), label="status"), table)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("transposed", [False, True])
def test_a_merged_cell_labels_all_that_it_spans(transposed, table, tmp_path):
    blocks = table.reset_index().set_index(["status", "sample"]).sort_index()
    with pd.ExcelWriter(tmp_path / "study.xlsx") as book:
        (blocks.T if transposed else blocks).to_excel(book, startrow=1)
        book.sheets["Sheet1"]["A1"] = "Serum study"
        book.sheets["Sheet1"].merge_cells("A1:H1")
    assert_same(read_study(tmp_path / "study.xlsx", label="status"), table)


def test_a_workbook_may_hold_its_own_sample_sheet(table, tmp_path):
    with pd.ExcelWriter(tmp_path / "study.xlsx") as book:
        table.iloc[::-1, :2].to_excel(book, sheet_name="Samples")
        table.iloc[:, 2:].T.to_excel(book, sheet_name="Values")
    study = read_study(tmp_path / "study.xlsx", label="status")
    assert_same(study, table)
    assert study.dropped.empty


def test_samples_on_a_second_worksheet_are_not_lost_in_silence(table, tmp_path):
    with pd.ExcelWriter(tmp_path / "study.xlsx") as book:
        table[:7].to_excel(book, sheet_name="Plate 1")
        table[7:].to_excel(book, sheet_name="Plate 2")
    with pytest.warns(DataWarning, match="Left out 1 worksheet .* 'Plate 2'"):
        read_study(tmp_path / "study.xlsx", label="status")


def test_gzip_is_read_unless_it_is_cut_short(table, tmp_path):
    path, packed = tmp_path / "study.csv.gz", gzip.compress(table.to_csv().encode())
    path.write_bytes(packed)
    assert_same(read_study(path), table)
    path.write_bytes(packed[:-20])
    with pytest.raises(ValueError, match="cannot be unpacked"):
        read_study(path)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_the_encodings_that_excel_saves(encoding, table, write):
    table = table.rename(columns={"CRP": "µ-crystallin"})
    path = write(table.to_csv(), encoding=encoding)
    assert_same(read_study(path), table)


def test_another_encoding_is_asked_for(table, write):
    table = table.rename(columns={"CRP": "белки"})
    path = write(table.to_csv(), encoding="cp1251")
    with pytest.warns(UserWarning, match="`encoding`"):
        read_study(path)
    assert_same(read_study(path, encoding="cp1251"), table)


@pytest.mark.parametrize(("mark", "other"), [".,", ",."])
def test_a_number_that_reads_two_ways_is_not_guessed(mark, other, write):
    path = write(f"id;CRP\na;1{mark}234\nb;987\nc;12{mark}500\n")
    with pytest.raises(ValueError, match=f"'1{mark}234' may be .* `decimal`"):
        read_study(path)
    assert read_study(path, decimal=mark).data["CRP"].tolist() == [1.234, 987, 12.5]
    assert read_study(path, decimal=other).data["CRP"].tolist() == [1234, 987, 12500]


def test_fractions_with_three_digits_throughout_are_fractions(write):
    path = write("id;CRP\na;1,234\nb;6,471\n")
    assert read_study(path).data["CRP"].tolist() == [1.234, 6.471]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("id,a,b\n", "no rows of data"),
        ("id\nx\ny\n", "one column"),
        ("id,a,b\nx,1,2\ny,3,4\nz,5", "Row 4 .* 2 cells, but the header has 3"),
        ("id,a,b\nx,1,2\ny,3,5,4\nz,5,6", "Row 3 .* 4 cells"),
        ('id,a,b\nx,1,2\n"y,3,4\nz,5,6', "Row 3 .* never closed"),
        ("id;a;b\nx;1.5;2.5\ny;3.5;4,5\n", "'4,5' .* not written like"),
        ("id;a;b;c\nx;1.5;2.5;1,5\ny;3.5;4.5;2,5\n", "'1,5' .* not written like"),
        ("id,a\nx,1\ny,1_0\nz,3\n", "'1_0' for sample 'y'"),
        ("id,group\nx,ill\ny,well\n", "no columns of measurements"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(text, message, write):
    with pytest.raises(ValueError, match=message):
        read_study(write(text))


def test_rows_may_all_end_at_their_last_value(write):
    study = read_study(write("id\ta\tb\tc\nx\t1\t2\t3\ny\t4\t5\nz\t6\t\t7\nw\t8\t9\n"))
    assert_array_equal(study.data["c"], [3, np.nan, 7, np.nan])


def test_names_of_features_stay_text(write):
    sheet = write("id,status\na,ill\nb,well\n", "sheet.csv")
    names = ["NA", "1-Mar", "1-Mar", "007", "=1+1"]
    in_rows = "gene,a,b\n" + "".join(f"{n},{i}.5,2.5\n" for i, n in enumerate(names))
    in_columns = f"id,{','.join(names)}\na,0.5,1.5,2.5,3.5,4.5\nb{',2.5' * 5}"
    for text in (in_rows, in_columns):
        with pytest.warns(DataWarning) as caught:
            study = read_study(write(text), samples=sheet)
        assert list(study.data.columns) == names
        assert study.data.loc["a"].tolist() == [0.5, 1.5, 2.5, 3.5, 4.5]
        assert re.search("share a name.*like dates", str([w.message for w in caught]))


@pytest.mark.parametrize("decimal", ".,")
def test_bulk_parsing_agrees_with_float_on_each_cell(decimal, write, monkeypatch):
    monkeypatch.setattr(_numbers, "_CHUNK_CELLS", 50)
    rng = np.random.default_rng(0)
    values = rng.normal(size=(60, 12)) * 10.0 ** rng.integers(-20, 20, (60, 12))
    cells = np.array([[repr(x) for x in row] for row in values.tolist()], dtype=object)
    for word, share in {"": 0.2, "NA": 0.1, "n/a": 0.01, "n.d.": 0.01}.items():
        absent = rng.random(values.shape) < share
        cells[absent], values[absent] = word, np.nan
    text = pd.DataFrame(cells).add_prefix("P").to_csv(sep=";").replace(".", decimal)
    assert_array_equal(read_study(write(text), missing=f"n{decimal}*").data, values)


@pytest.mark.parametrize(
    ("module", "limit"), [(_text, "MAX_TEXT_BYTES"), (_table, "MAX_CELLS")]
)
def test_size_limits(module, limit, table, write, monkeypatch):
    monkeypatch.setattr(module, limit, 50)
    with pytest.raises(ValueError, match="more than 50"):
        read_study(write(table.to_csv()))


@pytest.mark.parametrize("decimal", [".", ","])
@pytest.mark.parametrize(
    "cell", ["True", "1_000", "1e", "0x10", "inf", '"1"', "1.5", "1,5", "-", "1 2", "é"]
)
def test_bulk_parsing_takes_no_word_for_a_number(cell, decimal):
    block = _numbers._parse_bulk([f"é\x1f{cell}"], np.array([1]), decimal)
    assert block is None or block.item() == _numbers.to_number(cell, decimal)
    assert (block is not None) == (cell == f"1{decimal}5")
