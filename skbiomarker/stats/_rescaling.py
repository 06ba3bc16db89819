"""Put raw intensities on a log-like scale, on which factors and markers add."""

import numpy as np

from .._typing import Floats
from ._block import Block, dense_block
from ._profiles import describe
from ._study import Study
from ._weighted_screen import Edit, unchanged


def choose_rescaling(study: Study, examples: Floats) -> Edit:
    """Take logs if the typical feature is skewed, and far less so after them.

    Covariates are taken to act on the scale that the user chose.
    """
    if not len(examples) or len(study.covariates):
        return unchanged
    examples = np.sort(examples[::4])
    if (before := _typical_skew(examples)) < 1:
        return unchanged
    _take_logs(dense_block(examples, study.n_cases))
    return _take_logs if _typical_skew(examples) < 0.7 * before else unchanged


def _typical_skew(ordered: Floats) -> float:
    shape = describe(ordered).shape
    return abs(float(np.median(shape[0] + shape[-1])))


def _take_logs(block: Block) -> None:
    """Apply log(1 + |x| / c) with the sign of x, so that zeros stay zeros."""
    values = block.values
    sizes = np.abs(values)
    count = (sizes >= 0).sum(axis=1) + block.extra_zeros.sum(axis=1)
    total = np.add.reduce(sizes, axis=1, where=sizes < np.inf)
    sizes /= 0.05 * np.where(total > 0, total / np.maximum(count, 1), 1)[:, None]
    np.copysign(np.log1p(sizes, out=sizes), values, out=values)
