"""Power against sample size, and the sample size for a power."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import optimize, stats

from .._parallel import progress_bar, spawn_seeds
from .._validation import RandomState, check_count, check_number
from ._simulation import SimulatedStudy, check_sizes, name_selectors, simulate

_GRID_RATIO = 1.1
_FIRST_GUESS = 50


def power_curve(
    selectors: Any,
    sample_sizes: Any,
    *,
    n_repeats: int = 20,
    control_ratio: float = 1.0,
    random_state: RandomState = None,
    n_jobs: int | None = None,
    progress: bool = True,
    **study: Any,
) -> pd.DataFrame:
    """Simulate the power and FDR of selectors at several sample sizes.

    Power is the share of true markers selected, and FDR the mean share of selected
    features that are not markers. All selectors see the same data sets.

    Parameters
    ----------
    selectors : dict of selectors by name, a list of them, or one
        Any scikit-learn selector, or a pipeline that ends in one. One without a
        ``random_state`` is seeded from this function's.
    sample_sizes : sequence of int
        Numbers of cases.
    n_repeats : int, default=20
        Data sets per size.
    control_ratio : float, default=1.0
        Controls per case. To fix their number instead, give ``n_controls``.
    random_state : int, Generator or RandomState, optional
    n_jobs : int, optional
        Workers on the active joblib backend. The result does not depend on either.
    progress : bool, default=True
    **study
        Passed to :func:`~skbiomarker.datasets.make_screening_data`.

    Returns
    -------
    DataFrame
        One row per selector and size: ``selector``, ``n``, ``power``, ``power_se``,
        ``fdr``, ``fdr_se``. Power is NaN in a study without markers.

    Examples
    --------
    >>> from skbiomarker import TTestSelector
    >>> study = {"prevalence": 1, "n_features": 500}
    >>> curve = power_curve({"t": TTestSelector()}, [3, 200], random_state=0, **study)
    >>> curve.power.round(1).tolist()
    [0.0, 1.0]
    """
    named = name_selectors(selectors)
    table = simulate(
        SimulatedStudy(study, control_ratio),
        dict.fromkeys(check_sizes(sample_sizes), named),
        spawn_seeds(random_state, check_count("n_repeats", n_repeats)),
        n_jobs=n_jobs,
        progress=progress,
    )
    return by_selector(table)


def by_selector(table: pd.DataFrame) -> pd.DataFrame:
    """Bring each selector's rows together, in the order of their first appearance."""
    order = np.argsort(pd.factorize(table["selector"])[0], kind="stable")
    return table.iloc[order].reset_index(drop=True)


@dataclass(frozen=True, eq=False)
class SampleSize:
    """The size of a study that reaches a power, from `required_sample_size`.

    Attributes
    ----------
    n : int
        Cases needed.
    n_controls : int
    interval : tuple of two numbers
        Confidence interval of `n`, for the error of the simulation only. Its upper end
        is infinite if no size in range is surely enough.
    power : float
        The target.
    confidence_level : float
    curve : DataFrame
        The sizes that were simulated, as from `power_curve`.

    Examples
    --------
    >>> from skbiomarker import TTestSelector
    >>> size = required_sample_size(
    ...     TTestSelector(), prevalence=1, n_features=500, random_state=0
    ... )
    >>> size.interval[0] <= size.n <= size.interval[1]
    True
    """

    n: int
    n_controls: int
    interval: tuple[int, float]
    power: float
    confidence_level: float
    curve: pd.DataFrame = field(repr=False)


