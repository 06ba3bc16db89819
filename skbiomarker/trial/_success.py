"""The probability of pharmacological success under the user's own model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._parallel import run_tasks, spawn_seeds
from .._typing import Floats
from .._validation import RandomState, check_count, check_number, check_vector
from .._validation._categories import check_flags
from ._checks import check_tail, check_threshold, log_ratio, responds
from ._counts import clopper_pearson, standard_error

Simulator = Callable[[Any, int, np.random.Generator], Any]


@dataclass(frozen=True, eq=False)
class SuccessResult:
    """The share of plausible parameter values under which the dose succeeds.

    Attributes
    ----------
    prob_success : float
        Share of the parameter draws that meet the targets.
    se : float
        Its Monte Carlo standard error.
    ci_low, ci_high : float
        Clopper-Pearson interval for that Monte Carlo error.
    fraction : ndarray of shape (n_draws,)
        Share of patients who respond under each draw.
    unsafe_fraction : ndarray of shape (n_draws,) or None
        Share who are flagged as unsafe, if the simulator gives flags.

    Examples
    --------
    >>> result = probability_of_success(lambda r, n, rng: [r] * n, [0.1, 0.3])
    >>> result.prob_success, result.fraction.tolist()
    (0.5, [1.0, 0.0])
    """

    prob_success: float
    se: float
    ci_low: float
    ci_high: float
    fraction: Floats
    unsafe_fraction: Floats | None


def _check_rows(parameter_draws: ArrayLike) -> list[Any]:
    draws = np.array(parameter_draws)
    if draws.ndim not in (1, 2) or draws.size == 0:
        raise ValueError(
            "parameter_draws must have one row for each draw, and at least one; got "
            f"shape {draws.shape}."
        )
    if (missing := pd.isna(draws)).any():
        raise ValueError(
            f"parameter_draws contains NaN in row {np.argwhere(missing)[0, 0]}; "
            "correct or remove that draw."
        )
    if isinstance(parameter_draws, pd.DataFrame):
        return [row for _, row in parameter_draws.iterrows()]
    return list(draws)


def _shares(
    simulate: Simulator,
    n_patients: int,
    limit: float,
    needs_flags: bool,
    task: tuple[Any, int],
) -> tuple[float, float]:
    """Return the responding and the unsafe share, NaN without flags, of one draw."""
    parameters, seed = task
    output = simulate(parameters, n_patients, np.random.default_rng(seed))
    is_pair = isinstance(output, tuple) and len(output) == 2 and np.ndim(output[0]) > 0
    ratio, unsafe = output if is_pair else (output, None)
    for values in [ratio] if unsafe is None else [ratio, unsafe]:
        if np.shape(values) != (n_patients,):
            raise ValueError(
                f"simulate must return ratios of shape ({n_patients},), or a tuple of "
                f"ratios and unsafe flags of that shape; got shape {np.shape(values)}."
            )
    if needs_flags and unsafe is None:
        raise ValueError(
            "max_unsafe is set, but simulate returned no unsafe flags. Return the "
            "tuple (ratio, unsafe)."
        )
    y = log_ratio(check_vector("The simulated ratio", ratio), counted=True)
    return (
        responds(y, limit).mean(),
        np.nan if unsafe is None else check_flags("unsafe", unsafe).mean(),
    )


def probability_of_success(
    simulate: Simulator,
    parameter_draws: ArrayLike,
    *,
    n_patients: int = 2000,
    max_unsafe: float | None = None,
    threshold: float = 0.2,
    target: float = 0.9,
    confidence_level: float = 0.95,
    random_state: RandomState = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> SuccessResult:
    """Estimate the probability that a dose works in enough patients, from any model.

    This is the probability of pharmacological success of Zhou, Graff and Chen (2020).
    The draws carry what is uncertain about the model, outside evidence included, and
    `simulate` carries how patients differ.

    Parameters
    ----------
    simulate : callable
        ``simulate(parameters, n_patients, rng)`` returns one ratio per patient, or the
        tuple ``(ratio, unsafe)`` with one flag per patient.
    parameter_draws : array-like of shape (n_draws,) or (n_draws, n_parameters)
        Plausible values of the parameters. The rows of a DataFrame are passed as
        Series, so they keep their names.
    n_patients : int, default=2000
        Patients simulated for each draw. They stand for the population; a small number
        gives the chance that a trial of that size passes instead.
    max_unsafe : float, optional
        Highest acceptable share of unsafe patients.
    threshold : float, default=0.2
        A patient responds if the ratio is at most this; 0.2 is an 80% fall.
    target : float, default=0.9
        Share of patients who should respond.
    confidence_level : float, default=0.95
        Coverage of the Monte Carlo interval.
    random_state : int, Generator or RandomState, optional
        Seed. The result does not depend on `n_jobs`.
    n_jobs : int, optional
        Number of joblib workers, which pays when `simulate` is slow.
    progress : bool, default=True
        Show a progress bar during long runs.

    Returns
    -------
    SuccessResult
        The success rate, its Monte Carlo error and the shares under every draw.

    Examples
    --------
    >>> import numpy as np
    >>> def simulate(log_exposure, n_patients, rng):
    ...     return 1 / (1 + rng.lognormal(log_exposure, 0.5, n_patients))
    >>> draws = np.random.default_rng(0).normal(np.log(10), 0.3, 500)
    >>> result = probability_of_success(simulate, draws, random_state=0)
    >>> round(result.prob_success, 1)
    0.8
    """
    if not callable(simulate):
        raise ValueError(f"simulate must be a function; got {simulate!r}.")
    rows = _check_rows(parameter_draws)
    target = check_number("target", target, 0, 1)
    tail = check_tail(confidence_level)
    if max_unsafe is not None:
        check_number("max_unsafe", max_unsafe, 0, 1, closed="both")
    work = partial(
        _shares,
        simulate,
        check_count("n_patients", n_patients, 2),
        check_threshold(threshold),
        max_unsafe is not None,
    )
    tasks = list(zip(rows, spawn_seeds(random_state, len(rows)), strict=True))
    fraction, unsafe = np.transpose(
        run_tasks(work, tasks, n_jobs=n_jobs, description="Draws", progress=progress)
    )
    success = fraction >= target
    if max_unsafe is not None:
        success &= unsafe <= max_unsafe
    low, high = clopper_pearson(success.sum(), len(rows), tail)
    return SuccessResult(
        prob_success=float(success.mean()),
        se=float(standard_error(success.mean(), len(rows))),
        ci_low=float(low),
        ci_high=float(high),
        fraction=fraction,
        unsafe_fraction=None if np.isnan(unsafe).all() else unsafe,
    )
