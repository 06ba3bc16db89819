"""Spread a matrix's columns over threads."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from typing import TypeVar

from joblib import effective_n_jobs

Result = TypeVar("Result")


def map_column_ranges(
    work: Callable[[int, int], Result],
    shape: tuple[int, int],
    *,
    n_jobs: int | None = None,
    cells: int | None = None,
    cell_bytes: int = 24,
) -> list[Result]:
    """Call ``work(start, stop)`` on column ranges of about `cells` values each.

    By default `work`, which needs `cell_bytes` for each value, gets 3 to 6 MB: smaller
    ranges spend their time in Python, and larger ones leave the cache.

    The ranges do not depend on `n_jobs`, so neither does the result. `n_jobs` means
    what it does in joblib, but the pool is a plain one: joblib polls for results
    every 10 ms, which is longer than a whole fit.
    """
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be None or a non-zero integer; got {n_jobs!r}.")
    n_rows, n_columns = shape
    memory = min(6 * 2**20, max(3 * 2**20, n_rows * n_columns * 3 // 2))
    cells = cells or memory // cell_bytes
    # An even number of equal ranges, which two threads can share, in whole vectors.
    count = n_rows * n_columns / cells
    width = n_columns / (2 * round(count / 2) if count > 1 else 1)
    width = math.ceil(width / 32) * 32 if width > 16 else 16
    starts = range(0, n_columns, width)
    stops = [min(start + width, n_columns) for start in starts]
    n_threads = 1 if n_jobs is None or len(starts) == 1 else effective_n_jobs(n_jobs)
    if n_threads == 1:
        return list(map(work, starts, stops))
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(work, starts, stops))
