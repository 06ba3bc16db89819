"""The share of null features with p <= 0.05 in confounded studies.

Run as ``python -m benchmarks.confounders``. The standard error is about 0.002.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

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


def main() -> None:
    rates = {
        title: [
            np.mean(METHODS[name]().fit(X, y, **confounders).pvalues_ <= 0.05)
            for name in NAMES
        ]
        for title, X, y, confounders in studies()
    }
    print(pd.DataFrame(rates, NAMES).T.round(3).to_string())


if __name__ == "__main__":
    main()
