"""The Emax curve, fitted as one straight line for each ED50 on a grid."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from .._typing import Floats
from ._checks import check_spread
from ._groups import Groups
from ._normal import draw_fraction, mixture_passes, prob_margin_above
from ._posterior import Posterior, Question

ED50_RANGE = 0.001, 1.5  # times the highest dose
_ED50_GRID = np.geomspace(*ED50_RANGE, 200)


def emax_shape(dose: Any, ed50: Any) -> Floats:
    """Return the part of the maximal effect that `dose` gives."""
    return dose / (ed50 + dose)


def fit_lines(ones: Floats, x: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    """Regress `y` on `ones` and each row of `x`, all three already weighted.

    The intercepts, slopes and residual sums of squares have the leading axes of `y`
    and then one entry per row of `x`.
    """
    x_mean, y_mean = x @ ones / (ones @ ones), y[..., None, :] @ ones / (ones @ ones)
    x, y = x - x_mean[:, None] * ones, y - y_mean * ones
    # A row that is constant explains nothing.
    slope = y @ x.T / (x**2).sum(axis=1).clip(min=np.finfo(float).tiny)
    residual = y[..., None, :] - slope[..., None] * x
    rss = np.einsum("...i,...i", residual, residual)
    return y_mean - slope * x_mean, slope, rss


class EmaxFit:
    """Log ratio = e0 + emax * amount / (ed50 + amount), with one standard deviation.

    The amounts are doses or exposures, as `kind` says in errors. The last axis of
    every array runs over the grid of ED50.
    """

    def __init__(self, groups: Groups, kind: str) -> None:
        amounts, n = groups.doses, groups.n
        if len(amounts) < 3 or n.sum() < 4:
            raise ValueError(
                f"An Emax curve needs at least 3 different {kind} and 4 patients; got "
                f"{len(amounts)} and {n.sum()}. Analyse each dose on its own instead."
            )
        mean, squares = groups.moments()
        self.n, self.df = n.sum(), n.sum() - 2
        self.ed50 = _ED50_GRID * amounts.max()
        x = emax_shape(amounts, self.ed50[:, None])
        self.x_mean = x @ n / self.n
        self.x_squares = (x - self.x_mean[:, None]) ** 2 @ n
        root_n = np.sqrt(n)
        self.e0, self.emax, lack_of_fit = fit_lines(root_n, x * root_n, mean * root_n)
        self.rss = lack_of_fit + squares.sum(axis=-1, keepdims=True)
        self.sd = np.sqrt(self.rss / self.df)
        check_spread(self.sd, " about the Emax curve")
        self.weight = special.softmax(-self.df / 2 * np.log(self.rss), axis=-1)

    def draw_grid_points(self, n_draws: int, rng: np.random.Generator) -> Any:
        """Draw positions on the grid by their weight."""
        return rng.choice(len(self.ed50), n_draws, p=self.weight)

    def at(self, doses: Floats, limit: float) -> "EmaxPosterior":
        """Return the posterior of the share who respond at `doses`."""
        x = emax_shape(doses[:, None], self.ed50)
        fitted = self.e0[..., None, :] + self.emax[..., None, :] * x
        leverage = 1 / self.n + (x - self.x_mean) ** 2 / self.x_squares
        margin = (limit - fitted) / self.sd[..., None, :]
        return EmaxPosterior(self, margin, 1 / leverage)


@dataclass(frozen=True)
class EmaxPosterior(Posterior):
    """A mixture of normal posteriors, whose arrays end in the axes (dose, ED50)."""

    fit: EmaxFit
    margin: Floats
    n: Floats

    def _average(self, values: Floats) -> Floats:
        return (values * self.fit.weight[..., None, :]).sum(axis=-1).clip(max=1)

    def fraction(self) -> Floats:
        return self._average(special.ndtr(self.margin))

    def prob_target(self, target: float) -> Floats:
        bound = special.ndtri(target)
        return self._average(prob_margin_above(bound, self.margin, self.n, self.fit.df))

    def passes(self, target: float, min_prob: float) -> NDArray[np.bool_]:
        bound, weight = special.ndtri(target), self.fit.weight[:, None]
        return mixture_passes(bound, self.margin, self.n, self.fit.df, weight, min_prob)

    def describe(
        self, question: Question, n_draws: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats, Floats]:
        points = self.fit.draw_grid_points(n_draws, rng)
        margin, n = self.margin.T[points], self.n.T[points]
        answer = question.answer(
            draw_fraction(margin, n, self.fit.df, margin.shape, rng)
        )
        return answer["ci_low"], answer["ci_high"], answer["prob_next"]
