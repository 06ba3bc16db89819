"""Which values a rank test compares, and within which groups, given confounders.

Ranking residuals is valid if they have one distribution at every value of the
covariates. Ties, long or abrupt tails, a bend or a changing spread break that, and a
covariate that differs between the groups then gives false hits. Such features are
compared only within subclasses of like covariates (after Rosenbaum and Rubin 1984).
"""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel, summing_kernel
from .._typing import Floats
from .._validation import fit_residuals
from ._regression import LabelFit
from ._study import Study

Codes = NDArray[np.int64]
_MOSTLY_TIED = 0.2  # with this share of equal values, residuals are not used at all
_SMALL_STRATUM = 12
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


def comparisons(
    study: Study, values: Floats, fit: LabelFit
) -> Iterator[tuple[NDArray[np.intp], Floats, Codes]]:
    """Split the features into (rows, the values to rank, the strata to rank within).

    The residuals in `fit` are rounded in place.
    """
    if not len(study.covariates):
        yield np.arange(len(values)), values, study.strata
        return
    design = study.covariates.tobytes(), study.strata.tobytes(), study.n_cases
    score, imbalance, coarse, fine = _bands(*design)
    largest_tie, outer_tie = _tied_shares(values)
    is_tied = largest_tie >= _MOSTLY_TIED
    # A slope orders tied values by the covariate, which then stands in for the label.
    is_fragile = np.maximum(largest_tie, np.sqrt(outer_tie) / 2) * imbalance > 0.4
    is_fragile |= _misfits(values, *fit.without_label[:2], fit.errors, score)
    residuals = fit.without_label.values
    residuals.round(12, out=residuals)  # so that equal ones are tied
    for chosen, ranked, strata in (
        (~is_tied & ~is_fragile, residuals, study.strata),
        (~is_tied & is_fragile, residuals, coarse),
        (is_tied, values, fine),
    ):
        if (rows := np.flatnonzero(chosen)).size:
            yield rows, ranked if chosen.all() else ranked.take(rows, axis=0), strata


@lru_cache(maxsize=2)  # every block of a study asks the same
def _bands(
    design: bytes, codes: bytes, n_cases: int
) -> tuple[Floats, float, Codes, Codes]:
    """Return the propensity score, its z against the label, and two sets of subclasses.

    The score is linear and standardised. The first set leaves small strata whole.
    """
    strata = np.frombuffer(codes, np.int64)
    covariates = np.frombuffer(design).reshape(-1, len(strata))
    label = (np.arange(len(strata)) < n_cases).astype(np.float64)
    within = fit_residuals(label, covariates[:0], strata)
    score = within - fit_residuals(label, covariates, strata)
    if score.std() < 1e-9:
        score, imbalance = np.zeros_like(score), 0.0
    else:
        imbalance = float(np.linalg.norm(score) / within.std())
        score /= score.std()
    fine = _subclasses(strata, score, imbalance)
    coarse = np.where(np.bincount(strata)[strata] < _SMALL_STRATUM, -1 - strata, fine)
    coarse, fine = (np.unique(c, return_inverse=True)[1] for c in (coarse, fine))
    return score, imbalance, coarse, fine


def _subclasses(strata: Codes, score: Floats, imbalance: float) -> Codes:
    """Cut strata into bands so narrow that the imbalance left has a z of about 0.7."""
    lowest = np.full(strata.max() + 1, np.inf)
    np.minimum.at(lowest, strata, score)
    bands = ((score - lowest[strata]) * imbalance / 2.5 + 1e-9).astype(np.int64)
    return strata * (bands.max() + 1) + bands