def required_sample_size(
    selector: Any,
    power: float = 0.8,
    *,
    n_range: tuple[int, int] = (5, 1000),
    n_repeats: int = 20,
    control_ratio: float = 1.0,
    confidence_level: float = 0.95,
    random_state: RandomState = None,
    n_jobs: int | None = None,
    progress: bool = True,
    **study: Any,
) -> SampleSize:
    """Find by simulation how many cases a selector needs to reach a power.

    Sizes 10% apart are searched by bisection, and the answer is interpolated. The
    interval holds the sizes whose power cannot be told from the target.

    Parameters
    ----------
    selector : selector, or a pipeline that ends in one
    power : float, default=0.8
        The share of the true markers to be found, on average.
    n_range : tuple of two int, default=(5, 1000)
        The fewest and the most cases to consider.
    n_repeats : int, default=20
        Data sets per size. Four times as many halve the interval.
    control_ratio : float, default=1.0
        Controls per case. To fix their number instead, give ``n_controls``.
    confidence_level : float, default=0.95
    random_state : int, Generator or RandomState, optional
    n_jobs : int, optional
    progress : bool, default=True
    **study
        Passed to :func:`~skbiomarker.datasets.make_screening_data`.

    Returns
    -------
    SampleSize

    Raises
    ------
    ValueError
        If the largest size in range, or that a background allows, falls short.

    Examples
    --------
    >>> from skbiomarker import TTestSelector
    >>> size = required_sample_size(
    ...     TTestSelector(), 0.8, prevalence=1, n_features=500, random_state=0
    ... )
    >>> 28 < size.n < 38
    True
    """
    named = name_selectors([selector])
    simulator = SimulatedStudy(study, control_ratio)
    check_target(power, study)
    check_number("confidence_level", confidence_level, 0, 1)
    seeds = spawn_seeds(random_state, check_count("n_repeats", n_repeats, 2))
    quantile = stats.t.ppf((1 + confidence_level) / 2, n_repeats - 1)
    grid, limit = _size_grid(n_range, simulator)
    with progress_bar("Searching", None, progress) as bar:
        run = partial(simulate, simulator, seeds=seeds, n_jobs=n_jobs, progress=bar)
        curve = _search(lambda n: run({n: named}), grid, power, quantile, limit)
    n, lower, upper = (
        _crossing(curve.n.to_numpy(), curve.power + margin * curve.power_se, power)
        for margin in (0, quantile, -quantile)
    )
    n = math.ceil(min(n, grid[-1]))
    interval = (
        math.floor(min(lower, n)),
        upper if upper == math.inf else math.ceil(upper),
    )
    return SampleSize(
        n, simulator.n_controls(n), interval, power, confidence_level, curve
    )


def _search(
    simulate_size: Callable[[int], pd.DataFrame],
    grid: list[int],
    power: float,
    quantile: float,
    limit: str,
) -> pd.DataFrame:
    """Simulate sizes until `power` is bracketed, by `quantile` errors on each side."""
    rows: dict[int, pd.DataFrame] = {}

    def reaches(index: int, margin: float) -> bool:
        if index not in rows:
            rows[index] = simulate_size(grid[index])
        return (rows[index].power + margin * rows[index].power_se).item() >= power

    def walk(index: int, step: int, margin: float) -> int:
        """Stride on, faster and faster, until the target is passed or the grid ends."""
        end = len(grid) - 1 if step > 0 else 0
        while index != end and reaches(index, margin) != (step > 0):
            index = int(np.clip(index + step, 0, len(grid) - 1))
            step = int(np.clip(2 * step, -7, 7))
        return index

    high = walk(min(int(np.searchsorted(grid, _FIRST_GUESS)), len(grid) - 1), 7, 0)
    if not reaches(high, 0):
        raise ValueError(
            f"power={power:g} is out of reach: with {grid[high]} cases, {limit}, the "
            f"power is {rows[high].power.item():.2f}. Ask for less, allow more "
            "samples, or try another selector."
        )
    low = walk(max((i for i in rows if i < high), default=high), -7, 0)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if reaches(middle, 0) else (middle, high)
    reaches(walk(low, -1, quantile), 0)
    reaches(walk(high, 1, -quantile), 0)
    return pd.concat([rows[index] for index in sorted(rows)], ignore_index=True)


def check_target(power: float, study: dict[str, Any]) -> None:
    """Check that `power` is one that a study could be planned for."""
    check_number("power", power, 0, 1)
    if study.get("n_markers") == 0:
        raise ValueError("A study with n_markers=0 has no power; give it some markers.")


def _size_grid(n_range: Any, simulator: SimulatedStudy) -> tuple[list[int], str]:
    """Return the sizes to search, and what sets the largest."""
    if np.shape(n_range) != (2,):
        raise ValueError(f"n_range must be (fewest, most) cases; got {n_range!r}.")
    fewest = check_count("The start of n_range", n_range[0], 2)
    most = check_count("The end of n_range", n_range[1], fewest)
    limit = "the end of n_range"
    while most > fewest and not simulator.fits(most):
        most, limit = most - 1, "all that the rows of background allow"
    n_steps = math.ceil(math.log(most / fewest, _GRID_RATIO))
    sizes = np.geomspace(fewest, most, n_steps + 1).round().astype(int)
    return np.unique(sizes).tolist(), limit


def _crossing(sizes: NDArray[Any], powers: Any, target: float) -> float:
    """Return where the closest rising curve through the points reaches `target`."""
    rising = optimize.isotonic_regression(powers).x
    if rising[-1] < target:
        return math.inf
    above = int(np.argmax(rising >= target))
    around = slice(max(above - 1, 0), above + 1)
    return float(np.interp(target, rising[around], sizes[around]))
