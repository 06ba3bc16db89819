"""The tail of a weighted sum over strata, from each stratum's own distribution."""

import math
from collections.abc import Hashable, Iterator
from functools import cache, lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel
from .._typing import Floats
from ._rank_statistics import KolmogorovSmirnov, PartialAUC, RankStatistic
from ._ranking import Ranking, Ties, group_by_key, pattern_keys

Rows = NDArray[np.intp]


class Term(NamedTuple):
    """One stratum: the features that it informs, their ranking and their raw values."""

    rows: Rows
    ranking: Ranking
    raw: Floats


def stratum_weights(
    statistic: RankStatistic, n1: NDArray, n0: NDArray
) -> tuple[Floats, Floats]:
    """Return a stratum's weight (van Elteren 1960), and that per raw unit."""
    weight = np.ones(np.shape(n1)) if statistic.is_additive else n1 * n0 / (n1 + n0 + 1)
    return weight, weight / statistic.unit(n1, n0)


def _patterns(
    terms: list[Term], wanted: NDArray[np.bool_]
) -> Iterator[tuple[int, Rows, Floats, Rows, Ties]]:
    """Per stratum: the features wanted, their raw values and their rows in `Ties`."""
    for stratum, (rows, ranking, raw) in enumerate(terms):
        if (own := np.flatnonzero(wanted[rows])).size:
            keys = pattern_keys(*ranking.ties)[own]
            _, first, pattern = np.unique(keys, return_index=True, return_inverse=True)
            distinct = Ties._make(field[own[first]] for field in ranking.ties)
            yield stratum, rows[own], raw[own], pattern, distinct


def _keys(ties: Ties) -> Iterator[tuple[bytes, int]]:
    for ends, n_blocks, n1 in zip(*ties[:2], ties.n_cases.tolist(), strict=True):
        yield ends[: n_blocks + 1].tobytes(), n1


def enumerated_tails(
    statistic: RankStatistic, terms: list[Term], wanted: NDArray[np.bool_]
) -> Floats:
    """List every value that the sum can take."""
    observed, tails = np.zeros((2, len(wanted)))
    members = np.full((len(wanted), len(terms)), -1)
    codes: dict[tuple[bytes, int], int] = {}
    for stratum, features, raw, pattern, ties in _patterns(terms, wanted):
        observed[features] += raw * stratum_weights(statistic, *ties[2:])[1][pattern]
        own = [codes.setdefault(key, len(codes)) for key in _keys(ties)]
        members[features, stratum] = np.take(own, pattern)
    atoms = [_atoms(statistic, *key) for key in codes]
    members.sort()
    features = np.flatnonzero(wanted)
    kinds = np.unique(members[features], axis=0, return_inverse=True)[1].ravel()
    for group in (features[group] for group in group_by_key(kinds)):
        sums: Floats = np.zeros(1)
        chances: NDArray = np.ones(1)
        for values, shares in (atoms[m] for m in members[group[0]] if m >= 0):
            sums, same = np.unique(np.add.outer(sums, values), return_inverse=True)
            chances = np.bincount(same.ravel(), np.outer(chances, shares).ravel())
        lowered = observed[group] - 1e-11 * np.abs(sums).max()
        tails[group] = chances[::-1].cumsum()[::-1][np.searchsorted(sums, lowered)]
    return tails[wanted]


@lru_cache(maxsize=32)
def _subsets(n: int, k: int) -> NDArray[np.int32]:
    return np.array(list(combinations(range(n), k)), np.int32)


@lru_cache(maxsize=4096)
def _atoms(statistic: RankStatistic, pattern: bytes, n1: int) -> tuple[Floats, Floats]:
    """Return the weighted values of one stratum over its relabellings, with chances."""
    ends = np.frombuffer(pattern, np.int32)
    n0 = int(ends[-1]) - n1
    chosen = _subsets(n1 + n0, min(n1, n0))
    passed = np.asarray((chosen[:, :, None] < ends).sum(axis=1), np.int32)
    sizes = (np.full(len(chosen), size) for size in (len(ends) - 1, n1, n0))
    ties = Ties(np.tile(ends, (len(chosen), 1)), *sizes)
    cases = passed if n1 <= n0 else ends - passed
    raw = statistic.observe(Ranking(ties, cases, np.ones(len(chosen), bool)))
    values, ways = np.unique(raw, return_counts=True)
    per_raw = stratum_weights(statistic, ties.n_cases[:1], ties.n_controls[:1])[1]
    return values * per_raw, ways / len(chosen)


def gridded_tails(
    statistic: RankStatistic,
    terms: list[Term],
    wanted: NDArray[np.bool_],
    sd: float,
    per_sd: float,
) -> Floats:
    """Round each term to points, `per_sd` of them to a typical `sd`, and convolve."""
    observed = np.zeros(len(wanted), np.int64)
    members = np.full((len(wanted), len(terms)), -1)
    tables, count = [], 0
    terms = [_without_slight_ties(statistic, term) for term in terms]
    for stratum, features, raw, pattern, ties in _patterns(terms, wanted):
        table = _distributions(statistic, ties, sd / per_sd, per_sd)
        observed[features] += _points(table, pattern, raw)
        members[features, stratum] = count + pattern
        tables.append(table)
        count += len(table)
    return _convolved_tails(np.concatenate(tables), members[wanted], observed[wanted])


