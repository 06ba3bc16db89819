"""The rank tests' p-values divided by the exact ones, which the tests' walks give.

Run as ``python -m benchmarks.pvalue_accuracy`` from a checkout.
"""

import warnings
from collections.abc import Iterator
from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd

from skbiomarker import stats
from skbiomarker.exceptions import SampleSizeWarning
from tests.stats import reference

SIZES = [(15, 15), (5, 25), (16, 16), (4, 60), (35, 35), (70, 15), (40, 70), (150, 150)]


def compare(shape: str, n1: int, n0: int) -> Iterator[tuple[str, object, object]]:
    rng = np.random.default_rng([n1, n0])
    column = reference.SHAPES[shape](n1 + n0, rng)
    X, y = reference.tilted_relabellings(column, n1, 300, rng)
    for max_fpr in Fraction(1, 20), Fraction(1, 5):
        area, pvalue = stats.pauc_test(X, y, max_fpr=float(max_fpr))
        yield "pauc", pvalue, reference.exact_area_tails(column, n1, max_fpr, area)
    area, pvalue = stats.auc_test(X, y)
    yield "auc", pvalue, reference.exact_area_tails(column, n1, 1, area)
    X = X[:, :: 30 if n1 + n0 < 200 else 100]
    groups = [(x[y], x[~y]) for x in X.T]
    yield "ks", stats.ks_test(X, y).pvalue, [reference.exact_ks(*g) for g in groups]
    exact = [reference.exact_sensitivity(*g, Fraction(19, 20)) for g in groups]
    yield "sensitivity", stats.sensitivity_test(X, y).pvalue, exact


def main() -> None:
    warnings.simplefilter("ignore", SampleSizeWarning)
    parts = []
    for shape, (n1, n0) in product(reference.SHAPES, SIZES):
        kind = "untied" if shape == "untied" else "tied"
        kind = "up to 30 samples" if n1 + n0 <= 30 else kind
        for test, pvalue, exact in compare(shape, n1, n0):
            columns = {"test": test, "input": kind, "pvalue": pvalue, "exact": exact}
            parts.append(pd.DataFrame(columns))
    table = pd.concat(parts).query("exact >= 1e-8").eval("ratio = pvalue / exact")
    ratios = table.groupby(["test", "input"]).ratio.agg(["size", "min", "max"])
    print(ratios.to_string(float_format="{:.9f}".format))


if __name__ == "__main__":
    main()
