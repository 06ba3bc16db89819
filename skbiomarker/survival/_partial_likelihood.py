"""Kernels that maximise Cox's partial likelihood, with Efron's rule for ties.

Patients are sorted by `risk_order`, so that each risk set is a prefix of them. A
design has one row per covariate, centred and of about unit size.
"""

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel, summing_kernel
from .._typing import Floats

_MAX_EVALUATIONS = 100
_FLAT = 1e-10  # squared length of the last Newton step, in standard errors
_STILL_MOVING = 1e-3  # relative size of a step that is large for a flat likelihood
_SINGULAR = 1e-12  # information left, as a share of the terms that it came from
_NOTABLE = 2.7  # squared z, for a p-value of 0.1


def risk_order(y: Floats) -> NDArray[np.intp]:
    """Sort by falling time, with the censored before the deaths of the same time."""
    return np.lexsort((y[:, 1], -y[:, 0]))


@kernel
def index_deaths(y: Floats) -> NDArray[np.intp]:
    """Return each death's position, and the start and stop of those tied with it."""
    deaths = np.empty((len(y), 3), np.intp)
    count = start = 0
    while start < len(y):
        stop = start + 1
        if y[start, 1]:
            while stop < len(y) and y[stop, 0] == y[start, 0]:
                stop += 1
            for i in range(start, stop):
                deaths[count, 0], deaths[count, 1], deaths[count, 2] = i, start, stop
                count += 1
        start = stop
    return deaths[:count]


@summing_kernel
def _evaluate(
    design: Floats,
    deaths: NDArray[np.intp],
    coef: Floats,
    gradient: Floats,
    information: Floats,
    moment: Floats,
) -> float:
    """Return the log likelihood, and fill in its derivatives.

    Efron's sum for a death lies between the running sums just before and just after
    its tied deaths. Each running sum is kept relative to the highest score so far,
    so no risk set overflows or vanishes.
    """
    (k, n), m = design.shape, len(deaths)
    work = np.zeros((8 + k, n + 1))
    score, peak, weight, rescale = work[0], work[1], work[2], work[3]
    sums, before, after, exposure, means = work[4], work[5], work[6], work[7], work[8:]
    for a in range(k):
        for i in range(n):
            score[i] += coef[a] * design[a, i]
    peak[0] = score[0]
    for i in range(n):
        rise = score[i] - peak[i]
        ratio = np.exp(-abs(rise))
        peak[i + 1] = max(peak[i], score[i])
        weight[i], rescale[i] = (1.0, ratio) if rise > 0 else (ratio, 1.0)
        sums[i + 1] = sums[i] * rescale[i] + weight[i]

    loglik, product = 0.0, 1.0
    for j in range(m):
        i, start, stop = deaths[j, 0], deaths[j, 1], deaths[j, 2]
        low, high = 0.0, 1.0
        if i + 1 < stop:
            high = (i + 1 - start) / (stop - start)
            low = (1 - high) * np.exp(peak[start] - peak[stop])
        total = low * sums[start] + high * sums[stop]
        loglik += score[i] - peak[stop]
        product *= total  # each is between 1 / n and n, so 16 can share one logarithm
        if j % 16 == 15 or j == m - 1:
            loglik, product = loglik - np.log(product), 1.0
        inverse = 1 / total
        before[j], after[j] = low * inverse, high * inverse
        exposure[start] += before[j]
        exposure[stop] += after[j]
    hazard = 0.0
    for i in range(n - 1, -1, -1):  # each patient's expected number of deaths
        hazard = hazard * rescale[i + 1] + exposure[i + 1]
        score[i] = weight[i] * hazard
    expected = score

    for a in range(k):
        for i in range(n):
            sums[i + 1] = sums[i] * rescale[i] + weight[i] * design[a, i]
        slope = 0.0
        for j in range(m):
            means[a, j] = before[j] * sums[deaths[j, 1]] + after[j] * sums[deaths[j, 2]]
            slope += design[a, deaths[j, 0]] - means[a, j]
        gradient[a] = slope
        for b in range(a + 1):
            products = mean_products = 0.0
            for i in range(n):
                products += expected[i] * design[a, i] * design[b, i]
            for j in range(m):
                mean_products += means[a, j] * means[b, j]
            information[a, b] = information[b, a] = products - mean_products
            moment[a] = products
    return loglik


