"""How many marked samples a random subset holds."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from ..._jit import kernel

Table = NDArray[np.float64]


@lru_cache(maxsize=4)
def _log_factorials(size: int) -> Table:
    return gammaln(np.arange(1.0, size + 1))


def log_factorials(n: int) -> Table:
    """Return ln 0!, ln 1!, ... up to at least ln n!."""
    return _log_factorials(2 ** (int(n).bit_length() + 1))


@kernel
def log_choose(n: int, k: int, log_factorial: Table) -> float:
    """Return the log of the binomial coefficient."""
    return log_factorial[n] - log_factorial[k] - log_factorial[n - k]


@kernel
def log_pmf(hits: int, drawn: int, marked: int, n: int, log_factorial: Table) -> float:
    """Return ln P(`drawn` of `n` samples include `hits` of the `marked` ones)."""
    return (
        log_choose(marked, hits, log_factorial)
        + log_choose(n - marked, drawn - hits, log_factorial)
        - log_choose(n, drawn, log_factorial)
    )


@kernel
def pmf_step(hits: int, drawn: int, marked: int, n: int) -> float:
    """Return P(hits + 1) / P(hits)."""
    return (
        (marked - hits)
        * (drawn - hits)
        / ((hits + 1) * (n - marked - drawn + hits + 1))
    )


@kernel
def at_least(hits: int, drawn: int, marked: int, n: int, log_factorial: Table) -> float:
    """Return P(at least `hits`), summing whichever tail falls away from `hits`."""
    if hits <= max(0, drawn + marked - n):
        return 1.0
    if hits > min(drawn, marked):
        return 0.0
    complement = hits * n < drawn * marked
    if complement:
        hits, marked = drawn - hits + 1, n - marked
    total, term = 0.0, math.exp(log_pmf(hits, drawn, marked, n, log_factorial))
    while term > 1e-12 * total:
        total += term
        term *= pmf_step(hits, drawn, marked, n)
        hits += 1
    return 1 - total if complement else total
