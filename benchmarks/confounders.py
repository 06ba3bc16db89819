"""Error rates and times in confounded studies: ``python -m benchmarks.confounders``.

The first table is the share of null features with p <= 0.05, with a standard error of
about 0.002. The second is the microseconds per feature under strata.
"""

import time
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

from skbiomarker.exceptions import SampleSizeWarning
from skbiomarker.feature_selection import METHODS

N_FEATURES = 10_000
NAMES = ["t", "welch", "moderated-t", "ks", "auc", "pauc", "sensitivity"]


def studies() -> Iterator[tuple[str, np.ndarray, np.ndarray, dict]]:
    rng, y = np.random.default_rng(0), np.arange(200) < 100

    def noise() -> np.ndarray:
        return rng.normal(size=(200, N_FEATURES))

    site = np.r_[np.arange(100) < 75, np.arange(100) < 25]
    X = np.where(site[:, None], 3 + 3 * noise(), noise())
    yield "site, ignored", X, y, {}
    yield "site, as strata", X, y, {"strata": site}
    yield "site, as a covariate", X, y, {"covariates": site}
    other, first = np.r_[np.arange(50) < 30, np.arange(150) < 20], np.arange(200) < 50
    X = noise() * np.where(first, 1.5, 1)[:, None]
    yield "balanced site with 1.5 times the SD", X, other, {"strata": first}
    age = (rng.normal(size=200) + y)[:, None]
    for name, X in {
        "age, linear": age + noise(),
        "age, long tails": age + rng.standard_t(2, (200, N_FEATURES)),
        "age, counts": rng.poisson(np.exp(age / 2 - 1), (200, N_FEATURES)),
        "age, censored": np.maximum(age + noise(), -1),
        "age, multiplies by exp(0.5 z)": np.exp(0.5 * (age + noise())),
        "age, multiplies by exp(0.1 z)": np.exp(0.1 * (age + noise())),
    }.items():
        yield name, X, y, {"covariates": age}


def microseconds(name: str, n_samples: int, n_strata: int) -> dict[str, float]:
    rng, y = np.random.default_rng(0), np.arange(n_samples) % 2 == 0
    strata = np.arange(n_samples) // 2 % n_strata
    X = rng.normal(size=(n_samples, 2_000_000 // n_samples))
    kinds = {
        "clean": X,
        "rounded": (3 * X).round(),
        "mostly zero": np.maximum(X - 1, 0),
        "counts": rng.poisson(1, X.shape),
        "20% missing": np.where(rng.random(X.shape) < 0.2, np.nan, X),
    }
    times = {}
    for kind, values in kinds.items():
        METHODS[name]().fit(values[:, :100], y, strata=strata)  # compiles
        start = time.process_time()
        METHODS[name]().fit(values, y, strata=strata)
        times[kind] = 1e6 * (time.process_time() - start) / X.shape[1]
    return times


def main() -> None:
    rates = {
        title: [
            np.mean(METHODS[name]().fit(X, y, **confounders).pvalues_ <= 0.05)
            for name in NAMES
        ]
        for title, X, y, confounders in studies()
    }
    print(pd.DataFrame(rates, NAMES).T.round(3).to_string())
    warnings.simplefilter("ignore", SampleSizeWarning)
    times = {
        (name, *design): microseconds(name, *design)
        for name in ("pauc", "ks", "auc")
        for design in ((200, 3), (200, 100), (2000, 3), (2000, 40))
    }
    table = pd.DataFrame(times).T.rename_axis(["test", "samples", "strata"])
    print(table.round().astype(int).to_string())


if __name__ == "__main__":
    main()
