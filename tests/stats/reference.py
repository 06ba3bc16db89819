"""Slow, obvious versions of the rank statistics and of their null distributions."""

import math
from collections import Counter
from fractions import Fraction
from functools import partial
from itertools import combinations

import numpy as np
from scipy.special import comb

from skbiomarker import stats

T_TESTS = {
    "t": stats.t_test,
    "welch": stats.welch_test,
    "moderated-t": stats.moderated_t_test,
}
RANK_TESTS = {
    "ks": stats.ks_test,
    "mann-whitney": stats.mann_whitney_test,
    "auc": stats.auc_test,
    "pauc": partial(stats.pauc_test, max_fpr=0.25),
    "sensitivity": partial(stats.sensitivity_test, specificity=0.75),
    "tail": stats.tail_test,
}
TESTS = T_TESTS | RANK_TESTS
SHAPES = {
    "untied": lambda n, rng: rng.normal(size=n),
    "rounded": lambda n, rng: (4 * rng.normal(size=n)).round(),
    "three levels": lambda n, rng: rng.integers(3, size=n).astype(float),
    "blocks of seven": lambda n, rng: np.arange(n) // 7.0,
    "mostly zero": lambda n, rng: rng.exponential(size=n) * (rng.random(n) < 0.2),
    "counts": lambda n, rng: rng.poisson(0.5, n).astype(float),
    "saturated": lambda n, rng: np.minimum(rng.normal(size=n), 1),
}


def one_feature(test, cases, controls, dtype=float, **options):
    """Return the statistic and the p-value of a single feature."""
    X = np.concatenate([cases, controls]).astype(dtype)[:, None]
    statistic, pvalue = test(X, np.arange(len(X)) < len(cases), **options)
    return statistic[0], pvalue[0]


def assert_same_scores(actual, expected, rtol=1e-9):
    for name in ("statistic", "pvalue", "effect", "n_cases", "n_controls"):
        np.testing.assert_allclose(
            getattr(actual, name),
            getattr(expected, name),
            rtol=rtol,
            atol=0 if name == "pvalue" else rtol,
            err_msg=name,
        )


def u_statistic(cases, controls):
    return Fraction(sum(2 * (a > b) + (a == b) for a in cases for b in controls), 2)


def auc(cases, controls):
    return u_statistic(cases, controls) / (len(cases) * len(controls))


def roc_points(cases, controls):
    def share(values, cut):
        return Fraction(sum(v >= cut for v in values), len(values))

    cuts = sorted({*cases, *controls}, reverse=True)
    return [(0, 0), *((share(controls, cut), share(cases, cut)) for cut in cuts)]


def ks(cases, controls):
    return max(tpr - fpr for fpr, tpr in roc_points(cases, controls))


def pauc(cases, controls, max_fpr):
    points, area = roc_points(cases, controls), Fraction(0)
    for (x0, y0), (x1, y1) in zip(points, points[1:], strict=False):  # noqa: RUF007
        if (width := min(x1, max_fpr) - x0) > 0:
            area += width * (y0 + (y1 - y0) * width / (x1 - x0) / 2)
    return area


def sensitivity(cases, controls, specificity):
    cut = sorted(controls, reverse=True)[math.floor((1 - specificity) * len(controls))]
    return Fraction(sum(a > cut for a in cases), len(cases))


def relabellings(cases, controls):
    pooled = [*cases, *controls]
    for chosen in combinations(range(len(pooled)), len(cases)):
        yield (
            tuple(sorted(pooled[i] for i in chosen)),
            tuple(sorted(v for i, v in enumerate(pooled) if i not in chosen)),
        )


def enumerate_test(statistic, cases, controls):
    """Return the statistic, and the share of all relabellings that reach it."""
    observed, ways = statistic(cases, controls), Counter(relabellings(cases, controls))
    reached = sum(n for split, n in ways.items() if statistic(*split) >= observed)
    return observed, Fraction(reached, ways.total())


