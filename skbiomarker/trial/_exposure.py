"""Response through each patient's own exposure to the drug."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from .._typing import Floats
from .._validation import (
    RandomState,
    check_count,
    check_number,
    check_same_rows,
    make_rng,
)
from ._checks import check_doses, check_log_ratio, check_threshold
from ._emax import EmaxFit, emax_shape
from ._groups import Groups
from ._normal import draw_sd
from ._posterior import Question


class ExposurePrediction(NamedTuple):
    """What `ExposureResponse` predicts; unpacks as ``(fraction, prob_target)``.

    Attributes
    ----------
    fraction : ndarray of shape (n_doses,)
        Estimated share of patients who respond.
    prob_target : ndarray of shape (n_doses,)
        Probability, given the data, that the share is at least the target.

    Examples
    --------
    >>> model = ExposureResponse().fit([0, 1, 1, 2], [0, 8, 12, 21], [1, 0.3, 0.3, 0.1])
    >>> model.predict([1, 2]).fraction.shape
    (2,)
    """

    fraction: Floats
    prob_target: Floats


class _Parameters(NamedTuple):
    """Entry 0 of each vector is the estimate, and the others are posterior draws."""

    log_exposure: Floats
    exposure_sd: Floats
    e0: Floats
    emax: Floats
    ec50: Floats
    sd: Floats


def _log_exposure_per_dose(dose: Floats, exposure: Floats) -> Floats:
    dosed = dose > 0
    if (clash := dosed != (exposure > 0)).any():
        i = clash.argmax()
        raise ValueError(
            "exposure must be positive in dosed patients and 0 under placebo, but "
            f"patient {i} has dose {dose[i]:g} and exposure {exposure[i]:g}. Correct "
            "the value or leave that patient out."
        )
    if dosed.sum() < 2:
        raise ValueError(f"At least 2 patients must be dosed; got {dosed.sum()}.")
    return np.log(exposure[dosed]) - np.log(dose[dosed])


def _estimate_and_draw(
    per_dose: Floats, fit: EmaxFit, n_draws: int, rng: np.random.Generator
) -> _Parameters:
    n, best = len(per_dose), fit.weight.argmax()
    points = np.r_[best, fit.draw_grid_points(n_draws, rng)]
    noise = np.column_stack([np.zeros(3), rng.standard_normal((3, n_draws))])
    exposure_sd = np.r_[
        per_dose.std(ddof=1), draw_sd(n * per_dose.var(), n - 1, n_draws, rng)
    ]
    sd = np.r_[fit.sd[best], draw_sd(fit.rss[points[1:]], fit.df, n_draws, rng)]
    # The height of a line at the mean of x is independent of its slope.
    height_error = sd * noise[0] / np.sqrt(fit.n)
    slope_error = sd * noise[1] / np.sqrt(fit.x_squares[points])
    return _Parameters(
        log_exposure=per_dose.mean() + exposure_sd * noise[2] / np.sqrt(n),
        exposure_sd=exposure_sd,
        e0=fit.e0[points] + height_error - slope_error * fit.x_mean[points],
        emax=fit.emax[points] + slope_error,
        ec50=fit.ed50[points],
        sd=sd,
    )


def _fractions(parameters: _Parameters, doses: Floats, limit: float) -> Floats:
    """Average over exposure: a row for each entry of `parameters`, a column a dose."""
    log_exposure, exposure_sd, e0, emax, ec50, sd = parameters
    # If exposure explains nearly everything, response is close to a step in it, and
    # 40 nodes are too far apart. They lie pi / sqrt(n_nodes) from each other.
    steepness = abs(emax[0]) * exposure_sd[0] / (4 * sd[0])
    nodes, weights = special.roots_hermitenorm(
        int(np.clip(9 * steepness**2, 40, 10_000))
    )
    nodes, weights = nodes[abs(nodes) < 6], weights[abs(nodes) < 6]
    total = np.zeros((len(doses), len(sd)))
    for node, weight in zip(nodes, weights / weights.sum(), strict=True):
        # With two dosed patients, a draw of the spread can be vast.
        per_dose = np.exp((log_exposure + exposure_sd * node).clip(max=300))
        effect = emax * emax_shape(doses[:, None] * per_dose, ec50)
        total += weight * special.ndtr((limit - e0 - effect) / sd)
    return total.T.clip(max=1)


class ExposureResponse(BaseEstimator):
    """Predict the share who respond at any dose, from individual exposures.

    Exposure is proportional to dose and log-normal between patients. The log ratio is
    normal about ``e0 + emax * exposure / (ec50 + exposure)``. Exposure is taken as
    measured without error and as the cause of the response: whatever affects both
    biases the curve. For compartment models, see `probability_of_success`.

    Parameters
    ----------
    threshold : float, default=0.2
        A patient responds if the ratio is at most this; 0.2 is an 80% fall.
    target : float, default=0.9
        Share of patients who should respond.
    confidence_level : float, default=0.95
        Probability of the central credible intervals in `summary`.
    n_draws : int, default=20000
        Posterior draws, made once in `fit`.
    random_state : int, Generator or RandomState, optional
        Seed of those draws.

    Attributes
    ----------
    doses_ : ndarray of shape (n_doses,)
        The distinct doses in rising order.
    log_exposure_, exposure_sd_ : float
        Mean and standard deviation of ``log(exposure / dose)`` in dosed patients.
    e0_, emax_, ec50_ : float
        The curve at the best of 200 values of EC50, from 0.001 to 1.5 times the
        highest exposure.
    sd_ : float
        Standard deviation of the log ratio about that curve.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> dose = np.repeat([0, 1, 2, 4], 20)
    >>> exposure = dose * rng.lognormal(2, 0.4, 80)
    >>> ratio = np.exp(-4 * exposure / (10 + exposure) + rng.normal(0, 0.3, 80))
    >>> model = ExposureResponse(random_state=0).fit(dose, exposure, ratio)
    >>> fraction, prob_target = model.predict([1, 3])
    >>> prob_target.round(1).tolist()
    [0.0, 1.0]
    """

    def __init__(
        self,
        *,
        threshold: float = 0.2,
        target: float = 0.9,
        confidence_level: float = 0.95,
        n_draws: int = 20000,
        random_state: RandomState = None,
    ) -> None:
        self.threshold = threshold
        self.target = target
        self.confidence_level = confidence_level
        self.n_draws = n_draws
        self.random_state = random_state

    def fit(self, dose: ArrayLike, exposure: ArrayLike, ratio: ArrayLike) -> Self:
        """Fit exposure to dose, and response to exposure.

        Parameters
        ----------
        dose : array-like of shape (n_patients,)
            Each patient's dose; 0 for placebo.
        exposure : array-like of shape (n_patients,)
            A concentration or an area under the curve; 0 for placebo.
        ratio : array-like of shape (n_patients,)
            Follow-up over baseline.

        Returns
        -------
        self
        """
        limit = check_threshold(self.threshold)
        target = check_number("target", self.target, 0, 1)
        n_draws = check_count("n_draws", self.n_draws)
        check_same_rows(dose=dose, exposure=exposure, ratio=ratio)
        dose, exposure = check_doses("dose", dose), check_doses("exposure", exposure)
        y = check_log_ratio(ratio)
        self._parameters = _estimate_and_draw(
            _log_exposure_per_dose(dose, exposure),
            EmaxFit(Groups.from_patients(exposure, y), "exposures"),
            n_draws,
            make_rng(self.random_state),
        )
        self._groups = Groups.from_patients(dose, y)
        self._limit, self._target = limit, target
        self.doses_ = self._groups.doses
        estimates = [float(values[0]) for values in self._parameters]
        self.log_exposure_, self.exposure_sd_ = estimates[:2]
        self.e0_, self.emax_, self.ec50_, self.sd_ = estimates[2:]
        return self

    def predict(self, doses: ArrayLike) -> ExposurePrediction:
        """Predict the share who respond, at doses that need not have been tried.

        Parameters
        ----------
        doses : float or array-like of shape (n_doses,)
            The doses.

        Returns
        -------
        ExposurePrediction
            `fraction` and `prob_target`, in the order of `doses`.
        """
        check_is_fitted(self)
        doses = check_doses("doses", np.atleast_1d(doses))
        shares = _fractions(self._parameters, doses, self._limit)
        reached = shares[1:] >= self._target
        return ExposurePrediction(shares[0].copy(), reached.mean(axis=0))

    def summary(
        self, doses: ArrayLike | None = None, *, next_cohort: tuple[int, int] = (9, 10)
    ) -> pd.DataFrame:
        """Tabulate doses, with intervals and the next cohort's chance.

        Parameters
        ----------
        doses : float or array-like of shape (n_doses,), optional
            By default, those of the trial.
        next_cohort : (int, int), default=(9, 10)
            The next cohort passes with at least the first number of responders out of
            the second.

        Returns
        -------
        DataFrame
            Indexed by dose, with `n_patients`, `n_responders` and the fields of
            `ResponderResult`.
        """
        check_is_fitted(self)
        question = Question.check(self._target, self.confidence_level, next_cohort)
        doses = self.doses_ if doses is None else np.atleast_1d(doses)
        doses = check_doses("doses", doses)
        shares = _fractions(self._parameters, doses, self._limit)
        counts = self._groups.tabulate(self._limit).reindex(doses, fill_value=0)
        return counts.assign(fraction=shares[0], **question.answer(shares[1:]))
