"""Each function runs one comparison and returns a tidy table."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import (
    SelectFdr,
    SelectFromModel,
    SelectKBest,
    f_classif,
    mutual_info_classif,
)
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skbiomarker import stats
from skbiomarker.feature_selection import METHODS
from skbiomarker.model_selection import power_curve

from .studies import STUDIES, load, signals

OURS = {name: method() for name, method in METHODS.items()}


def _cells(selectors, cells, repeats, jobs):
    """Simulate each cell: a dict of its labels, its sizes and its study settings."""
    run = partial(
        power_curve, selectors, n_repeats=repeats, n_jobs=jobs, progress=False
    )
    return pd.concat(
        run(sizes, random_state=seed, **study).assign(**labels)
        for seed, (labels, sizes, study) in enumerate(cells)
    )


def _whole(X):
    """Return the size and the settings that use every row of a background."""
    return len(X) // 2, {"background": X, "n_controls": len(X) - len(X) // 2}


def simulated(repeats, jobs):
    cells = [
        ("heterogeneous", [25, 40, 55, 64, 80, 100, 129, 160], {}),
        ("homogeneous", [25, 40, 60, 80, 100], {"prevalence": 1}),
        ("heterogeneous, unequal variances", 75, {"variance_sd": 1}),
        ("homogeneous, unequal variances", 60, {"prevalence": 1, "variance_sd": 1}),
        ("heterogeneous, t3 noise", 100, {"noise": "t3"}),
        ("homogeneous, t3 noise", 50, {"prevalence": 1, "noise": "t3"}),
        ("homogeneous, shift 5", 4, {"prevalence": 1, "shift": 5}),
    ]
    selectors = OURS | {"SelectFdr(f_classif)": SelectFdr(f_classif, alpha=0.1)}
    cells = [({"setting": name}, sizes, study) for name, sizes, study in cells]
    return _cells(selectors, cells, repeats, jobs)


def grid(repeats, jobs):
    settings = product(["normal", "t3"], [0.1, 0.2, 0.3, 0.4], [1.5, 2.5, 3.5])
    studies = [{"noise": e, "prevalence": p, "shift": d} for e, p, d in settings]
    selectors = {name: selector for name, selector in OURS.items() if name != "tail"}
    return _cells(selectors, [(s, [64, 150], s) for s in studies], repeats, jobs)


def planted(repeats, jobs):
    cells = []
    for name in STUDIES:
        X, _ = load(name)
        n, background = _whole(X)
        for signal, study in signals(X.shape[1]).items():
            cells.append(({"data": name, "signal": signal}, n, study | background))
    selectors = {name: OURS[name] for name in ("t", "pauc", "adaptive")}
    return _cells(selectors, cells, repeats, jobs)


def no_signal(repeats, jobs):
    """Without markers, the FDR is the share of runs that have any hit."""
    cells = []
    for name in STUDIES:
        X, _ = load(name)
        missing = np.random.default_rng(0).random(X.shape) < 0.15
        variants = {
            "logged": X,
            "raw": np.expm1(X),
            "censored at the median": np.maximum(X, np.median(X[~np.isnan(X)])),
            "15% missing": np.where(missing, np.nan, X),
            "groups 1:3": X,
        }
        for variant, values in variants.items():
            n = len(X) // (4 if variant == "groups 1:3" else 2)
            study = {"background": values, "n_controls": len(X) - n, "n_markers": 0}
            cells.append(({"data": name, "variant": variant}, n, study))
    return _cells({"adaptive": OURS["adaptive"]}, cells, 2 * repeats, jobs)


def rankers(repeats, jobs):
    """Compare by the markers among the top 50, since most rivals have no FDR."""
    top = {"min_features": 50, "max_features": 50}
    by_weight = partial(SelectFromModel, threshold=-np.inf, max_features=50)
    lasso = LogisticRegression(l1_ratio=1, solver="liblinear", random_state=0)
    selectors = {name: method(**top) for name, method in METHODS.items()} | {
        "f_classif": SelectKBest(f_classif, k=50),
        "mutual information": SelectKBest(
            partial(mutual_info_classif, random_state=0), k=50
        ),
        "L1 logistic": make_pipeline(StandardScaler(), by_weight(lasso)),
        "random forest": by_weight(RandomForestClassifier(500)),
        "COPA": SelectKBest(stats.copa_score, k=50),
        "outlier sum": SelectKBest(stats.outlier_sum_score, k=50),
        "ORT": SelectKBest(stats.ort_score, k=50),
    }
    cells = [
        ({"setting": "heterogeneous"}, 64, {"n_features": 2000}),
        ({"setting": "homogeneous"}, 40, {"n_features": 2000, "prevalence": 1}),
    ]
    for name in ("ra_autoantibody", "alon_colon"):
        n, background = _whole(load(name)[0])
        cells.append(({"setting": name}, n, background | {"shift": 2.49}))
    return _cells(selectors, cells, max(2, repeats // 5), jobs)


def replication(repeats, jobs):
    """Find hits in half of a real study, and look for them in the other half."""
    rows = []
    halves = StratifiedShuffleSplit(max(2, repeats // 2), test_size=0.5, random_state=0)
    for name in STUDIES:
        X, y = load(name)
        for (first, second), side in product(halves.split(X, y), ["greater", "less"]):
            by_t = stats.t_test(X[second], y[second], alternative=side).pvalue
            for method in ("t", "pauc", "adaptive"):
                selector = METHODS[method](alpha=0.05, alternative=side, n_jobs=jobs)
                hits = selector.fit(X[first], y[first]).get_support()
                top = np.argsort(selector.pvalues_, kind="stable")[:25]
                own = selector.fit(X[second], y[second]).pvalues_
                found = own[hits] < 0.05, by_t[hits] < 0.05, by_t[hits] < 0.5
                counts = hits.sum(), *map(np.sum, found), np.mean(own[top] < 0.05) / 2
                rows.append((name, method, *counts))
    shares = ["by own test", "by t test", "same direction"]
    columns = ["data", "selector", "hits", *shares, "top 25 by own test"]
    table = pd.DataFrame(rows, columns=columns).groupby(columns[:2], sort=False).sum()
    table /= halves.n_splits
    table[shares] = table[shares].div(table["hits"], axis=0)
    return table.reset_index()
