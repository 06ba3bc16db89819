"""Fitting several selectors on the same simulated data sets."""

import inspect
import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import Bunch
from tqdm import tqdm

from .._estimators import clone_with_defaults, labels_for
from .._parallel import run_tasks
from .._validation import check_count, check_matrix, check_number
from ..datasets import make_screening_data
from ..exceptions import EmptySelectionWarning, SampleSizeWarning
from ..feature_selection._pipeline import check_selector, selected_mask
from ._recovery import power_and_fdp

# Called with the number of cases, the repeat's seed and a generator.
Simulator = Callable[[int, int, np.random.Generator], Bunch]


def count_controls(n_cases: int, control_ratio: float) -> int:
    """Return the nearest number of controls that a test can use."""
    return max(2, round(control_ratio * n_cases))


@dataclass(frozen=True)
class SimulatedStudy:
    """`make_screening_data` with everything fixed but the number of cases."""

    options: Mapping[str, Any]
    control_ratio: float = 1.0

    def __post_init__(self) -> None:
        check_number("control_ratio", self.control_ratio, 0)
        known = set(inspect.signature(make_screening_data).parameters) - {"n_cases"}
        if unknown := sorted(set(self.options) - known):
            raise ValueError(
                f"{unknown[0]!r} is no setting of the study; those are "
                f"{', '.join(sorted(known - {'random_state'}))}."
            )
        if self.options.get("n_controls") is not None and self.control_ratio != 1:
            raise ValueError("Give either n_controls or control_ratio, not both.")

    def n_controls(self, n_cases: int) -> int:
        """Return the number of controls that go with `n_cases`."""
        fixed = self.options.get("n_controls")
        return count_controls(n_cases, self.control_ratio) if fixed is None else fixed

    @property
    def n_features(self) -> int:
        """The number of columns."""
        if (background := self.options.get("background")) is not None:
            return check_matrix(background).shape[1]
        default = (
            inspect.signature(make_screening_data).parameters["n_features"].default
        )
        return check_count("n_features", self.options.get("n_features", default))

    def fits(self, n_cases: int) -> bool:
        """Return whether the background, if there is one, has enough rows."""
        background = self.options.get("background")
        n_rows = np.inf if background is None else check_matrix(background).shape[0]
        return n_cases + self.n_controls(n_cases) <= n_rows

    def __call__(self, n_cases: int, seed: int, rng: np.random.Generator) -> Bunch:
        options = {**self.options, "n_controls": self.n_controls(n_cases)}
        return make_screening_data(n_cases, **options, random_state=rng)


def name_selectors(selectors: Any) -> dict[Hashable, Any]:
    """Return a dict from a dict, a list or a single selector."""
    if not isinstance(selectors, Mapping):
        listed = selectors if isinstance(selectors, list | tuple) else [selectors]
        names = [type(selector).__name__ for selector in listed]
        if len(set(names)) < len(names):
            raise ValueError("Selectors of one class need names: pass them as a dict.")
        selectors = dict(zip(names, listed, strict=True))
    if not selectors:
        raise ValueError("selectors is empty; give at least one.")
    return {name: check_selector(selector) for name, selector in selectors.items()}


def check_sizes(sample_sizes: Any) -> list[int]:
    """Return the distinct sizes, ascending."""
    sizes = list(sample_sizes) if np.iterable(sample_sizes) else [sample_sizes]
    if not sizes:
        raise ValueError("sample_sizes is empty; give at least one number of cases.")
    # np.linspace gives whole numbers as floats.
    sizes = [int(n) if isinstance(n, float) and n.is_integer() else n for n in sizes]
    return sorted({check_count("Each of sample_sizes", n, 2) for n in sizes})


def simulate(
    simulator: Simulator,
    selectors_by_size: Mapping[int, Mapping[Hashable, Any]],
    seeds: Sequence[int],
    *,
    n_jobs: int | None,
    progress: bool | tqdm,
) -> pd.DataFrame:
    """Return the mean power and FDP, with standard errors, by size and selector.

    A data set depends on its seed and size alone, and lives only within its task.
    """
    # The largest first: workers finish together, and a size out of reach fails at once.
    sizes = sorted(selectors_by_size, reverse=True)
    tasks = [
        (n, seed, list(selectors_by_size[n].values())) for n in sizes for seed in seeds
    ]
    outcomes = run_tasks(
        partial(_run_data_set, simulator),
        tasks,
        n_jobs=n_jobs,
        description="Simulating",
        progress=progress,
    )
    rows = []
    for n, selectors in selectors_by_size.items():
        start = sizes.index(n) * len(seeds)
        repeats = np.array(outcomes[start : start + len(seeds)])
        errors = np.full(repeats.shape[1:], np.nan)
        if len(seeds) > 1:
            errors = repeats.std(axis=0, ddof=1) / np.sqrt(len(seeds))
        for name, mean, error in zip(selectors, repeats.mean(0), errors, strict=True):
            rows.append((name, n, mean[0], error[0], mean[1], error[1]))
    return pd.DataFrame(
        rows, columns=["selector", "n", "power", "power_se", "fdr", "fdr_se"]
    )


def _run_data_set(
    simulator: Simulator, task: tuple[int, int, list[Any]]
) -> list[tuple[float, float]]:
    n_cases, seed, selectors = task
    rng = np.random.default_rng([seed, n_cases])
    study = simulator(n_cases, seed, rng)
    if isinstance(study.data, np.ndarray):
        study.data.flags.writeable = False  # the next selector needs the same values
    selector_seed = int(rng.integers(2**32 - 1))
    outcomes = []
    with warnings.catch_warnings():
        # A power of 0 says as much, and says it once.
        warnings.simplefilter("ignore", SampleSizeWarning)
        warnings.simplefilter("ignore", EmptySelectionWarning)
        for selector in selectors:
            fitted = clone_with_defaults(selector, random_state=selector_seed)
            fitted.fit(study.data, labels_for(selector, study.target))
            selected = selected_mask(fitted, len(study.support))
            outcomes.append(power_and_fdp(selected, study.support))
    return outcomes
