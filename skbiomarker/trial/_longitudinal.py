"""Response at the last visits, helped by the earlier ones when patients drop out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._typing import Floats
from .._validation import RandomState, check_count, check_vector, make_rng
from ._checks import check_spread, check_threshold, log_ratio
from ._gaussian import prob_all_below
from ._normal import draw_sd
from ._posterior import Question, ResponderResult


@dataclass(frozen=True, eq=False)
class LongitudinalResult(ResponderResult):
    """A `ResponderResult` with the distribution that was fitted to the visits.

    Attributes
    ----------
    mean : ndarray of shape (n_visits,)
        Maximum-likelihood mean of the log ratios.
    covariance : ndarray of shape (n_visits, n_visits)
        Their maximum-likelihood covariance.

    Examples
    --------
    >>> ratio = [[0.2, 0.1], [0.3, 0.2], [0.1, 0.1], [0.2, 0.15], [0.4, None]]
    >>> longitudinal_responder(ratio).mean.round(1).tolist()
    [-1.5, -1.9]
    """

    mean: Floats
    covariance: Floats


def _check_visit_table(ratio: ArrayLike) -> Floats:
    """Return the log ratios of patients who leave but never return."""
    if np.ndim(ratio) != 2 or np.size(ratio) == 0:
        raise ValueError(
            "ratio must have a row for each patient and a column for each visit; got "
            f"shape {np.shape(ratio)}. For one visit, use responder_probability."
        )
    columns = np.where(pd.isna(table := np.asarray(ratio)), np.nan, table).T
    y = log_ratio(
        np.column_stack(
            [
                check_vector(f"ratio at visit {j}", column, allow_nan=True)
                for j, column in enumerate(columns)
            ]
        )
    )
    if (gaps := np.isnan(y[:, :-1]) & ~np.isnan(y[:, 1:])).any():
        patient, visit = np.argwhere(gaps)[0]
        raise ValueError(
            f"ratio has a gap: patient {patient} misses visit {visit} but has a later "
            "one (both counted from 0). Only dropout is supported; leave out that "
            "visit or that patient."
        )
    return y


def _check_visits(visits: Any, n_visits: int, names: list[Any]) -> list[int]:
    listed = np.ravel(visits)
    if all(isinstance(v, str) and names.count(v) == 1 for v in listed):
        listed = np.array([names.index(v) for v in listed])
    if (
        listed.dtype.kind != "i"
        or not np.isin(listed, range(-n_visits, n_visits)).all()
    ):
        raise ValueError(
            f"visits must list column positions from {-n_visits} to {n_visits - 1}, "
            f"or the names of a frame's columns; got {visits!r}."
        )
    return np.unique(listed % n_visits).tolist()


def _regress(
    y: Floats, visit: int, n_draws: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Regress a visit on the earlier ones: coefficients and residual SD.

    Row 0 is the maximum-likelihood fit, and the other rows are posterior draws.
    """
    seen = y[~np.isnan(y[:, visit]), : visit + 1]
    n, k = seen.shape
    if n <= k:
        raise ValueError(
            f"Visit {visit} (counted from 0) has {n} patient(s), and needs more than "
            f"its {k} regression coefficient(s). Use fewer visits."
        )
    # The last column of R holds the projections of the visit, and then its residual.
    r = np.asarray(np.linalg.qr(np.column_stack([np.ones(n), seen]), mode="r"))
    check_spread(
        abs(r.diagonal()) / np.sqrt(n),
        f" at or before visit {visit}, given the earlier visits of those who reach it",
    )
    rss = r[k, k] ** 2
    sd = np.r_[np.sqrt(rss / n), draw_sd(rss, n - k, n_draws, rng)]
    noise = np.vstack([np.zeros(k), rng.standard_normal((n_draws, k))])
    return (r[:k, k] + sd[:, None] * noise) @ np.linalg.inv(r[:k, :k]).T, sd