def _blocks(cases, controls):
    """Return (size, cases) of each block of equal values, from the highest down."""
    levels, sizes = np.unique(np.concatenate([cases, controls]), return_counts=True)
    hits = (np.asarray(cases)[:, None] == levels).sum(axis=0)
    return list(zip(sizes[::-1].tolist(), hits[::-1].tolist(), strict=True))


def _moves(size, above, before, n1, n0):
    """List (cases, controls, chance) for the next block of a random relabelling."""
    hits = np.arange(max(0, size - n0 + before), min(size, n1 - above) + 1)
    ways = comb(n1 - above, hits) * comb(n0 - before, size - hits)
    return zip(hits.tolist(), (size - hits).tolist(), ways / ways.sum(), strict=True)


def exact_ks(cases, controls):
    n1, n0 = len(cases), len(controls)
    lead = round(ks(cases, controls) * n1 * n0)
    states, tail = {(0, 0): 1.0}, 0.0
    for size, _ in _blocks(cases, controls):
        following = Counter()
        for (above, before), chance in states.items():
            for a, b, step in _moves(size, above, before, n1, n0):
                if (above + a) * n0 - (before + b) * n1 >= lead:
                    tail += chance * step
                else:
                    following[above + a, before + b] += chance * step
        states = following
    return tail


def exact_sensitivity(cases, controls, specificity):
    n1, n0 = len(cases), len(controls)
    needed = sensitivity(cases, controls, specificity) * n1
    allowed = math.floor((1 - specificity) * n0)
    states, tail = {(0, 0): 1.0}, 0.0
    for size, _ in _blocks(cases, controls):
        following = Counter()
        for (above, before), chance in states.items():
            for a, b, step in _moves(size, above, before, n1, n0):
                if before + b <= allowed:
                    following[above + a, before + b] += chance * step
                elif above >= needed:
                    tail += chance * step
        states = following
    return tail


def area_distribution(sizes, n1, n0, max_fpr):
    """Return n0 n1 times each possible partial area, rising, and its upper tail."""
    reach = max_fpr * n0
    length = 2 * n1 * math.ceil(reach) + 1
    states, areas, chances = {(0, 0): np.eye(1, length)[0]}, [], []
    for size in sizes:
        following = {}
        for (above, before), pmf in states.items():  # of the doubled area
            for a, b, step in _moves(size, above, before, n1, n0):
                if before + b >= reach:
                    width, (doubled,) = float(reach - before), pmf.nonzero()
                    areas.append(doubled / 2 + width * (above + a * width / b / 2))
                    chances.append(pmf[doubled] * step)
                else:
                    key, shift = (above + a, before + b), b * (2 * above + a)
                    target = following.setdefault(key, np.zeros(length))
                    target[shift:] += step * pmf[: length - shift]
        states = following
    areas, which = np.unique(np.concatenate(areas).round(7), return_inverse=True)
    return areas, np.bincount(which, np.concatenate(chances))[::-1].cumsum()[::-1]


def exact_area_tails(column, n1, max_fpr, observed):
    """Return the p-values of partial areas of relabellings of one feature."""
    sizes = np.unique(column, return_counts=True)[1][::-1].tolist()
    n0 = len(column) - n1
    areas, tails = area_distribution(sizes, n1, n0, max_fpr)
    return tails[np.searchsorted(areas, np.asarray(observed) * n1 * n0 - 1e-6)]


def tilted_relabellings(column, n1, count, rng, strongest=3.0):
    """Deal one feature's values out many times, the cases (first) ever more extreme."""
    ranks = np.argsort(np.argsort(column, kind="stable")) / len(column)
    powers = rng.choice([1, 3, 10], (count, 1))
    tilts = np.linspace(0, strongest, count)[:, None] * (1 + powers) / 2
    keys = tilts * ranks**powers + rng.gumbel(size=(count, len(column)))
    return column[np.argsort(-keys, axis=1)].T, np.arange(len(column)) < n1
