import base64
import csv
import os
import re
from html import unescape
from xml.etree import ElementTree

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from skbiomarker import screen
from skbiomarker.report._output import to_csv, write_files
from tests.report.conftest import make_study


def test_save_writes_the_table_and_the_report(odd_result, odd_html, tmp_path):
    folder = tmp_path / "new" / "out"
    figures = plt.get_fignums()
    with matplotlib.rc_context({"text.usetex": True, "figure.facecolor": "black"}):
        odd_result.save(str(folder))
        assert matplotlib.rcParams["text.usetex"]
    assert plt.get_fignums() == figures
    assert sorted(os.listdir(folder)) == ["report.html", "results.csv"]
    assert (folder / "report.html").read_text(encoding="utf-8") == odd_html
    saved = pd.read_csv(folder / "results.csv", keep_default_na=False, na_values=[""])
    expected = odd_result.to_frame()
    expected["feature"] = expected["feature"].replace("=1+1", "'=1+1")
    assert saved["feature"].tolist() == expected["feature"].tolist()
    pd.testing.assert_frame_equal(
        *(t.select_dtypes(["number", bool]) for t in (saved, expected))
    )


@pytest.mark.parametrize("delimiter", [",", ";"])
def test_no_cell_is_a_formula(delimiter):
    names = ["=1+1", "+A1", "-A1", "@x", " =1", "\t=1", "a;=1", "a\r=1", "a,=1", "IL-6"]
    text = to_csv(pd.DataFrame({"=name": names, "effect": -1.5}))
    rows = list(csv.reader(text.splitlines(keepends=True), delimiter=delimiter))
    cells = [cell.strip() for row in rows for cell in row if cell != "-1.5"]
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
    assert text.endswith("\nIL-6,-1.5\r\n")


@pytest.mark.parametrize("earlier", [{}, {"a": "old a", "b": "old b"}])
@pytest.mark.parametrize("error", [PermissionError, KeyboardInterrupt])
def test_a_failure_at_the_second_file_undoes_the_first(
    tmp_path, monkeypatch, earlier, error
):
    write_files(tmp_path, earlier)
    replace = os.replace

    def fail_for_b(source, target):
        if target.name == "b":
            raise error
        replace(source, target)

    monkeypatch.setattr(os, "replace", fail_for_b)
    with pytest.raises(error):
        write_files(tmp_path, {"a": "new", "b": "new"})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == earlier


def test_a_folder_in_the_way_is_named(tmp_path):
    (tmp_path / "b").mkdir()
    with pytest.raises(IsADirectoryError, match="b'"):
        write_files(tmp_path, {"a": "new", "b": "new"})
    assert os.listdir(tmp_path) == ["b"]


def test_names_stay_text_in_the_page_and_in_its_plots(odd_html):
    assert not re.search("<[iu]>|<b>(ill|y)", odd_html)
    assert odd_html.count("</script>") == 2
    images = re.findall(r"data:image/svg\+xml;base64,([^\"]+)", odd_html)
    assert len(images) == 11
    drawn = {
        text.strip()
        for image in images
        for text in ElementTree.fromstring(base64.b64decode(image)).itertext()
    }
    assert {"=1+1", "<i>x</i>", r"$\oops$", "<b>ill</b>", "$well^$"} <= drawn
    assert {"_<u>a</u>", "$b^$", "<u>s1</u>"} <= drawn


def test_the_page_has_its_parts_in_order_and_says_what_made_it(odd_html):
    assert re.findall("<h2>(.*)</h2>", odd_html) == [
        "What was found",
        "What a hit looks like",
        "Who responds",
        "Can it be trusted?",
        "How this was made",
    ]
    assert "max_fpr=0.05" in odd_html
    assert f"numpy {np.__version__}" in odd_html


def test_a_notebook_gets_the_page_in_a_frame():
    result = screen(*make_study(n_features=3, n_markers=0), method="t", title='"&')
    (page,) = re.findall('srcdoc="([^"]*)"', result._repr_html_())
    assert unescape(page) == result.to_html()


def test_long_names_cut_the_table_and_not_the_size_limit():
    X, y = make_study(8, 4_000, 0)
    names = [f"{j}" + "<é" * 150 for j in range(4_000)]
    page = screen(pd.DataFrame(X, columns=names), y, method="t").to_html()
    assert len(page.encode()) < 10_000_000
    assert "results.csv has all" in page
