"""Least squares on strata and covariates, each feature on its own observed samples."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel, summing_kernel
from ._study import Study

Array = NDArray[np.float64]
_DEPENDENT = 1e-18  # a vector is explained once its sum of squares has shrunk this much


class Residuals(NamedTuple):
    """What a fit leaves of each feature, in units of `scale`; NaN stays NaN."""

    values: Array
    scale: Array
    n_parameters: NDArray[np.int64]


class LabelFit(NamedTuple):
    """The model with the label as its last term, in the units of `Residuals`.

    `label` is what the other terms leave of the label, and `information` its sum of
    squares. Missing samples hold 0 in the arrays per sample.
    """

    without_label: Residuals
    coefficient: Array
    information: Array
    df: NDArray[np.int64]
    errors: Array
    label: Array
    leverage: Array

    @property
    def effect(self) -> Array:
        """The adjusted difference of means, on the scale of the input."""
        return self.coefficient * self.without_label.scale


def residualize(
    values: Array,
    design: Array,
    strata: NDArray[np.int64],
    n_cases: int = 0,
    label_and_leverage: Array | None = None,
) -> Residuals:
    """Regress each row of `values` on the strata and on the rows of `design`."""
    size = len(values)
    residuals = Residuals(
        np.empty_like(values), np.empty(size), np.empty(size, np.int64)
    )
    extras = np.empty((2, 0, 0)) if label_and_leverage is None else label_and_leverage
    _residualize(values, design, strata, strata.max() + 1, n_cases, *residuals, extras)
    return residuals


def fit_label(study: Study, values: Array) -> LabelFit:
    """Fit strata + covariates + label to each row of `values`."""
    label, leverage = extras = np.empty((2, *values.shape))
    reduced = residualize(values, study.covariates, study.strata, study.n_cases, extras)
    missing = np.isnan(values)
    errors = np.where(missing, 0.0, reduced.values)
    before = np.vecdot(errors, errors)
    information = np.vecdot(label, label)
    is_confounded = information < 1e-12  # the other terms still give a variance
    information[is_confounded] = np.inf
    coefficient = np.vecdot(errors, label) / information
    errors -= coefficient[:, None] * label
    errors[np.vecdot(errors, errors) < _DEPENDENT * before] = 0
    leverage += label**2 / information[:, None]
    df = values.shape[1] - missing.sum(axis=1) - reduced.n_parameters - 1
    df += is_confounded
    coefficient[is_confounded] = information[is_confounded] = np.nan
    return LabelFit(reduced, coefficient, information, df, errors, label, leverage)


@summing_kernel
def _dot(first: Array, second: Array) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@kernel
def _project_out(
    vector: Array,
    seen: Array,
    strata: NDArray,
    stratum_shares: Array,
    basis: Array,
    sums: Array,
) -> float:
    """Remove the strata's means and `basis` in place; return the squares left."""
    for i in range(len(vector)):
        vector[i] *= seen[i]
    before = _dot(vector, vector)
    if len(sums) == 1:
        mean = _dot(vector, seen) * stratum_shares[0]
        for i in range(len(vector)):
            vector[i] -= mean * seen[i]
    else:
        for s in range(len(sums)):
            sums[s] = 0.0
        for i in range(len(vector)):
            sums[strata[i]] += vector[i]
        for i in range(len(vector)):
            vector[i] -= sums[strata[i]] * stratum_shares[strata[i]] * seen[i]
    for k in range(len(basis)):
        direction = basis[k]
        coefficient = _dot(vector, direction)
        for i in range(len(vector)):
            vector[i] -= coefficient * direction[i]
    after = _dot(vector, vector)
    if after > _DEPENDENT * before:
        return after
    for i in range(len(vector)):
        vector[i] = 0.0
    return 0.0


@kernel
def _residualize(
    values: Array,
    design: Array,
    strata: NDArray,
    n_strata: int,
    n_cases: int,
    residuals: Array,
    scales: Array,
    n_parameters: NDArray,
    extras: Array,
) -> None:
    n = values.shape[1]
    seen, basis = np.zeros(n), np.empty((len(design), n))
    shares, sums = np.zeros(n_strata), np.zeros(n_strata)
    rank = n_filled = 0
    for j in range(len(values)):
        row, residual = values[j], residuals[j]
        changes = first = 0
        for i in range(n):
            is_seen = 1.0 if row[i] == row[i] else 0.0
            changes += is_seen != seen[i]
            seen[i] = is_seen
        if changes:  # otherwise the previous feature's basis serves
            for s in range(n_strata):
                shares[s] = 0.0
            for i in range(n):
                shares[strata[i]] += seen[i]
            rank = n_filled = 0
            for s in range(n_strata):
                n_filled += shares[s] > 0
                shares[s] = 1 / max(shares[s], 1.0)
            for k in range(len(design)):
                direction = basis[rank]
                for i in range(n):
                    direction[i] = design[k, i]
                squares = _project_out(
                    direction, seen, strata, shares, basis[:rank], sums
                )
                if squares:
                    factor = 1 / math.sqrt(squares)
                    for i in range(n):
                        direction[i] *= factor
                    rank += 1
        while first < n - 1 and not seen[first]:
            first += 1
        origin = row[first]
        for i in range(n):
            residual[i] = row[i] - origin if seen[i] else 0.0
        scale = math.sqrt(_dot(residual, residual))
        if not 1e-120 < scale < 1e120:
            scale = 1e-300
            for i in range(n):
                scale = max(scale, abs(residual[i]))
        factor = 1 / scale
        for i in range(n):
            residual[i] *= factor
        _project_out(residual, seen, strata, shares, basis[:rank], sums)
        for i in range(n):
            residual[i] = residual[i] if seen[i] else np.nan
        scales[j], n_parameters[j] = scale, rank + n_filled
        if extras.size:
            label, leverage = extras[0, j], extras[1, j]
            for i in range(n):
                label[i] = i < n_cases
                leverage[i] = seen[i] * shares[strata[i]]
            for k in range(rank):
                for i in range(n):
                    leverage[i] += basis[k, i] ** 2
            _project_out(label, seen, strata, shares, basis[:rank], sums)
