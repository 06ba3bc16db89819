"""The rank statistics: how each is observed, scaled and referred to its null."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._typing import Floats
from ._null._hypergeometric import log_factorials
from ._null._ks import hidden_lead, ks_tails, largest_lead
from ._null._linear import linear_tails
from ._null._pauc import controls_in_reach, partial_areas, pauc_tails
from ._null._score_sums import (
    outranked_pairs,
    rank_variance_lost,
    score_sums,
    score_variance_lost,
)
from ._null._sensitivity import cases_above_cutoff, sensitivity_tails
from ._rank_scores import wilcoxon_scores
from ._ranking import EXACT_UP_TO, Ranking, Ties

# The untied null distribution serves at any p-value, only above 0.05, or not at all.
SLIGHT, LIGHT, HEAVY = range(3)
# Their limits for a sum. Losing 0.15% of the variance moves a tail of 1e-8 by 2%.
_LOST_VARIANCE = np.array([0.0015, 0.005])


def distinct_designs(n1: NDArray, n0: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Return a code for each pair of group sizes, and the sizes behind each code."""
    keys = n1 << 32 | n0
    if (keys == keys[0]).all():
        return np.zeros(len(keys), np.intp), n1[:1].copy(), n0[:1].copy()
    which, keys = pd.factorize(keys)
    return which, keys >> 32, keys & (2**32 - 1)