def _fit_visits(
    y: Floats, n_draws: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Write the visits as mean + loadings @ z, with rows as in `_regress`."""
    n_visits = y.shape[1]
    mean = np.empty((1 + n_draws, n_visits))
    loadings = np.zeros((1 + n_draws, n_visits, n_visits))
    for j in range(n_visits):
        coefficients, sd = _regress(y, j, n_draws, rng)
        intercept, slopes = coefficients[:, 0], coefficients[:, 1:]
        mean[:, j] = intercept + (slopes * mean[:, :j]).sum(axis=1)
        loadings[:, j] = np.einsum("di,dij->dj", slopes, loadings[:, :j])
        loadings[:, j, j] = sd
    return mean, loadings


def longitudinal_responder(
    ratio: ArrayLike,
    *,
    visits: Sequence[int | str] = (-1,),
    next_cohort: tuple[int, int] = (9, 10),
    threshold: float = 0.2,
    target: float = 0.9,
    confidence_level: float = 0.95,
    n_draws: int = 20000,
    random_state: RandomState = None,
) -> LongitudinalResult:
    """Estimate the share who respond at given visits, allowing for dropout.

    The log ratios are multivariate normal with a free covariance, fitted by factored
    likelihood (Anderson, 1957). Dropout may depend on the visits seen before it, but
    not on those missed. The share is that had everyone stayed; to count dropout as
    failure, use `augmented_binary`.

    Parameters
    ----------
    ratio : array-like of shape (n_patients, n_visits)
        Follow-up over baseline in one arm, with visits in order of time and NaN from
        dropout onwards. Leave out the baseline itself.
    visits : sequence of int or str, default=(-1,)
        Positions or column names of the visits at all of which a responder must be at
        or below the threshold.
    next_cohort : (int, int), default=(9, 10)
        The next cohort passes with at least the first number of responders out of the
        second.
    threshold : float, default=0.2
        A patient responds if the ratio is at most this; 0.2 is an 80% fall.
    target : float, default=0.9
        Share of patients who should respond.
    confidence_level : float, default=0.95
        Probability of the central credible interval.
    n_draws : int, default=20000
        Posterior draws behind the interval, `prob_target` and `prob_next`.
    random_state : int, Generator or RandomState, optional
        Seed of those draws.

    Returns
    -------
    LongitudinalResult
        The share with its interval, `prob_target`, `prob_next` and the fitted moments.

    Examples
    --------
    >>> import numpy as np
    >>> first = [-1.9, -1.5, -2.4, -1.2, -2.0, -1.7, -1.0, -1.4]
    >>> last = [-2.3, -1.7, -2.6, -1.6, -2.1, -2.2, np.nan, np.nan]
    >>> ratio = np.exp(np.column_stack([first, last]))
    >>> round(longitudinal_responder(ratio).fraction, 3)
    0.822
    >>> round(longitudinal_responder(ratio, visits=(0, 1)).fraction, 3)
    0.526
    """
    limit = check_threshold(threshold)
    question = Question.check(target, confidence_level, next_cohort)
    y = _check_visit_table(ratio)
    required = _check_visits(visits, y.shape[1], [*getattr(ratio, "columns", ())])
    n_draws = check_count("n_draws", n_draws)
    mean, loadings = _fit_visits(y, n_draws, make_rng(random_state))

    margin = (limit - mean[0]) / np.linalg.norm(loadings[0], axis=1)
    required.sort(key=lambda visit: margin[visit])
    bounds, rows = limit - mean[:, required], loadings[:, required]
    fraction = prob_all_below(bounds[:1], rows[:1], n_points=2**16).item()
    # Few points will do for the draws once their error at the estimate is taken out:
    # where the posterior is narrow enough for that error to matter, they all share it.
    rough = prob_all_below(bounds, rows, n_points=64)
    draws = (rough[1:] + (fraction - rough[0])).clip(0, 1)
    return LongitudinalResult(
        fraction=fraction,
        **{name: float(value) for name, value in question.answer(draws).items()},
        mean=mean[0].copy(),
        covariance=loadings[0] @ loadings[0].T,
    )
