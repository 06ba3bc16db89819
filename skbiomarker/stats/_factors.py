"""Hidden factors: what many features share, such as brightness, batch or cell mix."""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from .._jit import summing_kernel
from .._typing import Floats

_CLIP = 2.5


class Components(NamedTuple):
    """Orthonormal rows over the samples, and the variance of each; largest first."""

    directions: Floats
    variances: Floats


def standardize(values: Floats) -> tuple[Floats, Floats]:
    """Return rows of mean 0 and length 1, with outliers pulled in and 0 for NaN.

    The second array turns a slope on such a row into a slope on the original.
    """
    scaled, scales = np.empty_like(values), np.empty(len(values))
    _standardize(values, scaled, scales)
    return scaled, scales


def leading_components(scaled: Floats, count: int) -> Components:
    """Return the first principal components of standardised rows."""
    is_wide = len(scaled) >= scaled.shape[1]
    gram = scaled.T @ scaled if is_wide else scaled @ scaled.T
    size = len(gram)
    variances, axes = eigh(
        gram, subset_by_index=(max(0, size - count), size - 1), check_finite=False
    )
    kept = np.flatnonzero(variances > 1e-9 * variances[-1])[::-1]
    variances, axes = variances[kept], axes.T[kept]
    directions = axes if is_wide else axes @ scaled / np.sqrt(variances)[:, None]
    return Components(directions, variances)


def count_above_noise(components: Components, scaled: Floats, df: int) -> int:
    """Count the components beyond the Marchenko-Pastur edge of what the others leave.

    Together they must also explain enough to pay for testing twice.
    """
    directions, variances = components
    explained = (directions @ scaled.T) ** 2
    left = np.maximum(1 - (explained.cumsum(axis=0) - explained), 1e-12)
    total, dimensions = left.sum(axis=1), np.maximum(df - np.arange(len(left)), 1)
    edge = (np.sqrt(total / dimensions) + np.sqrt(np.vecdot(left, left) / total)) ** 2
    count = int(np.append(variances > 1.15 * edge, False).argmin())
    return count if variances[:count].sum() > len(scaled) * (0.03 + count / df) else 0


def remove_factors(values: Floats, directions: Floats) -> None:
    """Subtract in place what `directions` explain of each row."""
    scaled, scales = standardize(values)
    values -= (scaled @ directions.T * scales[:, None]) @ directions


@summing_kernel
def _standardize(values: Floats, scaled: Floats, scales: Floats) -> None:
    n = values.shape[1]
    for j in range(len(values)):
        row, out = values[j], scaled[j]
        count, total, size = 0, 0.0, 0.0
        for i in range(n):
            count += row[i] == row[i]
            total += row[i] if row[i] == row[i] else 0.0
        mean = total / max(count, 1)
        for i in range(n):
            out[i] = row[i] - mean if row[i] == row[i] else 0.0
            size += abs(out[i])
        sd = 1.25 * size / max(count, 1) + 1e-300  # from the mean absolute deviation
        factor, total, squares = 1 / sd, 0.0, 0.0
        for i in range(n):
            out[i] = min(max(out[i] * factor, -_CLIP), _CLIP)
            total += out[i]
            squares += out[i] * out[i]
        mean = total / max(count, 1)
        length = math.sqrt(max(squares - total * mean, 1e-300))
        factor = 1 / length
        for i in range(n):
            out[i] = (out[i] - mean) * factor if row[i] == row[i] else 0.0
        scales[j] = sd * length * n / max(count, 1)
