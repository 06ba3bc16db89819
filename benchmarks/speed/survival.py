"""Cox screens and the tests built on them, beside R's survival and statsmodels."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from statsmodels.duration.hazard_regression import PHReg

from benchmarks.r_timing import r_seconds
from benchmarks.timing import Timing, best_time
from skbiomarker.model_selection import (
    adaptive_signature_test,
    cross_validated_treatment_effect,
    risk_group_test,
)
from skbiomarker.plot import KaplanMeierDisplay
from skbiomarker.survival import (
    CoxRegression,
    CoxSelector,
    PredictiveSignature,
    RiskGroupClassifier,
    cox_screen,
)

# A loop over all features would take minutes, so peers run on a few and are scaled up.
N_FOR_R, N_FOR_PHREG = 200, 5

COXPH = """
library(survival)
data <- matrix(scan(file("stdin"), quiet = TRUE), nrow = {n_samples}, byrow = TRUE)
y <- Surv(data[, 1], data[, 2]); arm <- data[, 3]
loop <- function() for (j in 4:ncol(data)) {{ x <- data[, j]; coxph(y ~ {terms}) }}
cat(min(replicate(3, system.time(loop())[["elapsed"]])))
"""


def trial(n_samples, n_features):
    rng = np.random.default_rng(0)
    X, arm = rng.normal(size=(n_samples, n_features)), np.arange(n_samples) % 2
    time = rng.exponential(np.exp(-0.5 * X[:, 0] + arm * X[:, 1]))
    censoring = rng.exponential(2, n_samples)
    return X, np.column_stack([np.minimum(time, censoring), time < censoring]), arm


def phreg(design, y):
    return PHReg(y[:, 0], design, y[:, 1], ties="efron").fit()


def phreg_loop(X, y, arm):
    for x in X.T:
        seen = ~np.isnan(x)
        design = x[:, None] if arm is None else np.column_stack([x, arm, x * arm])
        phreg(design[seen], y[seen])


def screen_timings(label, X, y, arm, kind) -> Iterator[Timing]:
    arms = arm if kind == "predictive" else None
    name = f"cox_screen, {kind}, {len(X)} x {X.shape[1]:,}{label}"
    ours = best_time(partial(cox_screen, X, y, arms, kind=kind))
    some = best_time(partial(phreg_loop, X[:, :N_FOR_PHREG], y, arms), 0.2)
    peer = some / N_FOR_PHREG * X.shape[1]
    yield Timing(name, ours, "loop over PHReg, scaled up", peer, 1 / 50)
    script = COXPH.format(n_samples=len(X), terms="x" if arms is None else "x * arm")
    if some := r_seconds(script, np.column_stack([y, arm, X[:, :N_FOR_R]])):
        peer = some / N_FOR_R * X.shape[1]
        yield Timing(name, ours, "loop over R's coxph, scaled up", peer, 1 / 50)


def draw_curves(y, groups):
    KaplanMeierDisplay.from_predictions(y, groups, ax=Figure().subplots())


def run() -> Iterator[Timing]:
    X, y, arm = trial(300, 20_000)
    for kind in ("prognostic", "predictive"):
        yield from screen_timings("", X, y, arm, kind)
    incomplete, tied = np.where(np.abs(X) < 0.1, np.nan, X), np.ceil(y * [10, 1])
    yield from screen_timings(
        ", tied and incomplete", incomplete, tied, arm, "prognostic"
    )

    quick = partial(best_time, budget=0.1)
    for n_samples in (100, 3000):
        X, y, arm = trial(n_samples, 10)
        yield Timing(
            f"CoxRegression.fit, {n_samples:,} x 10",
            quick(partial(CoxRegression().fit, X, y)),
            "PHReg",
            quick(partial(phreg, X, y)),
        )
        seconds = quick(partial(draw_curves, y, arm))
        yield Timing(f"KaplanMeierDisplay, {n_samples:,} patients", seconds)

    options = {"random_state": 0, "progress": False}
    for n_samples, n_features in ((100, 50), (300, 2000)):
        X, y, arm = trial(n_samples, n_features)
        risk, benefit = RiskGroupClassifier(), PredictiveSignature()
        calls = {
            "CoxSelector.fit": partial(CoxSelector().fit, X, y),
            "RiskGroupClassifier.fit": partial(risk.fit, X, y),
            "PredictiveSignature.fit": partial(benefit.fit, X, y, arm),
            "risk_group_test, 20 splits": partial(
                risk_group_test, risk, X, y, n_splits=20, **options
            ),
            "adaptive_signature_test": partial(
                adaptive_signature_test, benefit, X, y, arm, **options
            ),
            "cross_validated_treatment_effect, 2 permutations": partial(
                cross_validated_treatment_effect,
                *(benefit, X, y, arm),
                n_permutations=2,
                **options,
            ),
        }
        for name, call in calls.items():
            yield Timing(f"{name}, {n_samples} x {n_features:,}", quick(call))
