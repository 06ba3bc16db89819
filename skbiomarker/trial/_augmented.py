"""A response that also requires no rescue treatment or dropout."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import special, stats

from .._typing import Floats
from .._validation import check_labels, check_same_rows, check_vector
from .._validation._categories import check_flags
from ._checks import check_spread, check_tail, check_threshold, log_ratio
from ._groups import Groups


@dataclass(frozen=True, eq=False)
class AugmentedBinaryResult:
    """The share who respond without failing in each arm, and their difference.

    Attributes
    ----------
    arms : DataFrame
        Indexed by arm, the control first: `n_patients`, `n_failures`, `fraction`, its
        standard error `se`, `ci_low` and `ci_high`.
    df : int
        Degrees of freedom of the pooled standard deviation.
    difference : float
        Share of the treated arm minus that of the control. With one arm, this and the
        fields below are NaN.
    se : float
        Standard error of the difference.
    ci_low, ci_high : float
        Interval for the difference.
    pvalue : float
        Two-sided p-value for no difference.

    Examples
    --------
    >>> result = augmented_binary([0.1, 0.15, 0.3, None], [0, 0, 0, 1])
    >>> result.arms.fraction.round(2).tolist()
    [0.44]
    """

    arms: pd.DataFrame
    df: int
    difference: float = np.nan
    se: float = np.nan
    ci_low: float = np.nan
    ci_high: float = np.nan
    pvalue: float = np.nan


def _check_arms(
    arm: ArrayLike | None, pos_label: object, n_patients: int
) -> tuple[NDArray[np.intp], list[Any]]:
    """Return each patient's arm as 0 (control) or 1, and the labels of the arms."""
    labels = pd.unique(
        np.asarray(["all"] if arm is None else arm, dtype=object).ravel()
    )
    if arm is None or (len(labels) == 1 and pos_label is None and pd.notna(labels[0])):
        return np.zeros(n_patients, dtype=np.intp), labels.tolist()
    known = labels[pd.notna(labels)].tolist()
    if len(known) > 2:
        raise ValueError(
            f"arm has {len(known)} labels, but only two arms can be compared. Pass the "
            "patients of the control and of one treated arm at a time."
        )
    if pos_label is None and len(known) == 2 and isinstance(known[0], str):
        raise ValueError(
            f"arm has the labels {known[0]!r} and {known[1]!r}. Say which is the "
            "treated arm with pos_label."
        )
    treated, label = check_labels(arm, pos_label, name="arm")
    control = labels[1 if treated[0] else 0]
    return treated.astype(np.intp), [control, label]


def _compare(
    log_fraction: Floats, gradient: Floats, df: int, quantile: float
) -> dict[str, float]:
    """Test the difference; `gradient` is that of the log shares, per standard error."""
    # In units of the larger share, the test survives shares that underflow.
    unit, relative = (
        np.exp(log_fraction.max()),
        np.exp(log_fraction - log_fraction.max()),
    )
    signed = relative * [-1, 1]
    difference, se = signed.sum(), np.linalg.norm(signed @ gradient)
    return {
        "difference": float(unit * difference),
        "se": float(unit * se),
        "ci_low": float(max(unit * (difference - quantile * se), -1)),
        "ci_high": float(min(unit * (difference + quantile * se), 1)),
        "pvalue": float(2 * special.stdtr(df, -abs(difference) / se)),
    }