class RankStatistic(ABC):
    """A statistic of a `Ranking`. In every method n1 and n0 count cases and controls.

    Its *raw* value is in whatever unit suits its null distribution.
    """

    #: The share of the controls after which the ranking no longer matters.
    top: float = 1.0
    #: The number of samples up to which p-values are exact.
    exact_up_to: int = EXACT_UP_TO
    #: Whether strata are combined by a plain sum, and not by a weighted mean.
    is_additive: ClassVar[bool] = False
    #: Whether a screen computes the p-value, and not only the raw value.
    has_pvalue: ClassVar[bool] = True

    @abstractmethod
    def observe(self, ranking: Ranking) -> Floats:
        """Return each feature's raw value."""

    @abstractmethod
    def tails(self, ties: Ties, rows: NDArray[np.intp], thresholds: Floats) -> Floats:
        """Return P(raw value of feature ``rows[i]`` >= ``thresholds[i]``)."""

    @abstractmethod
    def null_scale(self, n1: Any, n0: Any) -> tuple[Any, Any]:
        """Return roughly the mean and SD of the raw value under the null."""

    def weigh_ties(self, ties: Ties, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """Tell whether each feature's ties are `SLIGHT`, `LIGHT` or `HEAVY`."""
        return np.full(len(rows), HEAVY)

    def as_untied(self, raw: Floats) -> Floats:
        """Round raw values down to ones that can occur without ties."""
        return raw

    def unit(self, n1: Any, n0: Any) -> Any:
        """Return the raw value that is reported as 1."""
        return n1 * n0

    def grid_step(self, n1: Any, n0: Any) -> Any:
        """Return the spacing at which untied tails may be interpolated, or 0."""
        return np.zeros(np.shape(n1))

    def for_strata(self) -> Self:
        """Return the variant that is applied to each stratum."""
        return self


def _count_above(fpr: float, n1: Any, n0: Any) -> tuple[Any, Any]:
    """Return the mean and SD of the cases above the (1 + fpr n0)-th control."""
    share = np.minimum(np.floor(fpr * n0) + 1, n0) / (n0 + 1)
    return n1 * share, np.sqrt(n1 * share * (1 - share) * (n1 + n0 + 1) / (n0 + 2))


@dataclass(frozen=True)
class Sensitivity(RankStatistic):
    """The cases above the cut-off that lets a share `top` of the controls through."""

    top: float

    def observe(self, ranking: Ranking) -> Floats:
        ends, n_blocks, _, n_controls = ranking.ties
        return cases_above_cutoff(ends, n_blocks, n_controls, ranking.cases, self.top)

    def tails(self, ties: Ties, rows: NDArray[np.intp], thresholds: Floats) -> Floats:
        table = log_factorials((ties.n_cases + ties.n_controls).max())
        return sensitivity_tails(*ties, rows, thresholds, self.top, table)

    def null_scale(self, n1: Any, n0: Any) -> tuple[Any, Any]:
        return _count_above(self.top, n1, n0)

    def unit(self, n1: Any, n0: Any) -> Any:
        return n1


@dataclass(frozen=True)
class PartialAUC(RankStatistic):
    """The area under the ROC curve up to a false-positive rate of `top`."""

    top: float

    def observe(self, ranking: Ranking) -> Floats:
        ends, n_blocks, _, n_controls = ranking.ties
        reach = controls_in_reach(self.top, n_controls)
        return partial_areas(ends, n_blocks, ranking.cases, reach)

    def tails(self, ties: Ties, rows: NDArray[np.intp], thresholds: Floats) -> Floats:
        return pauc_tails(ties, rows, thresholds, self.top)

    def null_scale(self, n1: Any, n0: Any) -> tuple[Any, Any]:
        mean, sd = _count_above(self.top / 2, n1, n0)
        return mean * self.top * n0, 0.7 * sd * self.top * n0

    def grid_step(self, n1: Any, n0: Any) -> Any:
        steps = np.floor(self.null_scale(n1, n0)[1] / 128)
        return np.where((np.maximum(n1, n0) > 500) & (steps > 1), steps, 0.0)


@dataclass(frozen=True)
class KolmogorovSmirnov(RankStatistic):
    """The largest lead of the cases' share over the controls', down the ranking."""

    def observe(self, ranking: Ranking) -> Floats:
        return largest_lead(*ranking.ties, ranking.cases)

    def tails(self, ties: Ties, rows: NDArray[np.intp], thresholds: Floats) -> Floats:
        return ks_tails(*ties, rows, thresholds)

    def weigh_ties(self, ties: Ties, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        # Ties only hide leads, so the untied tail is never too small.
        return LIGHT + (hidden_lead(ties.ends, ties.n_blocks, rows) > 0.02)

    def null_scale(self, n1: Any, n0: Any) -> tuple[Any, Any]:
        scale = np.sqrt(n1 * n0 * (n1 + n0 + 0.0))
        return 0.55 * scale, 0.33 * scale

    def grid_step(self, n1: Any, n0: Any) -> Any:
        lattice = np.gcd(n1, n0)
        steps = np.floor(self.null_scale(n1, n0)[1] / 50 / lattice)
        return np.where((np.maximum(n1, n0) > 500) & (steps > 1), steps * lattice, 0.0)


@dataclass(frozen=True)
class AUC(RankStatistic):
    """The pairs in which the case outranks the control, ties counting one half."""

    @staticmethod
    def _scores(ties: Ties) -> tuple[Floats, NDArray[np.int64], float]:
        scores = wilcoxon_scores(int((ties.n_cases + ties.n_controls).max()))
        return scores, np.zeros(len(ties.ends), np.int64), 0.5

    def observe(self, ranking: Ranking) -> Floats:
        return outranked_pairs(*ranking.ties[:2], ranking.cases)

    def tails(self, ties: Ties, rows: NDArray[np.intp], thresholds: Floats) -> Floats:
        n1, n0 = ties.n_cases[rows], ties.n_controls[rows]
        sums = thresholds - n1 * (n0 + (n1 + 1) / 2)
        return linear_tails(ties, rows, sums, *self._scores(ties))

    def weigh_ties(self, ties: Ties, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        return _LOST_VARIANCE.searchsorted(rank_variance_lost(*ties[:2], rows))

    def as_untied(self, raw: Floats) -> Floats:
        return np.floor(raw)

    def null_scale(self, n1: Any, n0: Any) -> tuple[Any, Any]:
        return n1 * n0 / 2, np.sqrt(n1 * n0 * ((n1 + n0 + 1) / 12))

    def grid_step(self, n1: Any, n0: Any) -> Any:
        steps = np.floor(self.null_scale(n1, n0)[1] / 128)
        return np.where((n1 + n0 > 500) & (steps > 1), steps, 0.0)


@dataclass(frozen=True)
class ScoreSum(RankStatistic):
    """The sum of the cases' scores.

    ``cumulative_scores(n1, n0)[t]`` is the total score of the t highest ranks.
    """

    cumulative_scores: Callable[[int, int], Floats]
    lattice: float = 0.0
    exact_up_to: int = EXACT_UP_TO
    is_additive = True

    def _tables(self, n1: Any, n0: Any) -> tuple[list[Floats], NDArray[np.intp]]:
        which, cases, controls = distinct_designs(*np.atleast_1d(n1, n0))
        tables = map(self.cumulative_scores, cases.tolist(), controls.tolist())
        return list(tables), which

    def _scores(self, ties: Ties) -> tuple[Floats, NDArray[np.int64], float]:
        tables, which = self._tables(ties.n_cases, ties.n_controls)
        offsets = np.cumsum([0, *map(len, tables)])
        joined = tables[0] if len(tables) == 1 else np.concatenate(tables)
        return joined, offsets[which], self.lattice

    def observe(self, ranking: Ranking) -> Floats:
        ties = ranking.ties
        return score_sums(ties.ends, ties.n_blocks, ranking.cases, *self._scores(ties))

    def tails(self, ties: Ties, rows: NDArray[np.intp], thresholds: Floats) -> Floats:
        scores = self._scores(ties)
        return linear_tails(ties, rows, thresholds, *scores, self.exact_up_to)

    def weigh_ties(self, ties: Ties, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        lost = rank_variance_lost(*ties[:2], rows)
        if lost.min() <= _LOST_VARIANCE[-1]:
            scores = self._scores(ties)[:2]
            lost = np.maximum(lost, score_variance_lost(*ties[:2], rows, *scores))
        return _LOST_VARIANCE.searchsorted(lost)

    def null_scale(self, n1: Any, n0: Any) -> tuple[Any, Any]:
        tables, which = self._tables(n1, n0)
        moments = np.array([(s.mean(), s.var()) for s in map(np.diff, tables)])
        mean, variance = moments[which].T.reshape(2, *np.shape(n1))
        return n1 * mean, np.sqrt(variance * n1 * n0 / (n1 + n0 - 1))

    def unit(self, n1: Any, n0: Any) -> Any:
        return 1.0

    def grid_step(self, n1: Any, n0: Any) -> Any:
        return np.where(
            n1 + n0 > self.exact_up_to, np.sqrt(n1 * n0 / (n1 + n0)) / 128, 0.0
        )

    def for_strata(self) -> Self:
        # On a lattice, the sums of a small stratum are few enough to list quickly.
        return replace(self, lattice=1 / 16)
