"""The rank selectors' first fit on ties and gaps, from few samples to thousands."""

import time
from collections.abc import Iterator

import numpy as np

from skbiomarker.feature_selection import METHODS

from ..timing import Timing


def inputs(n_samples: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    X = rng.normal(size=(n_samples, 1000))
    missing = rng.random(X.shape) < rng.uniform(0, 0.4, X.shape[1])
    return {
        "clean": X,
        "one decimal": X.round(1),
        "mostly zeros": np.maximum(X - 1, 0),
        "small counts": rng.poisson(0.3, X.shape) * 1.0,
        "0 to 40% missing": np.where(missing, np.nan, X),
    }


def first_fit_time(name: str, X: np.ndarray) -> float:
    """Time one call, since a second would find its null distributions in memory."""
    start = time.perf_counter()
    METHODS[name]().fit(X, np.arange(len(X)) % 2)
    return time.perf_counter() - start


def run() -> Iterator[Timing]:
    rng = np.random.default_rng(0)
    for name in ("pauc", "auc", "ks", "tail", "adaptive"):
        for n_samples in 16, 1500:  # to load the kernels
            for X in inputs(n_samples, rng).values():
                first_fit_time(name, X[:, :60])
        for n_samples in 30, 60, 1000, 4000:
            for kind, X in inputs(n_samples, rng).items():
                label = f"{name}: {kind}, {n_samples:,} x 1,000"
                yield Timing(label, first_fit_time(name, X))
