"""ROC analysis, beside pROC, scikit-learn and SciPy."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from scipy import stats
from sklearn.metrics import RocCurveDisplay, roc_auc_score

from benchmarks.r_timing import r_seconds
from benchmarks.timing import Timing, best_time
from skbiomarker import roc
from skbiomarker.plot import CutpointDisplay

PROC = """
suppressMessages(library(pROC))
x <- scan(file("stdin"), quiet = TRUE)
curve <- roc(seq_along(x) %% 2 == 0, x, direction = "<", quiet = TRUE)
cat(min(replicate(2, system.time(ci.coords(
  curve, "best", ret = c("threshold", "sensitivity", "specificity"),
  best.policy = "random", boot.n = 2000, progress = "none"))[["elapsed"]])))
"""


def markers(n_samples):
    y = np.arange(n_samples) % 2
    return y, *np.random.default_rng(0).gamma(3 + 2 * y, size=(2, n_samples))


def draw(display, y, x):
    ax = Figure().subplots()
    display(y, x, ax=ax)


def run() -> Iterator[Timing]:
    quick = partial(best_time, budget=0.2)
    analyse = partial(roc.roc_analysis, random_state=0, progress=False)

    y, x, _ = markers(200)
    for label, values in (("", x), (", tied", x.round())):
        if seconds := r_seconds(PROC, values):
            name = f"roc_analysis, 200 samples{label}, 2,000 resamples"
            ours = quick(partial(analyse, y, values))
            yield Timing(name, ours, "pROC ci.coords", seconds, 0.5)

    for n in (200, 10_000):
        y, x, other = markers(n)
        calls = {
            "roc_analysis, empirical": partial(analyse, y, x),
            "roc_analysis, normal": partial(analyse, y, x, model="normal", error=0.1),
            "roc_analysis, gamma": partial(analyse, y, x, model="gamma"),
            "roc_analysis, gamma, lod": partial(analyse, y, x, model="gamma", lod=2),
            "compare_auc, normal": partial(
                roc.compare_auc, y, x, other, model="normal"
            ),
            "measurement_error": partial(roc.measurement_error, x, np.arange(n) // 2),
            "substitute_lod": partial(roc.substitute_lod, x, 2),
            "pooled_assays_needed": partial(roc.pooled_assays_needed, 0.8, n, 2),
            "compare_auc_power": partial(
                roc.compare_auc_power, 0.7, 0.8, correlation=0.5, n_assays=n
            ),
        }
        for name, call in calls.items():
            yield Timing(f"{name}, {n:,} samples", quick(call))
        censored = [
            stats.CensoredData.left_censored(v.clip(2), v < 2)
            for v in (x[::2], x[1::2])
        ]
        yield Timing(
            f"roc_analysis, normal, lod, {n:,} samples",
            quick(partial(analyse, y, x, model="normal", lod=2)),
            "SciPy norm.fit on CensoredData",
            quick(lambda classes=censored: list(map(stats.norm.fit, classes))),
        )
        ours = partial(CutpointDisplay.from_predictions, n_resamples=0)
        yield Timing(
            f"CutpointDisplay, no bootstrap, {n:,} samples",
            quick(partial(draw, ours, y, x)),
            "RocCurveDisplay",
            quick(partial(draw, RocCurveDisplay.from_predictions, y, x)),
        )

    for n in (200, 100_000, 1_000_000):
        y, x, other = markers(n)
        peer = quick(partial(roc_auc_score, y, x))
        ours = quick(partial(analyse, y, x, n_resamples=0))
        yield Timing(
            f"AUC, DeLong interval, cut-point, {n:,} samples",
            ours,
            "roc_auc_score",
            peer,
        )
        ours = quick(partial(roc.compare_auc, y, x, other))
        yield Timing(
            f"compare_auc, {n:,} samples", ours, "roc_auc_score twice", 2 * peer
        )
