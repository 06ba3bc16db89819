"""The tail of a sum of k scores drawn without replacement, however lumpy.

Where a smooth approximation cannot be trusted (mostly zeros, few levels, the edge of
the support), condition on how many samples the most telling block supplies, and treat
what remains in the same way.
"""

import math

import numpy as np

from ..._jit import kernel
from ..._typing import Floats
from ._hypergeometric import Table, log_pmf
from ._pieces import BEYOND_INTEREST, Urn, exact_piece, measure_urn, smooth_piece

_SLACK = 0.0005  # further error of a piece, as a share of the whole tail
_BODY, _SLACK_IN_BODY = 0.15, 0.004  # a tail that large decides nothing
_MANY_PIECES = 1000  # beyond these the slack grows, so that the work has an end


@kernel
def sum_tail(
    score: Floats,
    size: Floats,
    k: int,
    threshold: float,
    lattice: float,
    log_factorial: Table,
) -> float:
    """Return P(sum >= threshold), with ``size[b]`` samples of score ``score[b]``.

    Scores fall strictly with b, and are multiples of `lattice` unless that is 0. The
    threshold has been lowered by more than any rounding error.
    """
    tail, guess = _sum_pieces(score, size, k, threshold, lattice, 1.0, log_factorial)
    while 0 < tail < guess / 20:  # the slack was measured against far too large a tail
        tail, guess = _sum_pieces(
            score, size, k, threshold, lattice, tail, log_factorial
        )
    return tail


@kernel
def _sum_pieces(
    score: Floats,
    size: Floats,
    k: int,
    threshold: float,
    lattice: float,
    guess: float,
    log_factorial: Table,
) -> tuple[float, float]:
    """Return the tail, and the first guess at it, which is at most `guess`."""
    n_blocks = len(score)
    work = np.empty((5, n_blocks))
    left = work[0]
    kept_score, kept_size, centred, weight = work[1], work[2], work[3], work[4]
    for b in range(n_blocks):
        left[b] = size[b]
    # One level per block conditioned on: the block, the draws from it, and the
    # samples, draws, threshold and log chance before it.
    counts, reals = np.empty((n_blocks, 4), np.int64), np.empty((n_blocks, 2))
    depth, chance, tail, slack = 0, 1.0, 0.0, 0.0
    log_chance = log_negligible = 0.0
    is_stale, urn = True, Urn(0, 0.0, False, 0.0, 0.0, 0.0, 0.0)
    for piece in range(2**62):
        if is_stale:  # pieces that differ only in their draws share one urn
            kept, is_stale = 0, False
            for b in range(n_blocks):
                if left[b]:
                    work[1, kept], work[2, kept] = score[b], left[b]
                    kept += 1
            kept_score, kept_size = work[1, :kept], work[2, :kept]
            centred, weight = work[3, :kept], work[4, :kept]
            urn = measure_urn(kept_score, kept_size, lattice, centred)
        n, split = urn.n, -1
        estimate = exact_piece(kept_score, kept_size, n, k, threshold, log_factorial)
        if math.isnan(estimate):
            spare = slack / chance * (1 + (piece / _MANY_PIECES) ** 2)
            estimate, split = smooth_piece(
                kept_score, kept_size, urn, k, threshold, spare, centred, weight
            )
        elif depth and not estimate and score[counts[depth - 1, 0]] < kept_score[-1]:
            counts[depth - 1, 1] = len(log_factorial)  # more draws only lower the sum
        if piece == 0:
            guess = min(guess, estimate)
            slack = guess * (_SLACK if guess < _BODY else _SLACK_IN_BODY)
            log_negligible = math.log(0.1 * slack)
        if split < 0 or (piece == 0 and estimate < BEYOND_INTEREST):
            tail += chance * estimate
        else:
            block = 0
            while score[block] != kept_score[split]:
                block += 1
            counts[depth, 0] = block
            counts[depth, 1] = max(0, k - n + int(size[block])) - 1
            counts[depth, 2], counts[depth, 3] = n, k
            reals[depth, 0], reals[depth, 1] = threshold, log_chance
            left[block], is_stale = 0, True
            depth += 1
        while depth:
            level = depth - 1
            counts[level, 1] += 1
            block, drawn = counts[level, 0], counts[level, 1]
            n, k, members = counts[level, 2], counts[level, 3], int(size[block])
            log_chance = -np.inf
            if drawn <= min(k, members):
                log_chance = reals[level, 1] + log_pmf(
                    drawn, k, members, n, log_factorial
                )
            if log_chance > log_negligible:
                k, threshold = k - drawn, reals[level, 0] - drawn * score[block]
                chance = math.exp(log_chance)
                break
            if drawn * n > k * members:  # past the mode
                left[block], is_stale = size[block], True
                depth -= 1
        if not depth:
            break
    return min(1.0, tail), guess
