"""Smooth approximations to the tail of a sum of k scores drawn without replacement.

Block b has ``size[b]`` samples with score ``score[b]``; scores are centred and fall
with b. Each approximation leaves in `weight` the variance of every block's count near
the threshold, from which `lumpiness` judges whether it can be trusted.
"""

import math

import numpy as np

from ..._jit import kernel, summing_kernel
from ..._typing import Floats

_TAYLOR = tuple(1 / math.factorial(power) for power in range(10, -1, -1))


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
def _exp(x: float) -> float:
    """Return exp(x) for x >= 0, to 1e-14 up to 10; unlike `math.exp` it vectorises."""
    small, total = min(x, 1000.0) / 64, 0.0
    for term in _TAYLOR:
        total = total * small + term
    for _ in range(6):
        total *= total
    return total


@summing_kernel
def _tilted(
    score: Floats,
    size: Floats,
    centre: float,
    level: float,
    tilt: float,
    weight: Floats,
) -> tuple[float, float, float, float, float, float]:
    """Draw each sample with log odds ``level + tilt * (score - centre)``.

    Fill `weight`; return the cumulant function, and its first and second derivatives.
    """
    cumulant = count = moment = w0 = w1 = w2 = 0.0
    for start in range(0, len(score), 512):
        stop, product, n_tied = min(start + 512, len(score)), 1.0, 0
        for at in range(start, stop):
            b = np.uint64(at)
            own = score[b] - centre
            odds = level + tilt * own
            small = 1 / _exp(abs(odds))
            large = 1 / (1 + small)
            drawn = size[b] * (large if odds > 0 else small * large)
            cumulant += size[b] * max(odds, 0.0)
            product *= 1 + small  # one logarithm serves the first sample of each block
            n_tied += size[b] > 1
            weight[b] = variance = size[b] * small * large * large
            count += drawn
            moment += drawn * own
            w0 += variance
            w1 += variance * own
            w2 += variance * own * own
        cumulant += math.log(product)
        for at in range(start, stop if n_tied else start):
            if size[at] > 1:
                small = math.exp(-abs(level + tilt * (score[at] - centre)))
                cumulant += (size[at] - 1) * math.log(1 + small)
    return cumulant, count, moment, w0, w1, w2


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
    level, tilt, centre = math.log(k / (n - k)), 0.0, 0.0
    null_gain = k * level + n * math.log1p(-k / n)
    best, level_step, tilt_step, information = -np.inf, 0.0, 0.0, 0.0
    for _ in range(200):
        sums = _tilted(score, size, centre, level, tilt, weight)
        cumulant, count, moment, w0, w1, w2 = sums
        wanted = total - k * centre
        gain = k * level + wanted * tilt - null_gain - cumulant
        determinant = w0 * w2 - w1 * w1
        if not (
            gain >= best - 1e-9 * n - 1e-14 * cumulant and determinant > 0
        ):  # overshot
            level_step, tilt_step = level_step / 2, tilt_step / 2
            level, tilt = level - level_step, tilt - tilt_step
            continue
        best, information = gain, determinant
        # Measured from the scores still in play, a steep tilt loses no digits.
        shift, level_step = w1 / w0, (k - count) / w0
        shortfall = wanted - moment - shift * (k - count)
        tilt_step = shortfall * w0 / determinant
        decrement = level_step * (k - count) + tilt_step * shortfall
        centre, level = centre + shift, level + tilt * shift + level_step
        tilt += tilt_step
        if decrement < 1e-6 * min(gain, 1.0) ** 2:
            best += decrement / 2
            break
    root = math.copysign(math.sqrt(2 * max(best, 1e-12)), tilt)
    slope = 2 * math.sinh(min(tilt * span / 2, 700.0)) / span if span else tilt
    wald = slope * math.sqrt(information * n / (k * (n - k)))
    correction = math.log(wald / root) / root
    return normal_tail(root + correction), tilt, correction


@summing_kernel
def alignment(score: Floats, weight: Floats, frequency: float) -> float:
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
    heaviest, runner_up, centre = 0, 0.0, 0.0
    for b in range(1, len(weight)):
        runner_up = max(runner_up, min(weight[heaviest], weight[b]))
        heaviest = b if weight[b] > weight[heaviest] else heaviest
    rest = freedom - weight[heaviest]
    if rest < weight[heaviest]:  # look first where the count of one block would show
        for b in range(len(weight)):
            centre += weight[b] * (score[b] - score[heaviest])
        frequency = rest / abs(centre)
        amplitude = (alignment(score, weight, frequency) / freedom) ** freedom
        if 4 * unit < frequency < min(highest, amplitude * hazard / (2 * tolerance)):
            return tolerance
    # Off a lattice, many small blocks line up early or never. One large block beside
    # them only adds the spacing of its own count.
    early = np.inf
    if not span and weight[heaviest] < 0.1 * freedom:
        early = 20 * (1 + math.sqrt(weight[heaviest])) * unit
    elif not span and runner_up < 0.1 * rest:
        early = (20 * (1 + math.sqrt(runner_up)) + 7 * math.sqrt(rest)) * unit
    frequency, lowest, error = 1.5 * unit, 1.0, 0.0
    harmless = update = 0.0
    while frequency < (highest if error > 0.1 * tolerance else min(highest, early)):
        # This distance from full alignment changes by at most 1 per unit.
        lost = max(0.0, freedom - alignment(score, weight, frequency))
        distance = math.sqrt(2 * lost)
        if frequency > update:  # it only shrinks, so an old value is safe
            share = min(1.0, tolerance * frequency / hazard) ** (1 / freedom)
            harmless, update = math.sqrt(2 * freedom * (1 - share)), 1.5 * frequency
        amplitude = (1 - lost / freedom) ** freedom if distance < harmless + 1 else 0.0
        lowest = min(lowest, amplitude)
        error = max(error, (amplitude - lowest) * hazard / (2 * frequency))
        if error >= tolerance:
            break
        frequency += unit * max(0.7, distance - harmless)
    return error
