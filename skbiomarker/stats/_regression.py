"""Least squares on strata and covariates, each feature on its own observed samples."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel, summing_kernel
from .._typing import Floats
from ._study import Study

_DEPENDENT = 1e-18  # a vector is explained once its sum of squares has shrunk this much


class Residuals(NamedTuple):
    """What a fit leaves of each feature, in units of `scale`; NaN stays NaN."""

    values: Floats
    scale: Floats
    n_parameters: NDArray[np.int64]


class LabelFit(NamedTuple):
    """The model with the label as its last term, in the units of `Residuals`.

    `label` is what the other terms leave of the label, and `information` its sum of
    squares. Missing samples hold 0 in the arrays per sample.
    """

    without_label: Residuals
    coefficient: Floats
    information: Floats
    df: NDArray[np.int64]
    errors: Floats
    label: Floats
    leverage: Floats

    @property
    def effect(self) -> Floats:
        """The adjusted difference of means, on the scale of the input."""
        return self.coefficient * self.without_label.scale


def residualize(
    values: Floats,
    design: Floats,
    strata: NDArray[np.int64],
    n_cases: int = 0,
    label_and_leverage: Floats | None = None,
) -> Residuals:
    """Regress each row of `values` on the strata and on the rows of `design`."""
    size = len(values)
    residuals = Residuals(
        np.empty_like(values), np.empty(size), np.empty(size, np.int64)
    )
    extras = np.empty((2, 0, 0)) if label_and_leverage is None else label_and_leverage
    _residualize(values, design, strata, strata.max() + 1, n_cases, *residuals, extras)
    return residuals


def fit_label(study: Study, values: Floats) -> LabelFit:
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
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@kernel
def _project_out(
    vector: Floats,
    seen: Floats,
    strata: NDArray,
    stratum_shares: Floats,
    basis: Floats,
    sums: Floats,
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
    values: Floats,
    design: Floats,
    strata: NDArray,
    n_strata: int,
    n_cases: int,
    residuals: Floats,
    scales: Floats,
    n_parameters: NDArray,
    extras: Floats,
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