def augmented_binary(
    ratio: ArrayLike,
    failure: ArrayLike,
    arm: ArrayLike | None = None,
    *,
    pos_label: object = None,
    threshold: float = 0.2,
    confidence_level: float = 0.95,
) -> AugmentedBinaryResult:
    """Estimate the share who reach the threshold and do not fail for another reason.

    This is the one-visit form of the augmented binary method (Wason and Seaman, 2013),
    with small-sample corrections after McMenamin and others (2018). The share is the
    chance of not failing times a normal probability for the log ratio, whose standard
    deviation the arms share. Intervals come from the delta method.

    Parameters
    ----------
    ratio : array-like of shape (n_patients,)
        Follow-up over baseline. It is ignored, and may be NaN, for failures.
    failure : array-like of bool of shape (n_patients,)
        Whether the patient needed rescue treatment or dropped out.
    arm : array-like of shape (n_patients,), optional
        Labels of one or two arms. By default all patients form one arm.
    pos_label : int or str, optional
        Label of the treated arm. It is needed unless the labels are booleans or 0
        and 1.
    threshold : float, default=0.2
        A patient responds if the ratio is at most this; 0.2 is an 80% fall.
    confidence_level : float, default=0.95
        Coverage of the intervals.

    Returns
    -------
    AugmentedBinaryResult
        The share in each arm and, with two arms, their difference.

    Examples
    --------
    >>> ratio = [0.3, 0.17, 0.41, 0.22, None, 0.12, 0.18, 0.07, 0.25, 0.11]
    >>> failure = [value is None for value in ratio]
    >>> arm = ["placebo"] * 5 + ["drug"] * 5
    >>> result = augmented_binary(ratio, failure, arm, pos_label="drug")
    >>> result.arms.fraction.round(1).to_dict()
    {'placebo': 0.2, 'drug': 0.8}
    """
    limit, tail = check_threshold(threshold), check_tail(confidence_level)
    check_same_rows(ratio=ratio, failure=failure, arm=arm)
    failed = check_flags("failure", failure)
    ratio = np.array(ratio, dtype=object, ndmin=1)
    ratio[failed] = 1.0
    ratio = check_vector("ratio", ratio, allow_nan=True)
    if (missing := np.isnan(ratio)).any():
        raise ValueError(
            f"ratio is NaN at position {missing.argmax()}, where failure is false. "
            "Mark that patient as a failure or give the ratio."
        )
    codes, labels = _check_arms(arm, pos_label, len(ratio))
    n, n_failures = (
        np.bincount(c, minlength=len(labels)) for c in (codes, codes[failed])
    )
    for label, count in zip(labels, n - n_failures, strict=True):
        if count < 2:
            raise ValueError(
                f"Arm {label!r} has {count} patient(s) who did not fail, and at least "
                "2 are needed. Count responders instead."
            )
    groups = Groups.from_patients(
        codes[~failed].astype(float), log_ratio(ratio)[~failed]
    )
    mean, squares = groups.moments()
    sd, df = groups.pool(squares)
    check_spread(sd, " among the patients who did not fail")

    failure_rate = (n_failures + 0.5) / (n + 1)
    margin = (limit - mean) / sd
    log_fraction = np.log1p(-failure_rate) + special.log_ndtr(margin)
    # The derivative of log_ndtr, in a form that holds far into the lower tail.
    slope = np.sqrt(2 / np.pi) / special.erfcx(-margin / np.sqrt(2))
    # One column for each independent estimate: failure rates, means and the shared SD.
    gradient = np.column_stack(
        [
            np.diag(np.sqrt(failure_rate / (1 - failure_rate) / n)),
            np.diag(slope / np.sqrt(groups.n)),
            slope * margin / np.sqrt(2 * df),
        ]
    )
    fraction, log_se = np.exp(log_fraction), np.linalg.norm(gradient, axis=1)
    quantile = stats.t.isf(tail, df)
    logit = log_fraction - np.log1p(-fraction)
    half_width = quantile * log_se / (1 - fraction)
    arms = pd.DataFrame(
        {
            "n_patients": n,
            "n_failures": n_failures,
            "fraction": fraction,
            "se": fraction * log_se,
            "ci_low": special.expit(logit - half_width),
            "ci_high": special.expit(logit + half_width),
        },
        index=pd.Index(labels, name="arm"),
    )
    comparison = {} if len(n) == 1 else _compare(log_fraction, gradient, df, quantile)
    return AugmentedBinaryResult(arms, df, **comparison)
