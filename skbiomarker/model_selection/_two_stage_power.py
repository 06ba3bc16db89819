"""Power against cost for two-stage designs, and the cheapest that is enough."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from tqdm import tqdm

from .._estimators import clone_with_defaults, declared_pos_label
from .._parallel import progress_bar, spawn_seeds
from .._validation import RandomState, check_count, check_number
from ..feature_selection._pipeline import check_selector
from ..feature_selection._stage_split import count_for_share
from ..feature_selection._two_stage import TwoStageSelector
from ._power_curve import check_target
from ._simulation import SimulatedStudy, simulate

Price = float | tuple[float, float]

_TOTALS = (20, 25, 30, 40, 50, 60, 80, 100, 125, 150, 175, 200, 250, 300, 400, 500)
_FIRST_SHARES = (0.15, 0.3, 0.5, 0.7, 1.0)
_CANDIDATE_SHARES = (0.025, 0.075, 0.2)


class _Design(NamedTuple):
    n_first: int
    n_second: int
    n_candidates: int

    @property
    def n(self) -> int:
        return self.n_first + self.n_second


class _Planner:
    """Builds, prices and simulates the designs of one study."""

    def __init__(
        self,
        selector: Any,
        study: SimulatedStudy,
        cost_per_sample: Price,
        cost_per_measurement: Price,
        n_jobs: int | None,
    ) -> None:
        selector = check_selector(selector)
        if not isinstance(selector, TwoStageSelector):
            selector = TwoStageSelector(selector, selector)
        self.template, self.study, self.n_jobs = selector, study, n_jobs
        self.n_features = study.n_features
        self.per_sample = _check_price("cost_per_sample", cost_per_sample)
        self.per_value = _check_price("cost_per_measurement", cost_per_measurement)

    def designs(self, allocations: Any, n_candidates: Any) -> list[_Design]:
        pairs = np.array(list(allocations), dtype=object)
        if pairs.ndim != 2 or pairs.shape[1] != 2:
            raise ValueError(
                "allocations must list pairs of cases in stage 1 and stage 2, such as "
                f"[(30, 70), (60, 140)]; got {allocations!r}."
            )
        counts = [
            check_count("n_candidates", k) for k in np.ravel(n_candidates).tolist()
        ]
        if not counts:
            raise ValueError("n_candidates is empty; give at least one number.")
        designs = []
        for n_first, n_second in pairs:
            n_first = check_count("Stage 1 of an allocation", n_first, 2)
            if n_second == 0:
                designs.append(_Design(n_first, 0, 0))
                continue
            n_second = check_count("Stage 2 of an allocation, unless 0,", n_second, 2)
            designs += [
                _Design(n_first, n_second, min(k, self.n_features)) for k in counts
            ]
        return list(dict.fromkeys(designs))

    def selector(self, design: _Design) -> Any:
        if design.n_second:
            # As a share, the split applies to the controls too, however many they are.
            same_size = self.study.n_controls(design.n) == design.n
            return clone(self.template).set_params(
                first_stage_size=design.n_first
                if same_size
                else design.n_first / design.n,
                n_candidates=design.n_candidates,
            )
        label = declared_pos_label(None, self.template)
        return clone_with_defaults(self.template._stages()[1], pos_label=label)

    def price(self, design: _Design) -> tuple[int, float]:
        """Return the number of measurements and the cost."""
        n_controls = self.study.n_controls(design.n)
        first = design.n_first + count_for_share(design.n_first / design.n, n_controls)
        samples = np.array([first, design.n + n_controls - first])
        values = samples * [self.n_features, design.n_candidates]
        return int(values.sum()), float(
            samples @ self.per_sample + values @ self.per_value
        )

    def evaluate(
        self, designs: Sequence[_Design], seeds: list[int], progress: bool | tqdm
    ) -> pd.DataFrame:
        plan: dict[int, dict[Any, Any]] = {}
        for design in designs:
            plan.setdefault(design.n, {})[design] = self.selector(design)
        results = simulate(
            self.study, plan, seeds, n_jobs=self.n_jobs, progress=progress
        )
        columns = [*_Design._fields, "n", "n_measurements", "cost"]
        rows = [(*design, design.n, *self.price(design)) for design in results.selector]
        table = pd.DataFrame(rows, columns=columns).join(results.iloc[:, 2:])
        position = {design: row for row, design in enumerate(results.selector)}
        return table.iloc[[position[d] for d in designs]].reset_index(drop=True)

    def cheapest(
        self, designs: list[_Design], power: float, seeds: list[int], bar: tqdm
    ) -> tuple[_Design | None, dict[_Design, dict[str, Any]]]:
        """Return the cheapest to pass on both halves of `seeds`, and all results."""
        costs = {design: self.price(design)[1] for design in designs}
        half = len(seeds) // 2
        rows: dict[_Design, dict[str, Any]] = {}
        best = None
        for n in sorted({design.n for design in designs}):
            budget = np.inf if best is None else costs[best]
            if not (cheaper := [d for d in designs if d.n == n and costs[d] < budget]):
                continue
            results = self.evaluate(cheaper, seeds[:half], bar).to_dict("records")
            rows.update(zip(cheaper, results, strict=True))
            for design in sorted(cheaper, key=costs.__getitem__):
                if rows[design]["power"] >= power:
                    again = self.evaluate([design], seeds[half:], bar)
                    (rows[design],) = again.to_dict("records")
                if rows[design]["power"] >= power:
                    best = design
                    break
        return best, rows


def _check_price(name: str, price: Any) -> list[float]:
    if np.shape(price) not in ((), (2,)):
        raise ValueError(
            f"{name} must be a number, or one for each stage; got {price!r}."
        )
    both = price if np.ndim(price) else (price, price)
    return [check_number(name, value, 0, closed="left") for value in both]


def two_stage_power(
    selector: Any,
    allocations: Sequence[tuple[int, int]],
    *,
    n_candidates: int | Sequence[int] | None = None,
    cost_per_sample: Price = 0.0,
    cost_per_measurement: Price = 1.0,
    n_repeats: int = 20,
    control_ratio: float = 1.0,
    random_state: RandomState = None,
    n_jobs: int | None = None,
    progress: bool = True,
    **study: Any,
) -> pd.DataFrame:
    """Simulate the power and FDR of two-stage designs, and price them.

    Designs with the same total see the same data sets.

    Parameters
    ----------
    selector : TwoStageSelector, or a selector to use in both stages
    allocations : sequence of pairs of int
        Cases in stage 1 and in stage 2; the controls are split in proportion.
        ``(n, 0)`` is one stage: the second stage's selector at the first's prices.
    n_candidates : int or sequence of int, optional
        Each is tried with each allocation. By default the selector's own.
    cost_per_sample : float or pair of float, default=0.0
        The cost of a case or a control, or that cost in each stage.
    cost_per_measurement : float or pair of float, default=1.0
        The cost of one feature on one sample, or that cost in each stage.
    n_repeats, control_ratio, random_state, n_jobs, progress, **study
        See `power_curve`.

    Returns
    -------
    DataFrame
        One row per design: ``n_first``, ``n_second``, ``n_candidates``, ``n`` (all
        cases), ``n_measurements``, ``cost``, ``power``, ``power_se``, ``fdr``,
        ``fdr_se``.

    Examples
    --------
    >>> from skbiomarker import TTestSelector
    >>> designs = two_stage_power(
    ...     TTestSelector(), [(30, 70), (100, 0)], n_candidates=100, n_features=1000
    ... )
    >>> designs.n_measurements.tolist()
    [74000, 200000]
    """
    planner = _Planner(
        selector,
        SimulatedStudy(study, control_ratio),
        cost_per_sample,
        cost_per_measurement,
        n_jobs,
    )
    if n_candidates is None:
        n_candidates = planner.template.n_candidates
    seeds = spawn_seeds(random_state, check_count("n_repeats", n_repeats))
    return planner.evaluate(planner.designs(allocations, n_candidates), seeds, progress)


@dataclass(frozen=True, eq=False)
class TwoStageDesign:
    """The cheapest design that reaches a power, from `optimize_two_stage`.

    Attributes
    ----------
    n_first, n_second : int
        Cases in each stage; `n_second` is 0 if one stage is cheapest.
    n_candidates, n_measurements : int
    cost : float
    power, power_se, fdr, fdr_se : float
        From data sets that had no part in shortlisting the design.
    selector : selector
        Set up for this design.
    designs : DataFrame
        All that were simulated, as from `two_stage_power`, cheapest first.

    Examples
    --------
    >>> from skbiomarker import TTestSelector
    >>> best = optimize_two_stage(
    ...     TTestSelector(), allocations=[(40, 60)], n_candidates=100,
    ...     prevalence=1, n_features=500, random_state=0,
    ... )
    >>> best.selector.first_stage_size, best.cost
    (40, 52000.0)
    """

    n_first: int
    n_second: int
    n_candidates: int
    n_measurements: int
    cost: float
    power: float
    power_se: float
    fdr: float
    fdr_se: float
    selector: Any = field(repr=False)
    designs: pd.DataFrame = field(repr=False)


def optimize_two_stage(
    selector: Any,
    power: float = 0.8,
    *,
    allocations: Sequence[tuple[int, int]] | None = None,
    n_candidates: int | Sequence[int] | None = None,
    cost_per_sample: Price = 0.0,
    cost_per_measurement: Price = 1.0,
    n_repeats: int = 20,
    control_ratio: float = 1.0,
    random_state: RandomState = None,
    n_jobs: int | None = None,
    progress: bool = True,
    **study: Any,
) -> TwoStageDesign:
    """Find the cheapest design, of two stages or one, that reaches a power.

    Among many designs one can pass by luck, so it must pass again on new data sets.
    Designs that cost more than one that has passed are not simulated.

    Parameters
    ----------
    selector : TwoStageSelector, or a selector to use in both stages
    power : float, default=0.8
    allocations : sequence of pairs of int, optional
        By default 20 to 500 cases, with 15%, 30%, 50%, 70% or all in stage 1.
    n_candidates : int or sequence of int, optional
        By default 2.5%, 7.5% and 20% of the features.
    cost_per_sample, cost_per_measurement : float or pair of float
        See `two_stage_power`.
    n_repeats, control_ratio, random_state, n_jobs, progress, **study
        See `power_curve`.

    Returns
    -------
    TwoStageDesign

    Raises
    ------
    ValueError
        If no design reaches the power.

    Examples
    --------
    >>> from skbiomarker import TTestSelector
    >>> best = optimize_two_stage(
    ...     TTestSelector(), 0.8, allocations=[(5, 10), (30, 70), (100, 0)],
    ...     n_candidates=100, prevalence=1, n_features=500, random_state=0,
    ... )
    >>> best.n_first, best.n_second
    (30, 70)
    """
    check_target(power, study)
    simulator = SimulatedStudy(study, control_ratio)
    planner = _Planner(
        selector, simulator, cost_per_sample, cost_per_measurement, n_jobs
    )
    if allocations is None:
        totals = [n for n in _TOTALS if simulator.fits(n)] or _TOTALS[:1]
        splits = [(round(share * n), n) for n in totals for share in _FIRST_SHARES]
        allocations = [(first, n - first) for first, n in splits if first >= 5]
    if n_candidates is None:
        n_candidates = [
            max(1, round(s * planner.n_features)) for s in _CANDIDATE_SHARES
        ]
    designs = planner.designs(allocations, n_candidates)
    seeds = spawn_seeds(random_state, 2 * check_count("n_repeats", n_repeats))
    with progress_bar("Searching", None, progress) as bar:
        best, rows = planner.cheapest(designs, power, seeds, bar)

    table = pd.DataFrame(rows.values()).sort_values(
        "cost", kind="stable", ignore_index=True
    )
    if best is None:
        top = max(rows, key=lambda design: rows[design]["power"])
        raise ValueError(
            f"power={power:g} is out of reach: the best design, {top.n_first} + "
            f"{top.n_second} cases with {top.n_candidates} candidates, has "
            f"{rows[top]['power']:.2f}. Ask for less, or give larger allocations."
        )
    fields = {name: value for name, value in rows[best].items() if name != "n"}
    return TwoStageDesign(**fields, selector=planner.selector(best), designs=table)
