"""How a fitted signature fares when the assay gets noisier."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import check_scoring
from sklearn.utils.validation import check_is_fitted

from .._parallel import run_tasks, spawn_seeds
from .._validation import RandomState, check_count, check_same_rows
from ..assay._cv import check_assay_cv
from ..assay._noise import perturb, read_measurements, relabel


@dataclass(frozen=True, eq=False, repr=False)
class NoiseRobustness:
    """Scores under added noise, from `noise_robustness`.

    Attributes
    ----------
    scores : DataFrame
        One row per iteration, one column per added coefficient of variation.

    Examples
    --------
    >>> result = NoiseRobustness(pd.DataFrame({0.0: [0.9, 0.9], 0.3: [0.7, 0.8]}))
    >>> result.to_frame()["mean"].tolist()
    [0.9, 0.75]
    """

    scores: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        """Summarise the scores.

        Returns
        -------
        DataFrame
            One row per level of noise, with ``mean``, ``sd``, ``median`` and the 5%
            and 95% points ``q05`` and ``q95``. A level with a NaN score is NaN.
        """
        median, low, high = np.quantile(self.scores, [0.5, 0.05, 0.95], axis=0)
        mean, sd = self.scores.mean(skipna=False), self.scores.std(skipna=False)
        return pd.DataFrame(
            {"mean": mean, "sd": sd, "median": median, "q05": low, "q95": high}
        )

    def __repr__(self) -> str:
        table = (
            self.to_frame().round({"sd": 12}).to_string(float_format="{:.3g}".format)
        )
        return f"Scores in {len(self.scores)} draws of added assay noise\n{table}"


def noise_robustness(
    estimator: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    cv_assay: ArrayLike = (0, 0.15, 0.30),
    scoring: Any = None,
    scale: str = "linear",
    n_iter: int = 1000,
    random_state: RandomState = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> NoiseRobustness:
    """Score a fitted estimator on held-out samples with extra assay noise.

    Parameters
    ----------
    estimator : estimator
        Already fitted, on other samples. It is not refitted.
    X : array-like of shape (n_samples, n_features)
        May have missing values if the estimator accepts them.
    y : array-like of shape (n_samples,)
    cv_assay : float or sequence of float, default=(0, 0.15, 0.30)
        The coefficients of variation to add, each to all features. Every level scales
        the same draws, so differences between levels are not blurred by chance.
    scoring : str or callable, optional
        A scikit-learn scorer, or any ``scoring(estimator, X, y)`` that returns one
        number, such as a p-value. By default the estimator's ``score``.
    scale : {"linear", "log", "log2", "log10"}, default="linear"
        The scale that `X` is on; see `skbiomarker.assay.add_assay_noise`.
    n_iter : int, default=1000
        Draws of the noise per level.
    random_state : int, Generator or RandomState, optional
    n_jobs : int, optional
        The result does not depend on it.
    progress : bool, default=True
        Show a bar during long runs.

    Returns
    -------
    NoiseRobustness

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> y = np.arange(400) % 2
    >>> X = np.random.default_rng(0).normal(0.3 * y, 0.15)[:, None]
    >>> model = GaussianNB().fit(X[:200], y[:200])
    >>> result = noise_robustness(
    ...     model, X[200:], y[200:], scale="log", n_iter=20, random_state=0
    ... )
    >>> result.to_frame()["mean"].is_monotonic_decreasing
    True
    """
    check_is_fitted(estimator)
    levels = check_assay_cv(cv_assay)
    check_count("n_iter", n_iter)
    if isinstance(scoring, list | tuple | set | dict):
        raise ValueError(f"scoring must be one name or one callable; got {scoring!r}.")
    values, columns = read_measurements(X, scale)
    check_same_rows(X=X, y=y)
    index = X.index if isinstance(X, pd.DataFrame) else None
    score = partial(check_scoring(estimator, scoring), estimator)

    scores = np.empty((n_iter, len(levels)))
    if (noiseless := levels == 0).any():
        scores[:, noiseless] = score(relabel(values.copy(), index, columns), y)
    scores[:, ~noiseless] = run_tasks(
        partial(
            _score_draw, score, values, index, columns, y, levels[~noiseless], scale
        ),
        spawn_seeds(random_state, n_iter),
        n_jobs=n_jobs,
        description="Adding noise",
        progress=progress,
    )
    names = pd.Index(levels, name="cv_assay")
    return NoiseRobustness(pd.DataFrame(scores, columns=names))


def _score_draw(
    score: Any,
    values: NDArray[np.float64],
    index: Any,
    columns: Any,
    y: ArrayLike,
    levels: NDArray[np.float64],
    scale: str,
    seed: int,
) -> list[float]:
    draws = np.random.default_rng(seed).standard_normal(values.shape)
    return [
        score(relabel(perturb(values, cv, scale, draws), index, columns), y)
        for cv in levels
    ]
