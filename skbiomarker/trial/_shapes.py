"""The candidate shapes of MCP-Mod, and their least-squares fits."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
from scipy import optimize

from .._typing import Floats
from .._validation import check_option
from ._emax import ED50_RANGE, emax_shape, fit_lines


@dataclass(frozen=True)
class Shape:
    """A curve through 0, and the bounds of the parameters that enter it nonlinearly.

    The first of those is a dose, bounded in units of the highest dose.
    """

    function: Callable[..., Floats]
    guess: str
    slope: str
    bounds: dict[str, tuple[float, float]] = field(default_factory=dict)


SHAPES = {
    "linear": Shape(lambda dose: dose, "None", "slope"),
    "emax": Shape(emax_shape, "a positive ED50", "emax", {"ed50": ED50_RANGE}),
    "sigemax": Shape(
        lambda dose, ed50, hill: emax_shape((dose / ed50) ** hill, 1),
        "a positive pair (ED50, Hill coefficient)",
        "emax",
        {"ed50": ED50_RANGE, "hill": (0.5, 10)},
    ),
    "exponential": Shape(
        lambda dose, delta: np.expm1(dose / delta),
        "a positive delta",
        "e1",
        {"delta": (0.1, 2)},
    ),
    "quadratic": Shape(lambda dose, delta: dose + delta * dose**2, "a delta", "b1"),
}


def guessed_shapes(name: str, guesses: Any, doses: Floats) -> dict[str, Floats]:
    """Return, by label, the values at `doses` under each guess for one shape."""
    shape = SHAPES[check_option("Each shape in models", name, SHAPES)]
    width = 1 if name == "quadratic" else len(shape.bounds)
    if width == 0 and (guesses is None or np.size(guesses) == 0):
        return {name: doses / doses.max()}
    problem = ValueError(
        f"models[{name!r}] must be {shape.guess}"
        f"{', or a list of them' if width else ''}; got {guesses!r}."
    )
    try:
        rows = np.asarray(guesses, dtype=float).reshape(-1, width)
    except (TypeError, ValueError):
        raise problem from None
    if not (rows.size and np.isfinite(rows).all()) or (
        shape.bounds and rows.min() <= 0
    ):
        raise problem
    curves = {}
    for row in rows:
        label = f"{name}({', '.join(f'{value:g}' for value in row)})"
        with np.errstate(over="ignore", invalid="ignore"):
            values = shape.function(doses, *row)
            scaled = values / abs(values).max()
        if not np.ptp(scaled) > 1e-12:
            raise ValueError(
                f"The shape {label} is flat or overflows at these doses. Give the "
                "guess in the units of dose."
            )
        curves[label if len(rows) > 1 else name] = scaled
    return curves


@dataclass(frozen=True)
class Curve:
    """A shape with its fitted parameters, the intercept and the slope first."""

    name: str
    parameters: dict[str, float]

    def effect(self, dose: Any) -> Floats:
        """Return the mean response at `dose` less that at dose 0."""
        _, slope, *others = self.parameters.values()
        if self.name == "quadratic":
            return slope * dose + others[0] * dose**2
        return slope * SHAPES[self.name].function(dose, *others)

    def target_dose(self, change: float, highest: float) -> float:
        """Find the least dose up to `highest` whose effect reaches `change`."""
        end = highest
        if self.name == "quadratic":  # the only shape that can turn back
            b1, b2 = self.parameters["b1"], self.parameters["b2"]
            if b2 * change < 0:
                end = np.clip(-b1 / (2 * b2), 0, highest)
        if self.effect(end) / change < 1:
            return np.nan
        return end * optimize.brentq(lambda x: self.effect(x * end) / change - 1, 0, 1)


def _profile(shape: Shape, doses: Floats, mean: Floats, whiten: Floats) -> Floats:
    """Find the nonlinear parameters: on a grid, then from its best point."""
    low, high = np.log(list(shape.bounds.values())).T
    low[0], high[0] = np.log(doses.max()) + np.array([low[0], high[0]])
    ones, y = whiten.sum(axis=1), whiten @ mean

    def fit(log_values: Floats) -> tuple[Floats, Floats]:
        x = shape.function(doses, *np.exp(log_values.T)[..., None]) @ whiten.T
        intercept, slope, rss = fit_lines(ones, x, y)
        return rss, y - intercept[:, None] * ones - slope[:, None] * x

    grid = np.array(list(product(*np.linspace(low, high, 50).T)))
    best = optimize.least_squares(
        lambda log_values: fit(log_values[None])[1][0],
        grid[fit(grid)[0].argmin()],
        bounds=(low, high),
        method="dogbox",
        ftol=1e-12,
    )
    return np.exp(best.x)


def fit_shape(
    name: str, doses: Floats, mean: Floats, whiten: Floats
) -> tuple[Curve, float]:
    """Minimise the squared length of ``whiten @ (mean - curve)``, and return it too."""
    shape = SHAPES[name]
    nonlinear = _profile(shape, doses, mean, whiten) if shape.bounds else np.empty(0)
    columns = {"e0": np.ones_like(doses)} | (
        {"b1": doses, "b2": doses**2}
        if name == "quadratic"
        else {shape.slope: shape.function(doses, *nonlinear)}
    )
    design = np.column_stack(list(columns.values()))
    scale = abs(design).max(axis=0)  # so that the unit of dose does not matter
    linear = np.linalg.lstsq(whiten @ (design / scale), whiten @ mean)[0] / scale
    residual = whiten @ (mean - design @ linear)
    values = np.r_[linear, nonlinear].tolist()
    parameters = dict(zip([*columns, *shape.bounds], values, strict=True))
    return Curve(name, parameters), float(residual @ residual)
