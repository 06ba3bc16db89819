import numpy as np
import pandas as pd
import pytest

from skbiomarker import screen

ODD_NAMES = [
    "=1+1",
    "<i>x</i>",
    "</script><b>y",
    r"$\oops$",
    "蛋白 µ|\x07",
    "{{ 7 * 7 }}",
    "NA",
    "NA",
]


def make_study(n=60, n_features=100, n_markers=8, seed=0):
    """Noise, with the first features raised by 3 SD in every other sample."""
    y = np.arange(n) % 2
    X = np.random.default_rng(seed).normal(size=(n, n_features))
    X[:, :n_markers] += 3 * y[:, None]
    return X, y


@pytest.fixture(scope="session")
def odd_result():
    """A screen in which every text from the user looks like markup or a formula."""
    X, y = make_study()
    site = np.where(np.arange(60) % 5 < 1 + 3 * y, "_<u>a</u>", "$b^$")
    X[:, 8:] += 2 * (site == "$b^$")[:, None]
    X[:, 0] += y * np.linspace(0, 1, 60)
    X[1, 20:] *= 8
    X[2:9, 50] = X[:, 60] = np.nan
    index = [f"<u>s{i}</u>" for i in range(60)]
    return screen(
        pd.DataFrame(X, index, ODD_NAMES + [f"p{j}" for j in range(8, 100)]),
        np.where(y, "<b>ill</b>", "$well^$"),
        method=["t", "pauc"],
        pos_label="<b>ill</b>",
        annotations=pd.DataFrame({"<u>site</u>": site}, index),
        notes=["<i>note</i>"],
        settings={"<i>key</i>": "<i>value</i>"},
        title="</title><i>study</i>",
    )


@pytest.fixture(scope="session")
def odd_html(odd_result):
    return odd_result.to_html()
