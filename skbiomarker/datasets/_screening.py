"""A case-control screen in which only some cases respond to each marker."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Bunch

from .._validation import (
    RandomState,
    check_count,
    check_matrix,
    check_number,
    check_option,
    check_vector,
    make_rng,
    warn,
)
from .._validation._features import default_names
from ..exceptions import DataWarning
from ._noise import NOISES, draw_background, draw_noise, draw_scales

_N_FEATURES = 10_000


def make_screening_data(
    n_cases: int = 100,
    n_controls: int | None = None,
    *,
    n_features: int = _N_FEATURES,
    n_markers: int = 50,
    prevalence: float = 0.2,
    sensitivity: float = 0.2,
    specificity: float = 0.95,
    shift: float | ArrayLike | None = None,
    noise: str = "normal",
    variance_sd: float = 0.0,
    n_subtypes: int | None = None,
    correlation: float = 0.0,
    background: Any = None,
    as_frame: bool = False,
    random_state: RandomState = None,
) -> Bunch:
    """Simulate a screening study with known markers.

    Every value is noise. For each marker, each case responds with probability
    `prevalence` and is then raised by `shift`. The defaults are the heterogeneous
    disease of Wallstrom, Anderson and LaBaer, "Biomarker Discovery for Heterogeneous
    Diseases"; ``prevalence=1`` is their homogeneous one.

    Parameters
    ----------
    n_cases : int, default=100
    n_controls : int, optional
        As many as cases by default.
    n_features : int, default=10_000
        Candidates measured. A `background` brings its own number.
    n_markers : int, default=50
        True markers, at random columns. May be 0.
    prevalence : float, default=0.2
        Chance that a case responds to a marker.
    sensitivity, specificity : float, default=0.2 and 0.95
        The point that each marker's ROC curve passes through, unless `shift` is given.
    shift : float or array-like of shape (n_markers,), optional
        Rise of a responder, in units of the feature's scale. Negative lowers it.
    noise : {"normal", "t3"}, default="normal"
        ``"t3"`` is Student's t with 3 degrees of freedom, unscaled.
    variance_sd : float, default=0.0
        Each feature's squared scale is inverse gamma with mean 1 and this SD.
    n_subtypes : int, optional
        The markers are dealt evenly to this many sets of responders, which are drawn
        independently and may overlap. By default each marker has its own set.
    correlation : float, default=0.0
        Correlation of the noise within each block of 50 adjacent features.
    background : array-like of shape (n_rows, n_features), optional
        Real measurements to use in place of noise. Rows are drawn without replacement
        and labelled at random, and a feature's scale is its SD. Missing values stay
        missing. No marker is planted in a constant column or in one with under two
        values in a group. `sensitivity` holds as far as a feature is normal, so take
        logs of raw intensities first.
    as_frame : bool, default=False
        Return `data` as a DataFrame and `target` as a Series.
    random_state : int, Generator or RandomState, optional

    Returns
    -------
    Bunch
        data : ndarray of shape (n_samples, n_features)
            Cases and controls in random order.
        target : ndarray of shape (n_samples,)
            1 for cases, 0 for controls.
        support : bool ndarray of shape (n_features,)
            True for the markers.
        responders : bool ndarray of shape (n_samples, n_markers)
            Who was raised in each column of ``data[:, support]``.
        shift : float or ndarray of shape (n_markers,)
            As given or as solved for.

    Examples
    --------
    >>> study = make_screening_data(30, 40, n_features=500, random_state=0)
    >>> study.data.shape, int(study.support.sum()), round(study.shift, 2)
    ((70, 500), 50, 2.49)
    """
    n_cases = check_count("n_cases", n_cases)
    n_controls = check_count(
        "n_controls", n_cases if n_controls is None else n_controls
    )
    check_count("n_features", n_features)
    check_count("n_markers", n_markers, 0)
    check_number("prevalence", prevalence, 0, 1, closed="right")
    check_option("noise", noise, NOISES)
    check_number("variance_sd", variance_sd, 0, closed="left")
    check_number("correlation", correlation, 0, 1, closed="left")
    if n_subtypes is not None:
        check_count("n_subtypes", n_subtypes)
    if shift is None:
        shift = _solve_shift(prevalence, sensitivity, specificity, noise)
    shift = _check_shift(shift, n_markers)

    rng = make_rng(random_state)
    is_case = rng.permutation(n_cases + n_controls) < n_cases
    columns = None
    if background is None:
        data = draw_noise(rng, (len(is_case), n_features), noise, correlation)
        scales = np.ones(n_features)
        if variance_sd:
            scales = draw_scales(rng, n_features, variance_sd)
            data *= scales
        eligible = np.arange(n_features)
    else:
        matrix = check_matrix(background)
        _check_left_to_background(
            matrix.shape[1], n_features, noise, variance_sd, correlation
        )
        data, scales = draw_background(rng, matrix, len(is_case))
        measured = ~np.isnan(data)
        fewest = np.minimum(measured[is_case].sum(0), measured[~is_case].sum(0))
        eligible = np.flatnonzero(
            (scales > 0) & (fewest >= min(2, n_cases, n_controls))
        )
        columns = matrix.columns
    if n_markers > len(eligible):
        raise ValueError(
            f"n_markers={n_markers} is more than the {len(eligible)} features that can "
            f"carry a marker. Ask for at most {len(eligible)}."
        )

    markers = np.sort(rng.choice(eligible, n_markers, replace=False))
    responders = _draw_responders(rng, is_case, n_markers, prevalence, n_subtypes)
    data[:, markers] += responders * (shift * scales[markers])
    support = np.zeros(data.shape[1], dtype=bool)
    support[markers] = True
    study = Bunch(
        data=data,
        target=is_case.astype(int),
        support=support,
        responders=responders,
        shift=shift,
    )
    if as_frame:
        names = default_names(len(support)) if columns is None else columns
        study.data = pd.DataFrame(data, columns=names, copy=False)
        study.target = pd.Series(study.target, name="target")
    return study


def _solve_shift(
    prevalence: float, sensitivity: float, specificity: float, noise: str
) -> float:
    """Solve for the shift; cases that do not respond are positive like controls."""
    check_number("sensitivity", sensitivity, 0, 1, closed="both")
    false_positives = 1 - check_number("specificity", specificity, 0, 1)
    by_chance = (1 - prevalence) * false_positives
    ceiling = prevalence + by_chance
    if not false_positives - 1e-12 <= sensitivity < ceiling - 1e-12:
        raise ValueError(
            f"sensitivity={sensitivity:g} is out of reach: with prevalence="
            f"{prevalence:g} and specificity={specificity:g} it must be at least "
            f"{false_positives:.4g} (no shift) and below {ceiling:.4g} (every "
            "responder found). Change one of the three, or give `shift`."
        )
    law = NOISES[noise]
    return float(law.ppf(specificity) - law.isf((sensitivity - by_chance) / prevalence))


def _check_shift(shift: Any, n_markers: int) -> float | NDArray[np.float64]:
    if np.ndim(shift) == 0:
        return check_number("shift", shift)
    shifts = check_vector("shift", shift)
    if len(shifts) != n_markers:
        raise ValueError(
            f"shift has {len(shifts)} values; give one, or one for each of the "
            f"n_markers={n_markers}."
        )
    return shifts


def _check_left_to_background(
    width: int, n_features: int, noise: str, variance_sd: float, correlation: float
) -> None:
    if noise != "normal" or variance_sd or correlation:
        raise ValueError(
            "A background brings its own noise, variances and correlation. Leave out "
            "noise, variance_sd and correlation, or leave out background."
        )
    if n_features not in (_N_FEATURES, width):
        warn(
            f"n_features={n_features} is ignored: all {width} columns of background "
            "are used. Pass fewer columns for a smaller study.",
            DataWarning,
        )


def _draw_responders(
    rng: np.random.Generator,
    is_case: NDArray[np.bool_],
    n_markers: int,
    prevalence: float,
    n_subtypes: int | None,
) -> NDArray[np.bool_]:
    n_sets = min(n_subtypes or n_markers, n_markers)
    sets = (rng.random((len(is_case), n_sets)) < prevalence) & is_case[:, None]
    return sets[:, rng.permutation(n_markers) % max(n_sets, 1)]
