"""Smooth approximations to the tail of a sum of k scores drawn without replacement.

Block b has ``size[b]`` samples with score ``score[b]``; scores are centred and fall
with b. Each approximation leaves in `weight` the variance of every block's count near
the threshold, from which `lumpiness` judges whether it can be trusted.
"""

import math

import numpy as np

from ..._jit import kernel, summing_kernel
from ..._typing import Floats


@kernel
def normal_tail(z: float) -> float:
    """Return P(Z >= z)."""
    return 0.5 * math.erfc(z / math.sqrt(2))


@kernel
def standard_moments(
    n: float, k: float, squares: float, cubes: float, fourths: float
) -> tuple[float, float, float]:
    """Return the sum's SD, skewness and excess kurtosis, from power sums."""
    share = k / n
    spread = share * (1 - share)
    variance = spread * squares * n / (n - 1)
    third = spread * (1 - 2 * share) * cubes
    fourth = (1 - 6 * spread) * fourths - 3 * (1 - 2 * share) ** 2 * squares**2 / n
    sd = math.sqrt(variance)
    return sd, third / (variance * sd), spread * fourth / variance**2


@kernel
def is_nearly_normal(skewness: float, kurtosis: float) -> bool:
    """Tell whether `edgeworth_tail` is good in the body of the distribution."""
    return abs(skewness) < 0.3 and abs(kurtosis) < 0.3


@kernel
def edgeworth_tail(z: float, skewness: float, kurtosis: float) -> float:
    """Return the normal tail, corrected for skewness and kurtosis."""
    square = z * z
    correction = (
        skewness * (square - 1) / 6
        + kurtosis * z * (square - 3) / 24
        + skewness**2 * z * (square * (square - 10) + 15) / 72
    )
    density = math.exp(-square / 2) / math.sqrt(2 * math.pi)
    return min(1.0, normal_tail(z) + density * correction)


@kernel
def saddlepoint_tail(
    score: Floats,
    size: Floats,
    n: float,
    k: int,
    total: float,
    span: float,
    weight: Floats,
) -> tuple[float, float, float]:
    """Return the double saddlepoint tail (Skovgaard 1987), its tilt and its correction.

    On a lattice of step `span`, `total` is the threshold minus half a step. Newton's
    method finds the log odds ``level + tilt * score`` of being drawn under which k
    draws and this total are expected.
    """
    level, tilt = math.log(k / (n - k)), 0.0
    null_gain = k * level + n * math.log1p(-k / n)
    best, level_step, tilt_step, information = -np.inf, 0.0, 0.0, 0.0
    for _ in range(200):
        gain = k * level + total * tilt - null_gain
        count = moment = w0 = w1 = w2 = 0.0
        product = 1.0  # of the untied blocks' terms, to save their logarithms
        for b in range(len(score)):
            odds = level + tilt * score[b]
            small = math.exp(-abs(odds))
            large = 1 / (1 + small)
            drawn = size[b] * (large if odds > 0 else small * large)
            gain -= size[b] * max(odds, 0.0)
            if size[b] == 1 and product < 1e300:
                product *= 1 + small
            else:
                gain -= size[b] * math.log1p(small)
            weight[b] = size[b] * small * large * large
            count += drawn
            moment += drawn * score[b]
            w0 += weight[b]
            w1 += weight[b] * score[b]
            w2 += weight[b] * score[b] * score[b]
        gain -= math.log(product)
        determinant = w0 * w2 - w1 * w1
        if not (gain >= best - 1e-9 * n and determinant > 0):  # overshot
            level_step, tilt_step = level_step / 2, tilt_step / 2
            level, tilt = level - level_step, tilt - tilt_step
            continue
        best, information = gain, determinant
        level_step = (w2 * (k - count) - w1 * (total - moment)) / determinant
        tilt_step = (w0 * (total - moment) - w1 * (k - count)) / determinant
        decrement = level_step * (k - count) + tilt_step * (total - moment)
        level, tilt = level + level_step, tilt + tilt_step
        if decrement < 1e-6 * min(gain, 1.0) ** 2:
            best += decrement / 2
            break
    root = math.copysign(math.sqrt(2 * max(best, 1e-12)), tilt)
    slope = 2 * math.sinh(min(tilt * span / 2, 700.0)) / span if span else tilt
    wald = slope * math.sqrt(information * n / (k * (n - k)))
    correction = math.log(wald / root) / root
    return normal_tail(root + correction), tilt, correction


@summing_kernel
def _alignment(score: Floats, weight: Floats, frequency: float) -> float:
    """Return |sum(weight * exp(2 pi i frequency score))|, to about 0.1%."""
    real = imaginary = 0.0
    for b in range(len(score)):
        turns = frequency * score[b]
        turns -= np.rint(turns)
        sine = 8 * turns * (1 - 2 * abs(turns))
        quarter = 0.25 - abs(turns)
        cosine = 8 * quarter * (1 - 2 * abs(quarter))
        real += weight[b] * cosine * (0.775 + 0.225 * abs(cosine))
        imaginary += weight[b] * sine * (0.775 + 0.225 * abs(sine))
    return math.sqrt(real * real + imaginary * imaginary)


@kernel
def lumpiness(
    score: Floats,
    weight: Floats,
    freedom: float,
    sd: float,
    hazard: float,
    span: float,
    tolerance: float,
) -> float:
    """Estimate the relative error of a smooth tail, if it is near `tolerance` or above.

    Sums that cluster at a spacing h show as a revival of the characteristic function
    at frequency 1 / h, and move the tail by up to ``hazard * h / 2``. `freedom` is
    the sum of `weight`, and `sd` the sum's SD near the threshold.
    """
    highest = hazard / tolerance
    if span:  # the lattice itself is corrected for
        highest = min(highest, 0.5 / span)
    unit = 1 / (2 * math.pi * sd)
    frequency, lowest, error = 1.5 * unit, 1.0, 0.0
    while frequency < highest and error < tolerance:
        alignment = min(1.0, _alignment(score, weight, frequency) / freedom)
        amplitude = alignment**freedom
        lowest = min(lowest, amplitude)
        error = max(error, (amplitude - lowest) * hazard / (2 * frequency))
        # This distance from full alignment changes by at most 1 per unit.
        harmless = min(1.0, tolerance * frequency / hazard) ** (1 / freedom)
        room = math.sqrt(1 - alignment) - math.sqrt(1 - harmless)
        frequency += unit * max(0.7, math.sqrt(2 * freedom) * room)
    return error
