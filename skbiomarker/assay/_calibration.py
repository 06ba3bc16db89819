"""The four-parameter logistic calibration curve (Findlay and Dillard, 2007)."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import least_squares
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from .._typing import Floats
from .._validation import check_same_rows, check_vector, warn
from ..exceptions import DataWarning
from ._cv import check_positive_cv


class CalibrationCurve(BaseEstimator):
    """Turn an assay's responses into concentrations, and say which are reliable.

    The curve is ``D + (A - D) / (1 + (x / C) ** B)``, rising or falling, fitted by
    least squares. That assumes that the response is equally noisy along the curve.

    Parameters
    ----------
    max_cv : float, default=0.2
        The largest acceptable coefficient of variation of a concentration.

    Attributes
    ----------
    params_ : Series
        ``A``, the response at zero; ``D``, the response at saturation; ``C``, the
        concentration half-way between them; ``B``, the steepness.
    sigma_ : float
        The residual standard deviation of the response.
    lloq_, uloq_ : float
        The limits of quantification, between which `precision` is at most `max_cv`.
        They stay within the non-zero standards, and are NaN if there is no such range.

    Examples
    --------
    >>> standards = [0.1, 0.3, 1, 3, 10, 30, 100, 300]
    >>> responses = [0.21, 0.20, 0.29, 0.41, 0.80, 1.19, 1.41, 1.46]
    >>> curve = CalibrationCurve().fit(standards, responses)
    >>> curve.inverse([0.23, 0.8]).round(2)
    array([0.48, 9.99])
    >>> curve.flag([0.23, 0.8]).tolist()
    ['below', 'ok']
    """

    def __init__(self, max_cv: float = 0.2) -> None:
        self.max_cv = max_cv

    def fit(self, concentration: ArrayLike, response: ArrayLike) -> Self:
        """Fit the curve to the standards.

        Parameters
        ----------
        concentration, response : array-like of shape (n_standards,)
            At least 5 distinct concentrations. Blanks and replicates are welcome.

        Returns
        -------
        self

        Raises
        ------
        RuntimeError
            If the fit does not converge.
        """
        check_positive_cv("max_cv", self.max_cv)
        x = check_vector("concentration", concentration)
        y = check_vector("response", response)
        check_same_rows(concentration=concentration, response=response)
        log_x = _log_concentration(x)
        if (count := len(np.unique(x))) < 5:
            raise ValueError(
                f"concentration has {count} distinct value(s); four parameters and "
                "their error need at least 5."
            )
        if y.min() == y.max():
            raise ValueError("response is constant, so it cannot be calibrated.")

        # The optimiser's tolerances should not depend on the units.
        floor, span, middle = y.min(), np.ptp(y), log_x[x > 0].mean()
        (a, d, log_c, log_b), rss = _fit_logistic(log_x - middle, (y - floor) / span)
        c, b = np.exp([log_c + middle, log_b])
        self.params_ = pd.Series([floor + span * a, floor + span * d, c, b], [*"ADCB"])
        self.sigma_ = float(span * np.sqrt(rss / (len(x) - 4)))
        self.lloq_, self.uloq_ = self._limits(x[x > 0].min(), x.max())
        return self

    def _limits(self, lowest: float, highest: float) -> tuple[float, float]:
        # The CV is its value at C times cosh(B ln(x / C) / 2) ** 2.
        _, _, c, b = self.params_
        with np.errstate(all="ignore"):
            reach = 2 / b * np.arccosh(np.sqrt(self.max_cv / self.precision(c)))
            low = np.maximum(c * np.exp(-reach), lowest)
            high = np.minimum(c * np.exp(reach), highest)
        if low <= high:
            return float(low), float(high)
        warn(
            f"No calibrated concentration reaches max_cv={self.max_cv:g}; the best CV "
            f"is {self.precision(np.clip(c, lowest, highest)):.3g}. The limits of "
            "quantification are NaN.",
            DataWarning,
        )
        return np.nan, np.nan

    def predict(self, concentration: ArrayLike) -> Any:
        """Return the expected response.

        Parameters
        ----------
        concentration : float or array-like

        Returns
        -------
        float or ndarray
        """
        a, d, c, b = self._fitted()
        log_x = _log_concentration(_as_values("concentration", concentration))
        return _logistic(log_x, a, d, np.log(c), b)

    def inverse(self, response: ArrayLike) -> Any:
        """Return the concentration that gives a response.

        Parameters
        ----------
        response : float or array-like

        Returns
        -------
        float or ndarray
            NaN outside the asymptotes.
        """
        concentration, between = self._invert(response)
        return np.where(between, concentration, np.nan)[()]

    def precision(self, concentration: ArrayLike) -> Any:
        """Return the coefficient of variation of a concentration read off the curve.

        Parameters
        ----------
        concentration : float or array-like

        Returns
        -------
        float or ndarray
            For a single response. The error of the curve itself is not included.
        """
        a, d, c, b = self._fitted()
        log_x = _log_concentration(_as_values("concentration", concentration))
        with np.errstate(over="ignore"):
            widening = np.cosh(b * (log_x - np.log(c)) / 2) ** 2
        at_best = max(4 * self.sigma_ / (abs(a - d) * b), np.finfo(float).tiny)
        return at_best * widening

    def flag(self, response: ArrayLike) -> Any:
        """Say whether a response's concentration is within the limits.

        Parameters
        ----------
        response : float or array-like

        Returns
        -------
        str or ndarray of str
            "below", "ok" or "above", in terms of concentration on a falling curve
            too. If the limits are NaN nothing is "ok", and ``C`` divides the rest.
        """
        x, _ = self._invert(response)
        # Rounding must not put a standard that is itself a limit outside the limits.
        ok = (x >= self.lloq_ * (1 - 1e-9)) & (x <= self.uloq_ * (1 + 1e-9))
        divide = self.params_["C"] if np.isnan(self.lloq_) else self.lloq_
        flags = np.where(ok, "ok", np.where(x < divide, "below", "above"))
        return flags if flags.ndim else str(flags)

    def _invert(self, response: ArrayLike) -> tuple[Floats, NDArray[np.bool_]]:
        """Return the concentration (0 or infinite past an asymptote), and if valid."""
        a, d, c, b = self._fitted()
        share = (_as_values("response", response) - a) / (d - a)
        bounded = np.clip(share, 0, 1)
        with np.errstate(divide="ignore", over="ignore"):
            concentration = c * (bounded / (1 - bounded)) ** (1 / b)
        return concentration, (share >= 0) & (share < 1)

    def _fitted(self) -> Floats:
        check_is_fitted(self)
        return self.params_.to_numpy()


def _as_values(name: str, values: ArrayLike) -> Floats:
    return check_vector(name, np.ravel(values)).reshape(np.shape(values))


def _log_concentration(x: Floats) -> Floats:
    if (x < 0).any():
        raise ValueError(
            f"concentration must not be negative; got {x.min():g}. Give it unlogged."
        )
    with np.errstate(divide="ignore"):
        return np.log(x)


def _logistic(log_x: Floats, a: float, d: float, log_c: float, b: float) -> Floats:
    return a + (d - a) * expit(b * (log_x - log_c))


def _fit_logistic(log_x: Floats, y: Floats) -> tuple[Floats, float]:
    """Return A, D, ln C and ln B, and the residual sum of squares."""
    a, d = (y[log_x == end].mean() for end in (log_x.min(), log_x.max()))
    distance = np.where(np.isfinite(log_x), np.abs(y - (a + d) / 2), np.inf)
    with np.errstate(all="ignore"):
        fit = least_squares(
            lambda p: _logistic(log_x, p[0], p[1], p[2], np.exp(p[3])) - y,
            [a, d, log_x[distance.argmin()], 0],
            ftol=1e-12,
            xtol=1e-12,
            gtol=1e-12,
            max_nfev=1000,
        )
    # A fit can also run off to a step between two standards, where the data no longer
    # hold its steepness, and would then promise a precision that nothing supports.
    if not fit.success or np.linalg.cond(fit.jac) > 1e7:
        raise RuntimeError(
            "The calibration curve did not converge. The standards should follow an "
            "S shape in log concentration, and reach towards both plateaus."
        )
    return fit.x, 2 * fit.cost