@summing_kernel
def _misfits(
    values: Floats, residuals: Floats, scales: Floats, errors: Floats, score: Floats
) -> NDArray[np.bool_]:
    """Flag errors that are not near normal, or whose spread or mean follows `score`."""
    flags = np.empty(len(values), np.bool_)
    for j in range(len(values)):
        n = s1 = s2 = s3 = s4 = 0.0  # with the sums of the score's powers
        e2 = e3 = e4 = size = size_s1 = e1_s1 = e1_s2 = e2_s1 = fitted = fitted_s1 = 0.0
        origin, per_scale = (
            values[j, 0] if values[j, 0] == values[j, 0] else 0.0,
            1 / scales[j],
        )
        for i in range(values.shape[1]):
            is_seen = values[j, i] == values[j, i]
            s, e = score[i] if is_seen else 0.0, errors[j, i]
            fit = (values[j, i] - origin) * per_scale - residuals[j, i]
            fit = fit if is_seen else 0.0
            n += 1.0 if is_seen else 0.0
            s1, s2, s3, s4 = s1 + s, s2 + s * s, s3 + s * s * s, s4 + (s * s) ** 2
            e2, e3, e4 = e2 + e * e, e3 + e * e * e, e4 + (e * e) ** 2
            size, size_s1 = size + abs(e), size_s1 + abs(e) * s
            e1_s1, e1_s2, e2_s1 = e1_s1 + e * s, e1_s2 + e * s * s, e2_s1 + e * e * s
            fitted, fitted_s1 = fitted + fit, fitted_s1 + fit * s
        # The errors sum to 0, and `length` is the centred score's sum of squares.
        mean, variance, error = s1 / n, e2 / n, math.sqrt(24 / n)
        kurtosis, length, sd = e4 / n / variance**2, s2 - s1 * mean, math.sqrt(variance)
        flag = kurtosis > 4 + 4 * error or kurtosis < 3 * math.exp(-1.15 * error)
        flag |= _is_sure(size_s1 - size * mean, (variance - (size / n) ** 2) * length)
        flag |= _is_sure(e1_s2, variance * (s4 - s2 * s2 / n))
        # The score test for a power transform, which raw intensities often need. It
        # pools skew, spread and bend, and so finds what is too mild in each of them.
        slope = (fitted_s1 - fitted * mean) / length / sd
        skew, spread = e3 / sd**3, 2 * slope * (e2_s1 - e2 * mean) / variance
        bend = slope**2 * (e1_s2 - 2 * mean * e1_s1) / sd
        fourths = s4 - 4 * mean * s3 + 6 * mean**2 * s2 - 3 * n * mean**4
        noise = 6 * n + 8 * slope**2 * length + slope**4 * (fourths - length**2 / n)
        flags[j] = flag or _is_sure(skew + spread + bend, noise)
    return flags


@kernel
def _is_sure(excess: float, variance: float) -> bool:
    return excess**2 > 3.5**2 * (variance + 1e-30)


@kernel
def _tied_shares(values: Floats) -> tuple[Floats, Floats]:
    """Return the share of the largest tie of three or more, and that at either end."""
    largest, outer = np.zeros(len(values)), np.zeros(len(values))
    bits = int(math.log2(values.shape[1])) + 5
    shift, mask = np.uint64(64 - bits), np.uint64(2**bits - 1)
    # A hash table of each row's values counts them faster than sorting would.
    known, counts = np.empty(2**bits), np.zeros(2**bits, np.int32)
    slots = np.empty(values.shape[1], np.uint64)
    for j in range(len(values)):
        n = most = 0
        for i in range(values.shape[1]):
            value = values[j, i] + 0.0  # -0 becomes 0
            if value == value:
                slot = np.float64(value).view(np.uint64) * _SCRAMBLE >> shift
                while counts[slot] and known[slot] != value:
                    slot = (slot + np.uint64(1)) & mask
                known[slot], slots[n] = value, slot
                counts[slot] += 1
                n, most = n + 1, max(most, counts[slot])
        if most >= 3:
            low = high = slots[0]
            for i in range(n):
                low = slots[i] if known[slots[i]] < known[low] else low
                high = slots[i] if known[slots[i]] > known[high] else high
            at_an_end = max(counts[low], counts[high])
            largest[j], outer[j] = most / n, at_an_end * (at_an_end >= 3) / n
        for i in range(n):
            counts[slots[i]] = 0
    return largest, outer
