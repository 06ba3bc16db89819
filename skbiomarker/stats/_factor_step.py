"""Test again once the hidden factors are removed, keeping markers out of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .._typing import Floats
from .._validation import check_matrix
from ._block import dense_block
from ._factors import count_above_noise, leading_components, remove_factors, standardize
from ._fdr import adjust_pvalues
from ._study import Study
from ._weighted_screen import (
    Edit,
    WeightedScreen,
    spread_evenly,
    unchanged,
    weighted_screen,
    without_confounders,
)
from ._weights import FEWEST_FEATURES, Marker

SUSPECT_Q = 0.3
_ROUNDS = 3


@dataclass(frozen=True)
class FactorStep:
    """Factors are rows over the samples, estimated from a panel of the features.

    `n_factors` is None to count the factors that stand above noise.
    """

    study: Study
    raw: WeightedScreen
    marker: Marker
    rescale: Edit
    n_factors: int | None

    @cached_property
    def adjustable(self) -> NDArray[np.intp]:
        """The features that a regression suits: half measured, and with few ties."""
        is_measured = 2 * self.raw.counts.sum(axis=0) >= len(self.study.order)
        is_tested = ~np.isnan(self.raw.pvalue[0, 0])
        return np.flatnonzero(is_tested & is_measured & (self.raw.tied_share <= 0.2))

    def _read_panel(self) -> Floats:
        n_samples, n_features = self.study.matrix.shape
        size = max(200, min(3000, 2**19 // n_samples), min(1000, n_features // 40))
        measured = self.raw.counts.sum(axis=0)[self.adjustable]
        enough = min(0.8 * n_samples, np.median(measured))
        features = spread_evenly(self.adjustable[measured >= enough], size)
        values = self.study.subset(features).values()
        self.rescale(dense_block(values, self.study.n_cases))
        return values

    def estimate(self, panel: Floats | None = None) -> Floats:
        """Return the factors of the whole panel, or of a part of it."""
        n_samples = len(self.study.order)
        df = n_samples - len(self.study.covariates) - self.study.strata.max() - 1
        count = min(10, (df + 1) // 15) if self.n_factors is None else self.n_factors
        fewest = FEWEST_FEATURES if self.n_factors is None else count + 1
        if count < 1 or len(self.adjustable) < fewest:
            return np.empty((0, n_samples))
        panel = self._read_panel() if panel is None else panel
        scaled = standardize(without_confounders(self.study, panel))[0]
        components = leading_components(scaled, count)
        if self.n_factors is None:
            count = count_above_noise(components, scaled, df)
        return components.directions[:count]

    def screen(self, factors: Floats) -> WeightedScreen:
        """Return the raw tests, followed by those of what `factors` leave.

        An adjustable feature gives half of its budget to each pair.
        """
        raw, where = self.raw, np.s_[..., self.adjustable]
        new = self._screen(self.study.subset(self.adjustable), factors, self.rescale)
        pvalue, weight, z, share = tests = [np.stack([each, each]) for each in raw[:4]]
        # A hit must lean the way that was asked for in the data as given, too.
        agrees = (raw.pvalue[where] < 0.5) & ~np.isnan(new.pvalue)
        pvalue[1][where] = np.where(agrees, new.pvalue, 1)
        z[1][where] = np.where(agrees, new.z, 0)
        share[1][where] = new.responder_share
        weight[0] = _evenly_shared(raw.weight)
        weight[1] = 0 * weight[0]
        weight[0][where] /= 2
        budget = weight[0][where].sum(axis=0).mean(axis=-1, keepdims=True)
        weight[1][where] = np.nan_to_num(_evenly_shared(new.weight)) * budget
        joined = (each.reshape(-1, *each.shape[2:]) for each in tests)
        return WeightedScreen._make([*joined, *raw[4:]])

    def label_qvalues(self, factors: Floats) -> Floats:
        """Test the factors themselves: many markers that move together form one."""
        screen = weighted_screen(self._as_study(factors), self.marker, unchanged)
        return adjust_pvalues(np.minimum(2 * _smallest(screen).min(axis=0), 1))

    def refine(self, factors: Floats, is_suspect: NDArray[np.bool_]) -> Floats:
        """Estimate the factors again without the features that look like markers.

        Markers in either direction count, since both leak the label into a factor.
        Suspect factors are left in at first, as they would hide their own markers.
        """
        values, removed = self._read_panel(), factors[~is_suspect]
        panel = self._as_study(values)
        raw = _smallest(weighted_screen(panel, self.marker, unchanged))
        excluded = np.zeros(len(values), dtype=bool)
        for _ in range(_ROUNDS):
            adjusted = _smallest(self._screen(panel, removed, unchanged))
            sides = np.minimum(2 * np.fmin(raw, adjusted), 1)
            suspects = np.fmin(*map(adjust_pvalues, sides)) <= SUSPECT_Q
            if np.count_nonzero(suspects != excluded) <= 0.1 * suspects.sum():
                break
            excluded = suspects
            if excluded.mean() > 2 / 3:  # too few nulls to tell factors by
                return factors[:0]
            factors = removed = self.estimate(values[~excluded])
            if not len(factors):
                break
        return factors

    def _as_study(self, rows: Floats) -> Study:
        order, matrix = np.arange(rows.shape[1]), check_matrix(rows.T)
        return replace(self.study, matrix=matrix, order=order, signs=(1, -1))

    def _screen(self, study: Study, factors: Floats, rescale: Edit) -> WeightedScreen:
        return weighted_screen(
            study, self.marker, rescale, lambda b: remove_factors(b.values, factors)
        )


def _smallest(screen: WeightedScreen) -> Floats:
    return (screen.pvalue / screen.weight).min(axis=0)


def _evenly_shared(weight: Floats) -> Floats:
    """Leave the shift test at least half of the budget.

    Data with factors are real data, in which many features look like mixtures that
    have nothing to do with the disease.
    """
    parts = np.nanmean(weight, axis=-1, keepdims=True)
    tail_part = np.minimum(parts[1], 0.5)
    return weight / parts * np.array([1 - tail_part, tail_part])
