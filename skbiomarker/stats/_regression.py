"""Least squares on strata and covariates, each feature on its own observed samples."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel, summing_kernel
from .._typing import Floats
from ._study import Study

# Each sample's stratum, the samples in order of stratum, and where each stratum ends.
Members = tuple[NDArray[np.uint64], NDArray[np.uint64], NDArray[np.uint64]]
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


def residualize(values: Floats, design: Floats, strata: NDArray[np.int64]) -> Residuals:
    """Regress each row of `values` on the strata and on the rows of `design`."""
    residuals, none = np.empty_like(values), np.empty((0, 0))
    rest = _residualize(values, design, _members(strata), 0, residuals, none, none)
    return Residuals(residuals, *rest)


def fit_label(study: Study, values: Floats) -> LabelFit:
    """Fit strata + covariates + label to each row of `values`."""
    # One large allocation is reused from block to block; several go back to the system.
    residuals, errors, label, leverage = np.empty((4, *values.shape))
    if not np.isnan(values.min(initial=0)):  # complete features share one of each
        label, leverage = label[:1], leverage[:1]
    design = study.covariates, _members(study.strata), study.n_cases
    scale, n_parameters = _residualize(values, *design, residuals, label, leverage)
    terms = _add_label(residuals, n_parameters, label, leverage, errors)
    label, leverage = (np.broadcast_to(own, values.shape) for own in (label, leverage))
    reduced = Residuals(residuals, scale, n_parameters)
    return LabelFit(reduced, *terms, errors, label, leverage)


def sums_by_stratum(fit: LabelFit, strata: NDArray[np.int64]) -> Floats:
    """Return each stratum's information, squared errors and degrees of freedom."""
    sums = np.empty((3, len(fit.errors), strata.max() + 1))
    _sum_by_stratum(fit.label, fit.errors, fit.leverage, _members(strata), sums)
    return sums


def _members(strata: NDArray[np.int64]) -> Members:
    ends = np.append(0, np.bincount(strata).cumsum())
    order = strata.argsort(kind="stable")
    return strata.astype(np.uint64), order.astype(np.uint64), ends.astype(np.uint64)


@summing_kernel
def _sum_by_stratum(
    label: Floats, errors: Floats, leverage: Floats, members: Members, sums: Floats
) -> None:
    _, order, ends = members
    for j in range(len(errors)):
        for s in range(len(ends) - 1):
            information = squares = df = 0.0
            for i in order[ends[s] : ends[s + 1]]:
                information += label[j, i] ** 2
                squares += errors[j, i] ** 2
                df += (leverage[j, i] > 0) - leverage[j, i]
            sums[0, j, s], sums[1, j, s], sums[2, j, s] = information, squares, df


@summing_kernel
def _add_label(
    residuals: Floats,
    n_parameters: NDArray,
    label: Floats,
    leverage: Floats,
    errors: Floats,
) -> tuple[Floats, Floats, NDArray[np.int64]]:
    """Fill `errors`, complete `leverage`, and return coefficient, information, df."""
    coefficients, information = np.empty(len(errors)), np.empty(len(errors))
    df = np.empty(len(errors), np.int64)
    n, squares = residuals.shape[1], 0.0
    for j in range(len(residuals)):
        own = min(j, len(label) - 1)
        if own == j:
            squares = _dot(label[j], label[j])
            for i in range(n if squares >= 1e-12 else 0):
                leverage[j, i] += label[j, i] ** 2 / squares
        is_confounded = squares < 1e-12  # the other terms still give a variance
        count, before, product, after = 0, 0.0, 0.0, 0.0
        for i in range(n):
            is_seen = residuals[j, i] == residuals[j, i]
            errors[j, i] = value = residuals[j, i] if is_seen else 0.0
            count += is_seen
            before += value * value
            product += value * label[own, i]
        coefficient = 0.0 if is_confounded else product / squares
        for i in range(n):
            errors[j, i] = value = errors[j, i] - coefficient * label[own, i]
            after += value * value
        for i in range(n if after < _DEPENDENT * before else 0):
            errors[j, i] = 0.0
        df[j] = count - n_parameters[j] - 1 + is_confounded
        coefficients[j] = np.nan if is_confounded else coefficient
        information[j] = np.nan if is_confounded else squares
    return coefficients, information, df


@summing_kernel
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@summing_kernel
def _project_out(
    vector: Floats,
    seen: Floats,
    members: Members,
    stratum_shares: Floats,
    basis: Floats,
    sums: Floats,
) -> float:
    """Remove the strata's means and `basis` in place; return the squares left."""
    strata, order, ends = members
    before = 0.0
    for i in range(len(vector)):
        vector[i] *= seen[i]
        before += vector[i] * vector[i]
    if len(sums) == 1:
        mean = _dot(vector, seen) * stratum_shares[0]
        for i in range(len(vector)):
            vector[i] -= mean * seen[i]
    else:
        for s in range(len(sums)):
            total = 0.0
            for i in range(ends[s], ends[s + 1]):
                total += vector[order[i]]
            sums[s] = total * stratum_shares[s]
        for i in range(len(vector)):
            vector[i] -= sums[strata[i]] * seen[i]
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
    members: Members,
    n_cases: int,
    residuals: Floats,
    labels: Floats,
    leverages: Floats,
) -> tuple[Floats, NDArray[np.int64]]:
    """Fill the last three arguments, as far as they go; return scales and ranks."""
    scales, n_parameters = np.empty(len(values)), np.empty(len(values), np.int64)
    n, strata, n_strata = values.shape[1], members[0], len(members[2]) - 1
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
                    direction, seen, members, shares, basis[:rank], sums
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
        _project_out(residual, seen, members, shares, basis[:rank], sums)
        for i in range(n):
            residual[i] = residual[i] if seen[i] else np.nan
        scales[j], n_parameters[j] = scale, rank + n_filled
        if j < len(labels):
            label, leverage = labels[j], leverages[j]
            for i in range(n):
                label[i] = i < n_cases
                leverage[i] = seen[i] * shares[strata[i]]
            for k in range(rank):
                for i in range(n):
                    leverage[i] += basis[k, i] ** 2
            _project_out(label, seen, members, shares, basis[:rank], sums)
    return scales, n_parameters