def _without_slight_ties(statistic: RankStatistic, term: Term) -> Term:
    """Let a large stratum whose ties are all short share the untied distribution.

    Ties only narrow these distributions, so that errs, slightly, on the safe side.
    """
    ends, n_blocks, n1, n0 = ties = term.ranking.ties
    if isinstance(statistic, PartialAUC):
        depth = statistic.top * (n1 + n0)
        longest = np.where(statistic.top * np.minimum(n1, n0) >= 10, depth / 4, 0)
    elif isinstance(statistic, KolmogorovSmirnov):
        depth, longest = n1 + n0, np.sqrt(np.minimum(n1, n0)) / 4
    else:
        return term
    if longest.max() < 2:
        return term
    counts = np.arange(ends.shape[1] - 1) < n_blocks[:, None]
    counts &= ends[:, :-1] < 4 * depth[:, None]
    is_slight = (np.diff(ends) * counts).max(axis=1) <= longest
    ties = ties._replace(n_blocks=np.where(is_slight, 0, n_blocks))
    return term._replace(ranking=term.ranking._replace(ties=ties))


@cache
def _levels(per_sd: float) -> Floats:
    """Space levels evenly up to 5 SDs, and by a constant ratio from there to 40."""
    far = np.exp(np.arange(np.log(5), np.log(40), 0.8 / per_sd))
    return np.append(np.arange(-3.5, 5, 1 / per_sd), far)


@lru_cache(maxsize=4096)
def _cache_slot(*key: Hashable) -> list[Floats]:
    return []


def _distributions(
    statistic: RankStatistic, ties: Ties, step: float, per_sd: float
) -> Floats:
    """Return, per row and level: the lowest raw value, the points and the chance."""
    keys = zip(_keys(ties), ties.n_controls.tolist(), strict=True)
    slots = [_cache_slot(statistic, *key, step, per_sd) for key in keys]
    if new := [i for i, slot in enumerate(slots) if not slot]:
        own = Ties._make(field[new] for field in ties)
        per_point = step / stratum_weights(statistic, *own[2:])[1][:, None]
        mean, sd = statistic.null_scale(*own[2:])
        levels = np.rint((mean[:, None] + sd[:, None] * _levels(per_sd)) / per_point)
        borders = (levels - 0.5) * per_point
        queries = np.arange(len(new)).repeat(levels.shape[1] - 1)
        tails = statistic.tails(own, queries, borders[:, 1:].ravel())
        tails = np.insert(tails.reshape(len(new), -1), 0, 1, axis=1)
        chances = -np.diff(np.minimum.accumulate(tails, axis=1), append=0)
        for i, *table in zip(new, borders, levels, chances, strict=True):
            slots[i][:] = [np.array(table)]
    return np.array([slot[0] for slot in slots])


@kernel
def _points(tables: Floats, which: NDArray[np.intp], raw: Floats) -> NDArray[np.int64]:
    points = np.empty(len(raw), np.int64)
    for j in range(len(raw)):
        table, level = tables[which[j]], 0
        while level + 1 < table.shape[1] and table[0, level + 1] <= raw[j]:
            level += 1
        points[j] = table[1, level]
    return points


@kernel
def _convolved_tails(tables: Floats, members: NDArray, observed: NDArray) -> Floats:
    """Return P(sum of a draw from each of ``members[j]`` >= ``observed[j]``).

    A member of -1 stands for a stratum that the feature lacks.
    """
    tails = np.empty(len(members))
    pmf = np.ones(1)
    lowest = n_terms = 0
    for j in range(len(members)):
        changes = j == 0
        for stratum in range(members.shape[1]):
            changes |= members[j, stratum] != members[j - 1, stratum]
        if changes:
            pmf, lowest, n_terms = np.ones(1), 0, 0
            for member in members[j]:
                if member < 0:
                    continue
                points, chances = tables[member, 1], tables[member, 2]
                first, last = 0, len(points) - 1
                while first < last and not chances[first] > 0:
                    first += 1
                while first < last and not chances[last] > 0:
                    last -= 1
                n_terms += first < last
                grown = np.zeros(len(pmf) + int(points[last] - points[first]))
                for at in range(first, last + 1):
                    shifted, chance = (
                        grown[int(points[at] - points[first]) :],
                        chances[at],
                    )
                    for i in range(len(pmf) if chance > 0 else 0):
                        shifted[i] += chance * pmf[i]
                pmf, lowest = grown, lowest + int(points[first])
            for i in range(len(pmf) - 2, -1, -1):
                pmf[i] += pmf[i + 1]
        # Sums that are equal before rounding must count, so allow twice its error.
        slack = round(0.8 * math.sqrt(n_terms)) if n_terms > 1 else 0
        tails[j] = pmf[min(max(0, observed[j] - slack - lowest), len(pmf) - 1)]
    return tails
