"""Each selector on awkward inputs, against itself on a clean 200 x 5,000 matrix."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import polars as pl

from skbiomarker.feature_selection import METHODS

from ..timing import Timing
from .selectors import TARGETS, fit_time


def run() -> Iterator[Timing]:
    rng = np.random.default_rng(0)
    X, wide = rng.normal(size=(200, 5000)), rng.normal(size=(200, 50_000))
    missing = rng.random(X.shape) < rng.uniform(0, 0.4, X.shape[1])
    names = [f"gene{j}" for j in range(X.shape[1])]
    apart = pd.DataFrame(dict(zip(names, X.T.copy(), strict=True)), copy=False)
    inputs = {
        "10x the features": (wide, 13),
        "10x the samples": (rng.normal(size=(2000, 5000)), 20),
        "one decimal": (X.round(1), 5),
        "mostly zeros": (np.maximum(X - 1, 0), 5),
        "small counts": (rng.poisson(rng.gamma(1, 0.3, 5000), X.shape) * 1.0, 5),
        "0 to 40% missing": (np.where(missing, np.nan, X), 5),
        "float32": (X.astype(np.float32), 1.5),
        "F order": (np.asfortranarray(X), 1.5),
        "pandas": (pd.DataFrame(X, columns=names), 1.5),
        "pandas, a column at a time as from read_csv": (apart, 1.5),
        "polars": (pl.DataFrame(X, schema=names), 1.5),
    }
    y, large = rng.permutation(2000) % 2, rng.normal(size=(1000, 50_000))
    for name in TARGETS:
        selector = METHODS[name]()
        clean = fit_time(selector, X, y[:200])
        for kind, (values, limit) in inputs.items():
            seconds = fit_time(selector, values, y[: len(values)], 0.15)
            yield Timing(f"{name}: {kind}", seconds, "clean", clean, limit)
        for values in wide, large:
            one = fit_time(selector, values, y[: len(values)])
            two = fit_time(METHODS[name](n_jobs=2), values, y[: len(values)])
            label = f"{name}: n_jobs=2, {len(values):,} x 50,000"
            yield Timing(label, two, "one thread", one, 1 / 1.6)
