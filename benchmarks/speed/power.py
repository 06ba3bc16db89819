"""Simulation, two-stage screening and study planning, small and large."""

from collections.abc import Iterator
from functools import partial

import matplotlib.figure
import numpy as np
from sklearn.model_selection import cross_validate

from benchmarks.paper import TESTS
from benchmarks.timing import Timing, best_time
from skbiomarker import PAUCSelector, TTestSelector, TwoStageSelector
from skbiomarker.datasets import make_screening_data
from skbiomarker.feature_selection import METHODS
from skbiomarker.model_selection import (
    cross_val_power,
    optimize_two_stage,
    pilot_power,
    power_curve,
    power_scorer,
    required_sample_size,
    two_stage_power,
)
from skbiomarker.plot import PowerCurveDisplay, TwoStageCostDisplay

RUN = {"n_repeats": 3, "random_state": 0, "progress": False}


def draw_noise(n_features: int, n_repeats: int) -> None:
    rng = np.random.default_rng(0)
    for _ in range(n_repeats):
        rng.standard_normal((200, n_features))


def study_of(n_features: int) -> Iterator[Timing]:
    size, study = f"200 x {n_features:,}", {"n_features": n_features}
    simulate = partial(make_screening_data, random_state=0, **study)
    yield Timing(
        f"make_screening_data, {size}",
        best_time(simulate),
        "drawing the noise",
        best_time(partial(draw_noise, n_features, 1)),
    )
    selectors = {name: METHODS[name]() for name in TESTS}
    yield Timing(
        f"power_curve, 8 selectors, 3 data sets of {size}",
        best_time(partial(power_curve, selectors, [100], **RUN, **study), budget=2),
        "drawing the noise",
        best_time(partial(draw_noise, n_features, RUN["n_repeats"])),
        8 if n_features == 10_000 else None,
    )

    drawn = simulate()
    X, y = drawn.data, drawn.target
    for analysis in ("replication", "joint"):
        selector = TwoStageSelector(analysis=analysis, random_state=0)
        yield Timing(
            f"TwoStageSelector, {analysis}, {size}",
            best_time(partial(selector.fit, X, y)),
            "PAUCSelector",
            best_time(partial(PAUCSelector().fit, X, y), budget=0.2),
        )
    scoring = power_scorer(drawn.support)
    yield Timing(
        f"cross_val_power, 5 folds, {size}",
        best_time(partial(cross_val_power, PAUCSelector(), X, y, drawn.support)),
        "cross_validate with power_scorer",
        best_time(partial(cross_validate, PAUCSelector(), X, y, scoring=scoring)),
    )

    t, run = TTestSelector(), RUN | study | {"prevalence": 1}
    calls = {
        "required_sample_size": partial(required_sample_size, t, **run),
        "two_stage_power, 2 designs": partial(
            two_stage_power, t, [(30, 70), (50, 50)], **run
        ),
        "optimize_two_stage": partial(optimize_two_stage, t, **run),
        "pilot_power": partial(pilot_power, t, X[:100], y[:100], [100], **RUN),
    }
    for name, call in calls.items():
        seconds = best_time(call, budget=0.1)
        yield Timing(f"{name}, {n_features:,} features, 3 repeats", seconds)


def draw(display: PowerCurveDisplay | TwoStageCostDisplay) -> None:
    figure = matplotlib.figure.Figure()
    display.plot(figure.subplots())
    figure.draw_without_rendering()


def run() -> Iterator[Timing]:
    yield from study_of(1000)
    yield from study_of(10_000)
    t, small = TTestSelector(), RUN | {"n_features": 200}
    for display in (
        PowerCurveDisplay(power_curve(t, [25, 50, 100], **small)),
        TwoStageCostDisplay(two_stage_power(t, [(30, 70), (50, 50)], **small)),
    ):
        yield Timing(type(display).__name__, best_time(partial(draw, display)))
