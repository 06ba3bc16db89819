"""A whole fit plus ``get_support``, beside the fastest peers, by each interface."""

from collections.abc import Iterator
from contextlib import redirect_stderr
from functools import partial
from io import StringIO

import anndata
import numpy as np
import pandas as pd
from illico import asymptotic_wilcoxon
from loguru import logger
from scipy.stats import mannwhitneyu
from sklearn.feature_selection import SelectFdr, SelectKBest, f_classif
from sklearn.pipeline import make_pipeline

from skbiomarker import stats
from skbiomarker.datasets import make_screening_data
from skbiomarker.feature_selection import METHODS

from ..selection.studies import load
from ..timing import DATA, Timing, best_time

TARGETS = {
    **{name: {"SelectFdr": 1 / 3} for name in ("t", "welch", "moderated-t")},
    **{name: {"SelectFdr": 1 / 2} for name in ("pauc", "sensitivity")},
    **{name: {"SciPy": 1 / 6, "illico": 1 / 2} for name in ("auc", "ks", "tail")},
    "adaptive": {"SciPy": 1},
}


def fit_time(selector, X, y, budget: float = 0.3) -> float:
    return best_time(lambda: selector.fit(X, y).get_support(), budget)


def illico_call(X, y):
    groups = pd.DataFrame({"group": np.where(y, "case", "control")})
    data = anndata.AnnData(X, obs=groups.rename(index=str))
    logger.disable("illico")

    def call() -> None:
        with redirect_stderr(StringIO()):  # its progress bar
            asymptotic_wilcoxon(
                data, group_keys="group", reference="control", is_log1p=False
            )

    return call


def studies() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    for name, sizes in {"200 x 10,000": (100, 100), "groups 47:153": (47, 153)}.items():
        study = make_screening_data(*sizes, random_state=0)
        yield name, study.data + 10, study.target == 1
    if DATA.is_dir():
        for name in ("singh_prostate", "ra_autoantibody"):
            X, y = load(name)
            yield name, np.ascontiguousarray(X), y


def run() -> Iterator[Timing]:
    for data, X, y in studies():
        peers = {
            "SelectFdr": fit_time(SelectFdr(f_classif), X, y),
            "SciPy": best_time(lambda X=X, y=y: mannwhitneyu(X[y], X[~y])),
            "illico": best_time(illico_call(X, y)),
        }
        for name, targets in TARGETS.items():
            seconds = fit_time(selector := METHODS[name](), X, y)
            for peer, limit in targets.items():
                limit = 4 if getattr(selector, "n_factors_", 0) else limit
                limit = None if name == "tail" else limit
                yield Timing(f"{name}, {data}", seconds, peer, peers[peer], limit)

    _, X, y = next(studies())
    rng = np.random.default_rng(0)
    shared = X + 0.4 * rng.normal(size=(200, 5)) @ rng.normal(size=(5, 10_000))
    scipy = best_time(lambda: mannwhitneyu(shared[y], shared[~y]))
    seconds = fit_time(METHODS["adaptive"](), shared, y)
    yield Timing("adaptive, 200 x 10,000 with 5 factors", seconds, "SciPy", scipy, 4)

    selector = fit_time(METHODS["pauc"](), X, y)
    interfaces = {
        "pauc_test": partial(stats.pauc_test, X, y),
        "SelectKBest(pauc_test)": partial(SelectKBest(stats.pauc_test).fit, X, y),
        "Pipeline": partial(make_pipeline(METHODS["pauc"]()).fit_transform, X, y),
        "with 3 strata": partial(stats.pauc_test, X, y, strata=np.arange(200) % 3),
        "with a covariate": partial(stats.pauc_test, X, y, covariates=shared[:, 0]),
    }
    for name, call in interfaces.items():
        yield Timing(f"pauc: {name}", best_time(call), "the selector", selector)
    for score in stats.copa_score, stats.outlier_sum_score, stats.ort_score:
        yield Timing(score.__name__, best_time(partial(score, X, y)), "SciPy", scipy)

    X, y = X[:40, :30].copy(), np.arange(40) % 2 == 0
    peer = fit_time(SelectFdr(f_classif), X, y)
    for name in TARGETS:
        seconds = fit_time(METHODS[name](), X, y, 0.1)
        yield Timing(f"{name}, 40 x 30", seconds, "SelectFdr", peer, 1)
