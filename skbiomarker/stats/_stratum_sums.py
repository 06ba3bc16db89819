"""The tail of a weighted sum over strata, from each stratum's own distribution."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._typing import Floats, Positions
from ._null._atoms import CHANCE, VALUE, VARIANCE
from ._null._law_sums import LawSums, SharedSum
from ._null._laws import Laws, Precision
from ._rank_statistics import RankStatistic
from ._ranking import Ranking, Ties, pattern_keys
from ._stratum_laws import stratum_laws


class Layer(NamedTuple):
    """Strata of like size: a row of `ranking` for each feature and stratum, in turn.

    `n_cases` and `n_controls` are the strata's sizes when no value is missing.
    """

    ranking: Ranking
    n_cases: NDArray[np.int64]
    n_controls: NDArray[np.int64]

    @property
    def sizes(self) -> NDArray[np.int64]:
        """The samples in each stratum."""
        return self.n_cases + self.n_controls

    def total(self, values: NDArray) -> NDArray:
        """Sum one value per row over each feature's strata."""
        return np.add.reduceat(values, np.arange(0, len(values), len(self.n_cases)))

    def rows_of(self, features: Positions) -> Positions:
        """Return the rows of these features, with the axes (feature, stratum)."""
        return features[:, None] * len(self.n_cases) + np.arange(len(self.n_cases))

    @property
    def varies(self) -> NDArray[np.bool_]:
        """Flag the rows whose statistic a relabelling can change."""
        _, n_blocks, n1, n0 = self.ranking.ties
        return (n_blocks > 1) & (n1 > 0) & (n0 > 0)


def stratum_weights(
    statistic: RankStatistic, n1: NDArray, n0: NDArray
) -> tuple[Floats, Floats]:
    """Return a stratum's weight (van Elteren 1960), and that per raw unit."""
    pairs = n1 * n0
    weight = (pairs > 0) * 1.0 if statistic.is_additive else pairs / (n1 + n0 + 1)
    return weight, weight / np.maximum(statistic.unit(n1, n0), 1)


def own_tails(
    statistic: RankStatistic,
    layers: list[Layer],
    features: Positions,
    observed: Floats,
    precision: Precision,
) -> Floats:
    """Refer the sum over each feature's strata that vary to its own distribution."""
    parts, members, count = [], [], 0
    for layer in layers:
        rows = layer.rows_of(features)
        own, varies = np.full(rows.shape, -1), layer.varies[rows]
        if varies.any():
            ties, pattern = _patterns(layer.ranking.ties, rows[varies])
            parts.append(_weighted_laws(statistic, ties, precision))
            own[varies], count = count + pattern, count + len(ties.ends)
        members.append(own)
    laws = Laws(*map(np.concatenate, zip(*parts, strict=True)))
    sums = LawSums(laws, np.sort(np.hstack(members)))
    return sums.tails(observed, precision)


def untied_tails(
    statistic: RankStatistic,
    layers: list[Layer],
    observed: Floats,
    precision: Precision,
) -> Floats:
    """Refer sums to the one distribution of all features without ties or gaps."""
    sizes = np.hstack([(layer.n_cases, layer.n_controls) for layer in layers])
    key = np.sort(sizes[0] << 32 | sizes[1]).tobytes()
    return _untied_sum(statistic, key, precision).tails(observed, precision)


@lru_cache(maxsize=32)
def _untied_sum(statistic: RankStatistic, key: bytes, precision: Precision) -> LawSums:
    designs, members = np.unique(np.frombuffer(key, np.int64), return_inverse=True)
    n1, n0 = np.divmod(designs, 2**32)
    ends = np.tile(np.arange((n1 + n0).max() + 1, dtype=np.int32), (len(n1), 1))
    ties = Ties(ends, n1 + n0, n1, n0)
    return SharedSum(_weighted_laws(statistic, ties, precision), members)


def _patterns(ties: Ties, rows: Positions) -> tuple[Ties, Positions]:
    """Return the distinct rows, in an order that no other feature can change."""
    own = Ties._make(field.take(rows, axis=0) for field in ties)
    pattern, keys = pd.factorize(pattern_keys(*own), sort=True)
    example = np.empty(len(keys), np.intp)
    example[pattern] = np.arange(len(rows))
    return Ties._make(field[example] for field in own), pattern


def _weighted_laws(statistic: RankStatistic, ties: Ties, precision: Precision) -> Laws:
    atoms, lengths = laws = stratum_laws(statistic, ties, precision)
    per_raw = stratum_weights(statistic, *ties[2:])[1].repeat(lengths)
    totals = np.add.reduceat(atoms[:, CHANCE], lengths.cumsum() - lengths)
    atoms[:, CHANCE] /= totals.repeat(lengths)
    atoms[:, VALUE] *= per_raw
    atoms[:, VARIANCE] *= per_raw**2
    return laws
