"""The size of a study, or its power, in words."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..feature_selection import METHODS
from ..model_selection import power_curve, recommend_design, required_sample_size
from ..model_selection._simulation import count_controls

_CANDIDATES_PER_MARKER = 200  # as in the simulator's defaults


def plan_study(
    methods: Sequence[str],
    *,
    power: float,
    sample_sizes: Sequence[int],
    alpha: float,
    n_markers: int | None,
    **simulation: Any,
) -> str:
    """Say how many cases reach `power` or, given `sample_sizes`, what they reach.

    `simulation` goes to `required_sample_size` or `power_curve`.
    """
    simulation["n_markers"] = n_markers or math.ceil(
        simulation["n_features"] / _CANDIDATES_PER_MARKER
    )
    selectors = {name: METHODS[name](alpha=alpha) for name in methods}
    if sample_sizes:
        n_cases = max(sample_sizes)
        answer = _curve(power_curve(selectors, sorted(set(sample_sizes)), **simulation))
    else:
        n_cases, answer = _sizes(selectors, power, simulation)
    n_controls = count_controls(n_cases, simulation["control_ratio"])
    advice = recommend_design(n_cases, n_controls, simulation["prevalence"] < 1)
    rule = (
        f"Of the classical tests, the published rule of thumb for {n_cases} cases is "
        f"{' or '.join(advice.methods)}. {advice.reason}"
    )
    return "\n\n".join(
        [_assumptions(alpha, simulation), answer, textwrap.fill(rule, 88)]
    )


def _assumptions(alpha: float, study: dict[str, Any]) -> str:
    strength = (
        f"to a sensitivity of {study['sensitivity']:g} at a specificity of "
        f"{study['specificity']:g}"
        if study["shift"] is None
        else f"by {study['shift']:g}"
    )
    return textwrap.fill(
        f"{study['n_markers']:,} of {study['n_features']:,} candidates are markers, "
        f"each raised in {100 * study['prevalence']:g}% of the cases, {strength}. "
        f"The noise is {study['noise']} and the false discovery rate {alpha:g}; "
        f"{study['n_repeats']} studies were simulated per size.",
        88,
    )


def _sizes(
    selectors: dict[str, Any], power: float, simulation: dict[str, Any]
) -> tuple[int, str]:
    """Return the fewest cases that any method needs, and a line on each method."""
    sizes, lines = [], []
    for name, selector in selectors.items():
        try:
            size = required_sample_size(selector, power, **simulation)
        except ValueError as error:  # one method may fall short where another does not
            failure = error
            lines.append(f"  {name}: {error}")
            continue
        low, high = size.interval
        sizes.append(size.n)
        span = f"{low} or more" if math.isinf(high) else f"{low} to {high}"
        lines.append(
            f"  {name}: {size.n} cases and {size.n_controls} controls "
            f"({span} cases, within the simulation's error)"
        )
    if not sizes:
        raise failure
    return min(sizes), "\n".join([f"To find {100 * power:g}% of the markers:", *lines])


def _curve(curve: pd.DataFrame) -> str:
    names = {"selector": "method", "n": "cases", "fdr": "FDR"}
    names |= {"power_se": "SE", "fdr_se": "SE"}
    return curve.rename(columns=names).to_string(index=False, float_format="%.3f")