@kernel
def _invert(matrix: Floats, moment: Floats) -> None:
    """Invert in place; a covariate that adds nothing to earlier ones gets zeros."""
    k = len(matrix)
    for a in range(k):
        pivot = matrix[a, a]
        inverse = 1 / pivot if pivot > _SINGULAR * moment[a] else 0.0
        matrix[a, a] = 1.0
        for c in range(k):
            matrix[a, c] *= inverse
        for b in range(k):
            if b != a:
                factor, matrix[b, a] = matrix[b, a], 0.0
                for c in range(k):
                    matrix[b, c] -= factor * matrix[a, c]


@kernel
def maximise(
    design: Floats, deaths: NDArray[np.intp], penalty: Floats
) -> tuple[Floats, Floats, Floats, float]:
    """Run Newton's method with step halving.

    Returns the coefficients, their variances (0 for a redundant covariate), 1 for
    those that diverge, and the penalised log likelihood.
    """
    k = len(design)
    work, matrix = np.zeros((6, k)), np.zeros((k, k))
    coef, variance, diverged = work[0], work[1], work[2]
    step, gradient, moment = work[3], work[4], work[5]
    best, decrement = -np.inf, np.inf
    for _ in range(_MAX_EVALUATIONS):
        loglik = _evaluate(design, deaths, coef, gradient, matrix, moment)
        for a in range(k):
            loglik -= penalty[a] * coef[a] * coef[a] / 2
            gradient[a] -= penalty[a] * coef[a]
            matrix[a, a] += penalty[a]
        if not loglik >= best - _FLAT * (1 + abs(best)):
            for a in range(k):
                step[a] /= 2
                coef[a] -= step[a]
            continue
        _invert(matrix, moment)
        best, decrement = loglik, 0.0
        for a in range(k):
            step[a] = 0.0
            for b in range(k):
                step[a] += matrix[a, b] * gradient[b]
            coef[a] += step[a]
            variance[a] = matrix[a, a]
            decrement += step[a] * gradient[a]
        if decrement < _FLAT:
            break
    for a in range(k):
        moving = abs(step[a]) > _STILL_MOVING * (1 + abs(coef[a]))
        ran_out_of_information = variance[a] == 0 and coef[a] != 0
        diverged[a] = moving or ran_out_of_information or not decrement < _FLAT
    return coef, variance, diverged, best


@kernel
def screen_block(
    block: Floats, rows: NDArray[np.intp], y: Floats, treated: Floats, k: int
) -> Floats:
    """Fit each column x alone (k = 1) or as t + x + x t (k = 3), without its NaNs.

    `y` and `treated` describe ``block[rows]``. For the last term of each model, the
    result holds the coefficient, its standard error, the numbers of patients and of
    deaths, and, if it is notable or diverges, the log likelihood that it gains.
    """
    result = np.full((block.shape[1], 5), np.nan)
    values, arm, kept = np.empty(len(y)), np.empty(len(y)), np.empty((len(y), 2))
    no_penalty, all_deaths = np.zeros(k), index_deaths(y)
    for column in range(block.shape[1]):
        n, total, low, high = 0, 0.0, np.inf, -np.inf
        for i in range(len(rows)):
            x = block[rows[i], column]
            if not np.isnan(x):
                values[n], arm[n] = x, treated[i]
                kept[n, 0], kept[n, 1] = y[i, 0], y[i, 1]
                n, total, low, high = n + 1, total + x, min(low, x), max(high, x)
        deaths = all_deaths if n == len(y) else index_deaths(kept[:n])
        result[column, 2], result[column, 3] = n, len(deaths)
        if not (low < high and len(deaths)):
            continue
        design, mean, scale = np.empty((k, n)), total / n, high - low
        for i in range(n):
            design[k - 1, i] = x = (values[i] - mean) / scale
            if k == 3:
                design[0, i], design[1, i], design[2, i] = arm[i], x, x * arm[i]
        coef, variance, diverged, loglik = maximise(design, deaths, no_penalty)
        if diverged[-1]:
            result[column, 0], result[column, 1] = coef[-1] * np.inf, np.inf
        elif variance[-1] > 0:
            result[column, 0] = coef[-1] / scale
            result[column, 1] = np.sqrt(variance[-1]) / scale
        if diverged[-1] or coef[-1] ** 2 > _NOTABLE * variance[-1]:
            result[column, 4] = loglik - maximise(design[:-1], deaths, no_penalty)[3]
    return result
