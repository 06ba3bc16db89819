"""Test again once the hidden factors are removed, keeping markers out of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .._validation import check_matrix
from ._factors import count_above_noise, leading_components, remove_factors, standardize
from ._fdr import adjust_pvalues
from ._study import Study, dense_block
from ._weighted_screen import (
    Edit,
    WeightedScreen,
    spread_evenly,
    weighted_screen,
    without_confounders,
)
from ._weights import FEWEST_FEATURES, Marker

Array = NDArray[np.float64]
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

    @cached_property
    def _panel(self) -> Array:
        n_samples, n_features = self.study.matrix.shape
        size = max(200, min(3000, 2**19 // n_samples), min(1000, n_features // 16))
        measured = self.raw.counts.sum(axis=0)[self.adjustable]
        enough = min(0.8 * n_samples, np.median(measured))
        features = spread_evenly(self.adjustable[measured >= enough], size)
        values = self.study.subset(features).values()
        self.rescale(dense_block(values, self.study.n_cases))
        return values

    @cached_property
    def _scaled(self) -> Array:
        return standardize(without_confounders(self.study, self._panel))[0]

    def estimate(self, excluded: NDArray[np.bool_] | None = None) -> Array:
        """Return the factors of the panel without its `excluded` features."""
        n_samples = len(self.study.order)
        df = n_samples - len(self.study.covariates) - self.study.strata.max() - 1
        count = min(10, (df + 1) // 15) if self.n_factors is None else self.n_factors
        fewest = FEWEST_FEATURES if self.n_factors is None else count + 1
        none = np.empty((0, n_samples))
        if count < 1 or len(self.adjustable) < fewest:
            return none
        scaled = self._scaled if excluded is None else self._scaled[~excluded]
        if len(scaled) < len(self._scaled) / 3:  # too few nulls to tell factors by
            return none
        directions, variances = leading_components(scaled, count)
        if self.n_factors is None:
            return directions[: count_above_noise(variances, scaled, df)]
        return directions

    def screen(self, factors: Array) -> WeightedScreen:
        """Test what `factors` leave of the adjustable features."""
        return self._screen(self.study.subset(self.adjustable), factors, self.rescale)

    def refine(self, factors: Array) -> Array:
        """Estimate the factors again without the features that look like markers.

        Markers in either direction count, since both leak the label into a factor.
        """
        panel = replace(
            self.study,
            matrix=check_matrix(self._panel.T),
            order=np.arange(len(self.study.order)),
            signs=(1, -1),
        )
        raw = _smallest(weighted_screen(panel, self.marker, lambda block: None))
        excluded = np.zeros(len(self._panel), dtype=bool)
        for _ in range(_ROUNDS):
            adjusted = _smallest(self._screen(panel, factors, lambda block: None))
            sides = np.minimum(2 * np.fmin(raw, adjusted), 1)
            suspects = np.fmin(*map(adjust_pvalues, sides)) <= SUSPECT_Q
            if np.count_nonzero(suspects != excluded) <= 0.1 * suspects.sum():
                break
            excluded, factors = suspects, self.estimate(suspects)
            if not len(factors):
                break
        return factors

    def _screen(self, study: Study, factors: Array, rescale: Edit) -> WeightedScreen:
        return weighted_screen(
            study, self.marker, rescale, lambda b: remove_factors(b.values, factors)
        )


def _smallest(screen: WeightedScreen) -> Array:
    return 2 * (screen.pvalue / screen.weight).min(axis=0)
