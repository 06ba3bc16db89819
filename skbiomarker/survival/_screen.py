"""One Cox model per feature."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import erfc, ndtr
from sklearn.exceptions import ConvergenceWarning

from .._parallel import map_column_ranges
from .._typing import Floats
from .._validation import Matrix, check_matrix, check_option, check_same_rows, warn
from .._validation._features import default_names
from ..stats import adjust_pvalues
from ._partial_likelihood import risk_order, screen_block
from ._targets import check_survival, check_treatment

KINDS = ("prognostic", "treated", "predictive")

_BEYOND_DOUBT = 1e-10  # below this both tests pass any correction


class _Guard(NamedTuple):
    """When the likelihood ratio test takes over from Wald's; set by simulation."""

    disagreement: float  # how much smaller than its p-value Wald's may be
    bartlett: float  # its statistic is divided by 1 + bartlett / events


_MAIN_EFFECT = _Guard(disagreement=3, bartlett=0)
# An interaction rests on a slope in each arm, and then both statistics run too high.
_INTERACTION = _Guard(disagreement=1.5, bartlett=6)


def _guard_wald(wald: Floats, gain: Floats, n_events: Floats, guard: _Guard) -> Floats:
    """Replace Wald's p-value where it overstates the evidence.

    It is orders of magnitude too small when a few extreme values meet early events.
    """
    by_ratio = erfc(np.sqrt(gain / (1 + guard.bartlett / np.maximum(n_events, 1))))
    overstated = by_ratio > np.maximum(guard.disagreement * wald, _BEYOND_DOUBT)
    return np.where(overstated, by_ratio, wald)


def fit_each_feature(
    matrix: Matrix,
    y: Floats,
    treated: NDArray[np.bool_] | None = None,
    kind: str = "prognostic",
    n_jobs: int | None = None,
) -> dict[str, NDArray[Any]]:
    """Return the columns of `cox_screen` but the q-values, for checked input."""
    rows = risk_order(y)
    if treated is not None and kind != "predictive":
        rows = rows[treated[rows] == (kind == "treated")]
        if not y[rows, 1].any():
            raise ValueError(
                f"y has no events in the arm that kind={kind!r} uses. Leave out "
                "treatment to screen all patients."
            )
    arm = np.zeros(len(rows)) if treated is None else treated[rows].astype(np.float64)
    survival, n_terms = y[rows], 3 if kind == "predictive" else 1

    def fit_block(start: int, stop: int) -> Floats:
        return screen_block(matrix.dense(start, stop), rows, survival, arm, n_terms)

    blocks = map_column_ranges(fit_block, matrix.shape, n_jobs=n_jobs)
    coef, se, n_samples, n_events, gain = np.concatenate(blocks).T
    separated, gain = np.isinf(se), np.maximum(gain, 0)
    z = np.divide(coef, se, np.sign(coef) * np.sqrt(2 * gain), where=~separated)
    wald = np.where(separated, 1, 2 * ndtr(-np.abs(z)))
    guard = _INTERACTION if kind == "predictive" else _MAIN_EFFECT
    # Under separation the likelihood ratio is itself the chance of so perfect an order
    # in one direction.
    perfect_order = np.minimum(2 * np.exp(-gain), 1)
    guarded = _guard_wald(wald, gain, n_events, guard)
    return {
        "coef": coef,
        "se": se,
        "z": z,
        "pvalue": np.where(separated, perfect_order, guarded),
        "wald_pvalue": wald,
        "n_samples": n_samples.astype(np.int64),
        "n_events": n_events.astype(np.int64),
        "separated": separated,
    }


def check_and_fit(
    X: Any, y: Any, treatment: Any, kind: str, n_jobs: int | None
) -> tuple[Matrix, dict[str, NDArray[Any]]]:
    check_option("kind", kind, KINDS)
    matrix, survival = check_matrix(X), check_survival(y)
    everyone = treatment is None and kind == "prognostic"
    treated = None if everyone else check_treatment(treatment)
    check_same_rows(X=X, y=y, treatment=treatment)
    columns = fit_each_feature(matrix, survival, treated, kind, n_jobs)
    if n_separated := columns["separated"].sum():
        warn(
            f"{n_separated} feature(s) order the events perfectly, so their "
            "coefficients are infinite. They are marked in the column 'separated'.",
            ConvergenceWarning,
        )
    return matrix, columns


def cox_screen(
    X: ArrayLike,
    y: ArrayLike,
    treatment: ArrayLike | None = None,
    *,
    kind: str = "prognostic",
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Fit a Cox model to each feature.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        A patient with NaN is left out of that feature's model.
    y : array-like of shape (n_samples, 2), or structured array
        Time and event (1 observed, 0 censored). Ties follow Efron's rule.
    treatment : array-like of shape (n_samples,), optional
        0 for controls and 1 for the treated.
    kind : {"prognostic", "treated", "predictive"}, default="prognostic"
        Test the feature x among the controls (everyone, without `treatment`); among
        the treated; or test the last term of ``x + t + x * t``. Only "predictive"
        tells markers of treatment benefit from markers of risk.
    n_jobs : int, optional
        Number of threads.

    Returns
    -------
    DataFrame
        One row per feature, in the order of `X`: the log hazard ratio ``coef``, its
        ``se``, ``z``, the two-sided ``pvalue``, the Benjamini-Hochberg ``qvalue``,
        ``wald_pvalue``, the ``n_samples`` and ``n_events`` used, and ``separated``.
        A constant feature gets NaN.

    Notes
    -----
    ``pvalue`` is Wald's, with two exceptions. The likelihood ratio test replaces it
    where that gives a value over three times as large (and above 1e-10), as for some
    skewed or mostly zero features. For "predictive" the limit is 1.5 times, and the
    ratio's statistic is first divided by 1 + 6 / events. And a feature that orders the
    events perfectly is marked ``separated``: its coefficient is infinite, and its
    p-value is twice the likelihood ratio.

    Examples
    --------
    >>> X = [[2.0, 1], [0.9, 1], [1.5, 1], [0.2, 1], [0.4, 1], [-0.8, 1]]
    >>> y = [(3, 1), (4, 1), (6, 1), (8, 1), (9, 0), (14, 1)]
    >>> cox_screen(X, y)["coef"].round(2).tolist()
    [2.15, nan]
    """
    matrix, columns = check_and_fit(X, y, treatment, kind, n_jobs)
    names = default_names(matrix.shape[1]) if matrix.columns is None else matrix.columns
    table = pd.DataFrame(columns, index=pd.Index(names).to_flat_index())
    table.insert(4, "qvalue", adjust_pvalues(columns["pvalue"]))
    return table.rename_axis("feature")
