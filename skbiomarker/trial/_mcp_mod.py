"""MCP-Mod: test for a dose-response signal, then fit its shape."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._typing import Floats
from .._validation import (
    RandomState,
    check_count,
    check_number,
    check_option,
    check_same_rows,
    check_vector,
    make_rng,
    warn,
)
from ..exceptions import SampleSizeWarning
from ._checks import check_doses
from ._gaussian import LargestT
from ._groups import Groups
from ._shapes import Curve, fit_shape, guessed_shapes


@dataclass(frozen=True, eq=False)
class MCPModResult:
    """The contrast tests, and the fits of the shapes that passed.

    Attributes
    ----------
    tests : DataFrame
        A row for each guess: its `model`, the t `statistic`, the `pvalue` adjusted for
        all guesses, and whether it is `significant`.
    contrasts : DataFrame
        The optimal contrasts, of unit length: doses by guesses.
    critical_value : float
        The statistic at which the adjusted p-value is `alpha`.
    df : float
        Degrees of freedom; infinite with `cov`.
    fits : DataFrame
        A row for each significant shape: `aic` and `target_dose`.
    parameters : dict of dict
        The fitted parameters of those shapes, by name.
    selected : str or None
        The shape of least AIC, or None without a signal.
    target_dose : float
        Under that shape, the least dose whose effect over dose 0 reaches `delta`. It
        is NaN without a signal or `delta`, or if the highest dose would be exceeded.

    Examples
    --------
    >>> dose, response = [0, 0, 1, 1, 2, 2], [0.1, -0.1, -0.9, -1.1, -2.1, -1.9]
    >>> result = mcp_mod(dose, response, models={"linear": None})
    >>> result.selected, round(result.parameters["linear"]["slope"], 3)
    ('linear', -1.0)
    """

    tests: pd.DataFrame
    contrasts: pd.DataFrame
    critical_value: float
    df: float
    fits: pd.DataFrame
    parameters: dict[str, dict[str, float]]
    selected: str | None
    target_dose: float


@dataclass(frozen=True)
class _Estimates:
    """The mean at each dose; `whiten` makes their errors independent and of size 1."""

    doses: Floats
    mean: Floats
    whiten: Floats
    df: float = np.inf
    sd: float = 1.0

    def fit(self, name: str) -> tuple[Curve, float]:
        """Fit a shape and return its AIC."""
        curve, lack_of_fit = fit_shape(name, self.doses, self.mean, self.whiten)
        k = len(curve.parameters)
        if k > len(self.doses):
            warn(
                f"{len(self.doses)} doses do not determine the {k} parameters of "
                f"{name!r}: its test is valid, but other curves fit as well.",
                SampleSizeWarning,
            )
        if np.isinf(self.df):
            return curve, lack_of_fit + 2 * k
        n = self.df + len(self.doses)
        log_variance = np.log((lack_of_fit + self.df) / n) + 2 * np.log(self.sd)
        return curve, n * (np.log(2 * np.pi) + log_variance + 1) + 2 * (k + 1)


def _from_patients(dose: Floats, response: Floats) -> _Estimates:
    unit = np.ptp(response) or 1.0  # keeps the squares within range
    groups = Groups.from_patients(dose, response / unit)
    mean, squares = groups.moments()
    relative_sd, df = groups.pool(squares)
    if relative_sd == 0:
        raise ValueError(
            "response has zero variance within doses. Give each patient's own value, "
            "or one estimate per dose together with cov."
        )
    sd = unit * relative_sd.item()
    return _Estimates(groups.doses, unit * mean, np.diag(groups.n**0.5 / sd), df, sd)


def _from_covariance(dose: Floats, response: Floats, cov: ArrayLike) -> _Estimates:
    doses, order = np.unique(dose, return_index=True)
    if len(doses) < len(dose) or np.shape(cov) != (len(dose), len(dose)):
        raise ValueError(
            "With cov, give each dose once with its estimate, and a row and a column "
            f"of cov for each; got {len(dose)} estimates at {len(doses)} doses and cov "
            f"of shape {np.shape(cov)}."
        )
    cov = check_vector("cov", np.ravel(cov)).reshape(len(dose), -1)[order][:, order]
    variances, axes = np.linalg.eigh(cov)
    if abs(cov - cov.T).max() > 1e-8 * variances[-1] or (
        variances[0] <= 1e-14 * variances[-1]
    ):
        raise ValueError(
            "cov must be symmetric and positive definite. Give the covariance of the "
            "estimated means, not of their differences from placebo."
        )
    return _Estimates(doses, response[order], (axes / np.sqrt(variances)).T)


def _optimal_contrasts(shapes: Floats, whiten: Floats) -> tuple[Floats, Floats]:
    """Return unit contrasts as rows: of the whitened means, and of the means."""
    whiten = whiten / abs(whiten).max()
    ones, whitened = whiten.sum(axis=1), shapes @ whiten.T
    whitened -= np.outer(whitened @ ones / (ones @ ones), ones)
    plain = whitened @ whiten
    return (
        whitened / np.linalg.norm(whitened, axis=1, keepdims=True),
        plain / np.linalg.norm(plain, axis=1, keepdims=True),
    )


def mcp_mod(
    dose: ArrayLike,
    response: ArrayLike,
    *,
    models: Mapping[str, Any],
    direction: str = "decreasing",
    alpha: float = 0.025,
    delta: float | None = None,
    cov: ArrayLike | None = None,
    n_draws: int = 20000,
    random_state: RandomState = 0,
) -> MCPModResult:
    """Test for a dose-response signal, then fit its shape (MCP-Mod).

    Each guessed shape gives one contrast, and the tests are adjusted together (Bretz,
    Pinheiro and Branson, 2005; with `cov`, Pinheiro and others, 2014). A signal in the
    mean does not show that most patients respond: for that, see `DoseResponder`.

    Parameters
    ----------
    dose : array-like of shape (n,)
        At least three different doses; 0 for placebo.
    response : array-like of shape (n,)
        Each patient's response, used as it is: pass the log of a ratio. With `cov`,
        one estimate per dose.
    models : dict
        Shapes, each with a guess or a list of guesses made before seeing the data:

        - ``"linear": None`` for ``d``
        - ``"emax": ed50`` for ``d / (ed50 + d)``
        - ``"sigemax": (ed50, hill)`` for ``d**hill / (ed50**hill + d**hill)``
        - ``"exponential": delta`` for ``exp(d / delta) - 1``
        - ``"quadratic": delta`` for ``d + delta * d**2``
    direction : {"decreasing", "increasing"}, default="decreasing"
        The way in which a drug that works moves the response.
    alpha : float, default=0.025
        One-sided chance of any false signal.
    delta : float, optional
        Size of the effect, in `direction`, for which to find the target dose.
    cov : array-like of shape (n, n), optional
        Covariance of the estimates, from a model of your own.
    n_draws : int, default=20000
        Least number of quasi-random points behind the adjusted p-values.
    random_state : int, Generator or RandomState, default=0
        Seed of those points. It is fixed so that the same data give the same verdict.

    Returns
    -------
    MCPModResult
        The tests, the fits, the selected shape and the target dose.

    Examples
    --------
    >>> dose = [0, 0, 0, 1, 1, 1, 2, 2, 2, 4, 4, 4]
    >>> y = [-0.1, 0.3, -0.5, -1.2, -0.7, -1.7, -2, -1.4, -1.8, -2.5, -1.8, -2.3]
    >>> result = mcp_mod(dose, y, models={"linear": None, "emax": 1}, delta=1)
    >>> result.tests.statistic.round(2).to_dict()
    {'linear': 6.34, 'emax': 6.77}
    >>> result.selected, round(result.target_dose, 2)
    ('emax', 0.85)
    """
    check_option("direction", direction, ("decreasing", "increasing"))
    sign = -1 if direction == "decreasing" else 1
    alpha = check_number("alpha", alpha, 0, 1)
    change = None if delta is None else sign * check_number("delta", delta, 0)
    if not isinstance(models, Mapping) or not models:
        raise ValueError(
            "models must map shapes to guesses, as {'linear': None, 'emax': 1} does; "
            f"got {models!r}."
        )
    check_same_rows(dose=dose, response=response, cov=cov)
    dose, response = check_doses("dose", dose), check_vector("response", response)
    if (n_doses := len(np.unique(dose))) < 3:
        raise ValueError(
            f"MCP-Mod needs at least 3 different doses; got {n_doses}. Compare two "
            "doses with a t test."
        )
    estimates = (
        _from_patients(dose, response)
        if cov is None
        else _from_covariance(dose, response, cov)
    )
    doses = estimates.doses
    names, labels, shapes = zip(
        *(
            (name, label, values)
            for name, guesses in models.items()
            for label, values in guessed_shapes(name, guesses, doses).items()
        ),
        strict=True,
    )

    whitened, contrasts = _optimal_contrasts(sign * np.array(shapes), estimates.whiten)
    statistic = whitened @ estimates.whiten @ estimates.mean
    null = LargestT(
        whitened, estimates.df, check_count("n_draws", n_draws), make_rng(random_state)
    )
    pvalue = np.array([null.sf(t) for t in statistic])
    significant = pvalue <= alpha

    passed = list(dict.fromkeys(np.compress(significant, names).tolist()))
    curves = [estimates.fit(name) for name in passed]
    aic = np.array([aic for _, aic in curves])
    target_doses = [
        np.nan if change is None else float(curve.target_dose(change, doses.max()))
        for curve, _ in curves
    ]
    return MCPModResult(
        tests=pd.DataFrame(
            {
                "model": names,
                "statistic": statistic,
                "pvalue": pvalue,
                "significant": significant,
            },
            index=pd.Index(labels, name="guess"),
        ),
        contrasts=pd.DataFrame(contrasts.T, pd.Index(doses, name="dose"), list(labels)),
        critical_value=null.isf(alpha),
        df=estimates.df,
        fits=pd.DataFrame(
            {"aic": aic, "target_dose": target_doses}, pd.Index(passed, name="model")
        ),
        parameters={curve.name: curve.parameters for curve, _ in curves},
        selected=passed[aic.argmin()] if passed else None,
        target_dose=target_doses[aic.argmin()] if passed else np.nan,
    )
