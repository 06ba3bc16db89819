"""The power of a larger study, predicted from a pilot."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Bunch

from .._estimators import declared_alternative, declared_pos_label
from .._parallel import spawn_seeds
from .._typing import Floats
from .._validation import (
    RandomState,
    check_alternative,
    check_count,
    check_labels,
    check_matrix,
    check_number,
    check_same_rows,
    make_rng,
    warn,
)
from ..exceptions import DataWarning
from ..preprocessing import LogTransformer
from ._pilot_effects import Evidence
from ._pilot_noise import PilotNoise
from ._power_curve import by_selector
from ._simulation import check_sizes, count_controls, name_selectors, simulate

_MIN_PER_CLASS = 5


@dataclass(frozen=True)
class _PilotStudy:
    """Draws studies of any size that resemble the pilot.

    `markers` holds, for each repeat's seed, a prevalence and a shift per marker.
    If `is_logged`, these and the noise describe log2 of the values.
    """

    noise: PilotNoise
    markers: Mapping[int, Floats]
    control_ratio: float
    is_logged: bool

    def __call__(self, n_cases: int, seed: int, rng: np.random.Generator) -> Bunch:
        n_samples = n_cases + count_controls(n_cases, self.control_ratio)
        is_case = rng.permutation(n_samples) < n_cases
        data = rng.choice(self.noise.pool, (n_samples, len(self.noise.scales)))
        prevalence, shift = self.markers[seed].T
        columns = rng.choice(data.shape[1], len(shift), replace=False)
        responds = rng.random((n_samples, len(shift))) < prevalence
        rise = shift * (responds & is_case[:, None])
        data[:, columns] = self.noise.draw(rng.normal(size=rise.shape), rise)
        data *= self.noise.scales
        data += self.noise.centres
        if self.is_logged:
            np.exp2(data, out=data)
        support = np.isin(np.arange(data.shape[1]), columns)
        return Bunch(data=data, target=is_case.astype(int), support=support)


def pilot_power(
    selector: Any,
    X: ArrayLike,
    y: ArrayLike,
    sample_sizes: Any,
    *,
    alternative: str | None = None,
    n_repeats: int = 20,
    control_ratio: float = 1.0,
    pos_label: object = None,
    random_state: RandomState = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Predict from a pilot study the power of larger ones.

    The pilot's rows are not resampled, which would make each chance difference a true
    effect. Its test statistics are compared with those under shuffled labels, and the
    excess gives the number of markers, the share of cases that respond, and their
    shift. Such markers are planted in new noise, drawn from the pilot's standardised
    values, so no distribution is assumed for it. Skewed values that are never negative
    are modelled by their logarithms, and reach the selector on their own scale.

    Markers too weak to leave a trace in the pilot are not counted. The simulated
    features are independent and share one shape.

    Parameters
    ----------
    selector : selector, or several as in `power_curve`
    X : array-like of shape (n_samples, n_features)
        Missing values and ties enter as the loss of evidence that they cause.
    y : array-like of shape (n_samples,)
    sample_sizes : sequence of int
        Numbers of cases.
    alternative : {"greater", "less", "two-sided"}, optional
        Which markers count. By default the selector's own, or else both kinds.
    pos_label : object, optional
        Label of the cases, unless the selector names it.
    n_repeats, control_ratio, random_state, n_jobs, progress
        See `power_curve`.

    Returns
    -------
    DataFrame
        As from `power_curve`, with ``n_markers``, their estimated number, and
        ``power_sd``. Each repeat draws anew from the markers that fit the pilot, so
        ``power_sd``, the spread of the repeats, shows how little the pilot pins down;
        ``power_se`` is only the error of their mean. Unless the pilot stands out from
        all of 199 shuffles of its labels, the power is 0, with a warning.

    Examples
    --------
    >>> from skbiomarker import TTestSelector
    >>> from skbiomarker.datasets import make_screening_data
    >>> pilot = make_screening_data(25, n_features=500, prevalence=1, random_state=0)
    >>> curve = pilot_power(
    ...     TTestSelector(), pilot.data, pilot.target, [150], random_state=0
    ... )
    >>> bool(curve.power[0] > 0.9)
    True
    """
    named, sizes = name_selectors(selector), check_sizes(sample_sizes)
    check_number("control_ratio", control_ratio, 0)
    check_count("n_repeats", n_repeats)
    if alternative is None:
        alternative = declared_alternative(*named.values(), default="two-sided")
    signs = check_alternative(alternative)
    is_case, _ = check_labels(y, declared_pos_label(pos_label, *named.values()))
    check_same_rows(X=X, y=y)
    values = _testable_columns(X, is_case)
    # A pilot shows too little of a long upper tail, but enough of its logarithm.
    has_logs = bool(np.nanmin(values) >= 0)
    if is_logged := has_logs and PilotNoise.fit(values, is_case, make_rng(0)).is_skewed:
        values = np.asarray(LogTransformer().fit_transform(values))
    rng = make_rng(random_state)
    evidence = {sign: Evidence(sign * values, is_case, rng) for sign in signs}
    if not any(side.is_significant for side in evidence.values()):
        warn(
            "The pilot differs no more between cases and controls than it does under "
            "shuffled labels, so it supports no estimate of power above 0. It may be "
            "too small; plan with power_curve for the markers that you hope to find.",
            DataWarning,
        )
    seeds = spawn_seeds(rng, n_repeats)
    fits = {sign: side.draws(n_repeats, rng) for sign, side in evidence.items()}
    markers = {seed: _draw_markers(fits, values.shape[1], rng) for seed in seeds}
    noise = PilotNoise.fit(values, is_case, rng)
    study = _PilotStudy(noise, markers, control_ratio, is_logged)
    plan = dict.fromkeys(sizes, named)
    table = by_selector(simulate(study, plan, seeds, n_jobs=n_jobs, progress=progress))
    n_markers = np.mean([len(drawn) for drawn in markers.values()])
    if not n_markers:
        table[["power", "power_se"]] = 0.0
    return table.assign(power_sd=table.power_se * n_repeats**0.5, n_markers=n_markers)


def _testable_columns(X: ArrayLike, is_case: NDArray[np.bool_]) -> Floats:
    matrix = check_matrix(X)
    values = matrix.dense(0, matrix.shape[1])
    measured = ~np.isnan(values)
    fewest = np.minimum(measured[is_case].sum(axis=0), measured[~is_case].sum(axis=0))
    varies = np.fmax.reduce(values) > np.fmin.reduce(values)
    if not (testable := varies & (fewest >= _MIN_PER_CLASS)).any():
        raise ValueError(
            f"The pilot has no feature that varies and has at least {_MIN_PER_CLASS} "
            "values in each class. Plan with power_curve instead."
        )
    return values[:, testable]


def _draw_markers(
    fits: dict[int, Iterator[Any]], n_features: int, rng: np.random.Generator
) -> Floats:
    markers = [
        (prevalence, sign * shift)
        for sign, draws in fits.items()
        for prevalence, shift in next(draws)
    ]
    return rng.permutation(np.reshape(markers, (-1, 2)))[:n_features]
