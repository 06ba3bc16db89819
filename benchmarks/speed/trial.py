"""Responder analyses on a small and a large trial."""

from collections.abc import Iterator
from functools import partial

import matplotlib.figure
import numpy as np

from benchmarks.r_timing import r_seconds
from benchmarks.timing import Timing, best_time
from skbiomarker.plot import DoseResponseDisplay
from skbiomarker.trial import (
    DoseResponder,
    ExposureResponse,
    augmented_binary,
    longitudinal_responder,
    mcp_mod,
    probability_of_success,
    responder_probability,
    simulate_dose_selection,
)

DOSES = np.array([0.0, 1, 2, 4])
MEAN, SD = -3.2 * DOSES / (1.2 + DOSES), 0.5
SHAPES = {"linear": None, "emax": 1, "sigemax": (1.5, 3), "quadratic": -0.15}
R_MCP_MOD = """
suppressMessages(library(DoseFinding))
data <- as.data.frame(scan(file("stdin"), list(dose = 0, y = 0), quiet = TRUE))
shapes <- Mods(linear = NULL, emax = 1, sigEmax = c(1.5, 3), quadratic = -0.15,
               doses = unique(data$dose), direction = "decreasing")
once <- function() MCPMod(dose, y, data, shapes, Delta = 1, critV = TRUE)
cat(min(replicate(5, system.time(once())[["elapsed"]])))
"""

timed = partial(best_time, budget=0.2)


def loop_over_fit(models: list[str], n_sim: int) -> None:
    rng, dose = np.random.default_rng(0), DOSES.repeat(10)
    for ratio in np.exp(rng.normal(MEAN.repeat(10), SD, (n_sim, 40))):
        for model in models:
            DoseResponder(model).fit(dose, ratio).select_dose()


def simulations() -> Iterator[Timing]:
    simulate = partial(simulate_dose_selection, DOSES, MEAN, SD, random_state=0)
    for models, limit in [
        (["count", "normal", "shared_sd"], 1 / 20),
        (["monotone"], None),
        (["emax"], None),
    ]:
        yield Timing(
            f"simulate_dose_selection, 1,000 trials, {', '.join(models)}",
            timed(partial(simulate, models=models)),
            "loop over DoseResponder.fit",
            timed(partial(loop_over_fit, models, 1000)),
            limit,
        )
    yield Timing(
        "simulate_dose_selection, 100,000 trials",
        timed(partial(simulate, n_sim=100_000)),
    )


def analyses(n_per_dose: int) -> Iterator[Timing]:
    rng, dose = np.random.default_rng(0), DOSES.repeat(n_per_dose)
    n = len(dose)
    y = rng.normal(MEAN.repeat(n_per_dose), SD)
    ratio, exposure = np.exp(y), dose * rng.lognormal(0, 0.4, n)
    visits = np.exp(rng.normal(-2, 0.3, (n, 1)) + rng.normal(0, 0.3, (n, 4)))
    visits[::5, 2:] = np.nan
    failure = rng.random(n) < 0.15

    def summarise(model: str) -> None:
        DoseResponder(model).fit(dose, ratio).summary()

    def draw() -> None:
        figure = matplotlib.figure.Figure()
        model = DoseResponder().fit(dose, ratio)
        DoseResponseDisplay.from_estimator(model, ax=figure.subplots())
        figure.draw_without_rendering()

    def simulate(mean: float, n_patients: int, rng: np.random.Generator) -> np.ndarray:
        return rng.lognormal(mean, SD, n_patients)

    calls = {
        "responder_probability": partial(responder_probability, ratio),
        **{
            f"DoseResponder({model!r}), fit and summary": partial(summarise, model)
            for model in ("count", "normal", "monotone", "shared_sd", "emax")
        },
        "probability_of_success, 1,000 draws": partial(
            probability_of_success, simulate, rng.normal(-2, 0.3, 1000), n_patients=n
        ),
        "augmented_binary": partial(augmented_binary, ratio, failure, dose > 1),
        "longitudinal_responder, last of 4 visits": partial(
            longitudinal_responder, visits
        ),
        "longitudinal_responder, all 4 visits": partial(
            longitudinal_responder, visits, visits=range(4)
        ),
        "ExposureResponse, fit and predict": lambda: (
            ExposureResponse().fit(dose, exposure, ratio).predict(DOSES)
        ),
        "DoseResponseDisplay": draw,
    }
    for name, call in calls.items():
        yield Timing(f"{name}, {n:,} patients", timed(call))
    peer_seconds = r_seconds(R_MCP_MOD, np.column_stack([dose, y]))
    yield Timing(
        f"mcp_mod, 4 shapes, {n:,} patients",
        timed(partial(mcp_mod, dose, y, models=SHAPES, delta=1)),
        "" if peer_seconds is None else "R DoseFinding",
        peer_seconds,
    )


def run() -> Iterator[Timing]:
    yield from simulations()
    yield from analyses(10)
    yield from analyses(2500)
