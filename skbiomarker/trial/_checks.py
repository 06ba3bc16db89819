"""Checks of the inputs that the analyses of a trial share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._typing import Floats
from .._validation import check_count, check_number, check_vector, warn
from ..exceptions import DataWarning

# Logs that differ by less are equal but for rounding, as those of 0.6 / 3 and 0.2 are.
ROUNDING = 1e-13


def check_threshold(threshold: float) -> float:
    """Return the limit that a responder's log ratio does not exceed."""
    return float(np.log(check_number("threshold", threshold, 0)))


def check_tail(confidence_level: float) -> float:
    """Return the probability that lies beyond each end of an interval."""
    return (1 - check_number("confidence_level", confidence_level, 0, 1)) / 2


def check_next_cohort(next_cohort: Any) -> tuple[int, int]:
    """Return how many of the next cohort must respond, and its size."""
    if np.shape(next_cohort) != (2,):
        raise ValueError(
            "next_cohort must be a pair (responders needed, patients), such as "
            f"(9, 10); got {next_cohort!r}."
        )
    needed = check_count("The responders needed in next_cohort", next_cohort[0])
    return needed, check_count("The size of next_cohort", next_cohort[1], needed)


def check_doses(name: str, values: ArrayLike) -> Floats:
    """Return amounts of drug, which are never negative."""
    doses = check_vector(name, values)
    if (doses < 0).any():
        raise ValueError(
            f"{name} contains the negative value {doses.min():g}. Give amounts on "
            "their natural scale, not logs, and 0 for placebo."
        )
    return doses


def log_ratio(ratio: Floats, *, counted: bool = False) -> Floats:
    """Take logs. A ratio of 0 or less will do only if it is merely `counted`."""
    if not counted and (bad := ratio <= 0).any():
        position = ", ".join(map(str, np.argwhere(bad)[0]))
        raise ValueError(
            f"ratio must be positive, but is {ratio[bad][0]:g} at position {position}. "
            "Give follow-up / baseline, not its log or the change. If follow-up values "
            "are below the limit of detection, count responders instead."
        )
    if (ratio < 0).any():
        warn(
            "ratio has negative values, which are counted as responses. It should be "
            "follow-up / baseline, not its log or the change.",
            DataWarning,
        )
    with np.errstate(divide="ignore"):
        return np.log(np.maximum(ratio, 0))


def responds(y: Floats, limit: float) -> NDArray[np.bool_]:
    """Tell which log ratios are responses; one at the limit is."""
    return y <= limit + ROUNDING


def check_spread(sd: ArrayLike, where: str = "") -> None:
    """Refuse log ratios whose standard deviation is nothing but rounding."""
    if (np.asarray(sd) < ROUNDING).any():
        raise ValueError(
            f"ratio has zero variance{where}, so no normal distribution fits it. Check "
            "for values that were rounded or set to a limit, or count responders."
        )


def check_log_ratio(ratio: ArrayLike, *, counted: bool = False) -> Floats:
    """Return the logs of a complete vector of ratios; see `log_ratio`."""
    ratio = check_vector("ratio", ratio)
    if len(ratio) < 2:
        raise ValueError(f"ratio must hold at least 2 patients; got {len(ratio)}.")
    return log_ratio(ratio, counted=counted)
