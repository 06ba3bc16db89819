"""The likelihood ratio test of Huang, Zalkikar and Tiwari (2011)."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlog1py
from scipy.stats.sampling import DiscreteAliasUrn

from .._parallel import run_tasks, spawn_seeds
from .._typing import Floats
from .._validation import RandomState, make_rng

_BATCH_CELLS = 2**18
_ROUNDING = 1 - 1e-9  # ratios this close count as tied


def log_likelihood_ratio(observed: NDArray, expected: Floats, total: Floats) -> Floats:
    """Return the ratio for counts out of a drug's `total`; 0 without an excess."""
    observed, expected, total = np.broadcast_arrays(observed, expected, total)
    high, ratio = observed > expected, np.zeros(observed.shape)
    a, e, n = observed[high], expected[high], total[high]
    ratio[high] = a * np.log(a / e) + xlog1py(n - a, (e - a) / (n - e))
    return ratio


def _multinomial(
    total: int, shares: Floats, size: int, rng: np.random.Generator
) -> NDArray[np.int64]:
    # NumPy draws a binomial for every event. With few reports, draw those instead.
    if total > 2 * len(shares) or len(shares) == 1:
        return rng.multinomial(total, shares, size)
    events = DiscreteAliasUrn(shares, random_state=rng).rvs((size, total))
    cells = events + len(shares) * np.arange(size)[:, None]
    return np.bincount(cells.ravel(), minlength=size * len(shares)).reshape(size, -1)


def _null_maxima(shares: Floats, n_resamples: int, task: tuple[Floats, int]) -> Floats:
    """Return, sorted, the largest ratio of each simulated drug with `total` reports."""
    total, seed = task
    rng, maxima = make_rng(seed), []
    # Of equally common events, only the one drawn most often can give the maximum.
    distinct, starts = np.unique(shares, return_index=True)
    batch = max(1, _BATCH_CELLS // len(shares))
    for done in range(0, n_resamples, batch):
        draws = _multinomial(int(total), shares, min(batch, n_resamples - done), rng)
        largest = np.maximum.reduceat(draws, starts, axis=1)
        maxima.append(
            log_likelihood_ratio(largest, total * distinct, total).max(axis=1)
        )
    return np.sort(np.concatenate(maxima))


def likelihood_ratio_pvalues(
    counts: Floats,
    ratio: Floats,
    n_resamples: int,
    random_state: RandomState,
    n_jobs: int | None,
    progress: bool,
) -> Floats:
    """Compare each ratio with the largest of its drug when nothing is associated."""
    totals, event_totals = counts.sum(axis=1), counts.sum(axis=0)
    shares = np.sort(event_totals[event_totals > 0]) / totals.sum()
    distinct = np.unique(totals[totals > 0])  # drugs of one size share a distribution
    nulls = run_tasks(
        partial(_null_maxima, shares, n_resamples),
        list(zip(distinct, spawn_seeds(random_state, len(distinct)), strict=True)),
        n_jobs=n_jobs,
        description="Null distributions",
        progress=progress,
    )
    pvalues = np.ones(counts.shape)
    for total, maxima in zip(distinct, nulls, strict=True):
        n_below = np.searchsorted(maxima, ratio[totals == total] * _ROUNDING)
        pvalues[totals == total] = (1 + n_resamples - n_below) / (1 + n_resamples)
    return pvalues
