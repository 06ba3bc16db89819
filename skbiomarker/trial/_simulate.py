"""Decision rules compared on the same simulated trials."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import special

from .._typing import Floats
from .._validation import (
    RandomState,
    check_count,
    check_number,
    check_option,
    check_same_rows,
    check_vector,
    make_rng,
)
from ._checks import check_threshold
from ._counts import standard_error
from ._groups import Groups
from ._models import MODELS

_PLAIN_RULE = "observed"


@dataclass(frozen=True, eq=False)
class DoseSelectionResult:
    """How often each rule passes and selects each dose.

    The rules are the models by name, and "observed", which passes a dose when the
    observed share of responders reaches the target. Each rate has its Monte Carlo
    standard error in a column that ends in ``_se``.

    Attributes
    ----------
    by_dose : DataFrame
        Indexed by rule and dose: `true_fraction`, `pass_rate`, and `selection_rate`,
        how often the dose is the lowest that passes.
    by_rule : DataFrame
        Indexed by rule: `prob_none`, how often no dose passes, and `prob_wrong`, how
        often a dose is selected whose true share is below the target. Both are shares
        of all trials.

    Examples
    --------
    >>> result = simulate_dose_selection([1, 2], [-1.0, -3.0], 0.4, random_state=0)
    >>> result.by_rule.index.tolist()
    ['observed', 'count', 'normal', 'shared_sd']
    """

    by_dose: pd.DataFrame
    by_rule: pd.DataFrame


def _per_dose(name: str, values: Any, doses: ArrayLike) -> Floats:
    if np.ndim(values) == 0:
        values = np.full(np.shape(doses), values)
    check_same_rows(doses=doses, **{name: values})
    return check_vector(name, values)


def _check_design(
    doses: ArrayLike, mean: ArrayLike, sd: ArrayLike, n_per_dose: ArrayLike
) -> tuple[Floats, Floats, Floats, NDArray[np.intp]]:
    """Return the four as vectors, in the order of rising dose."""
    listed = check_vector("doses", doses)
    distinct, order = np.unique(listed, return_index=True)
    if not 0 < len(distinct) == len(listed):
        raise ValueError(f"doses must list each dose once; got {listed.tolist()}.")
    mean, sd, n = (
        _per_dose(name, values, doses)[order]
        for name, values in [("mean", mean), ("sd", sd), ("n_per_dose", n_per_dose)]
    )
    check_number("sd", float(sd.min()), 0)
    if (n < 2).any() or (n % 1).any():
        raise ValueError(
            f"n_per_dose must be whole numbers of at least 2; got {n_per_dose!r}."
        )
    return distinct, mean, sd, n.astype(np.intp)


def _tabulate(
    rules: list[str],
    doses: Floats,
    passes: NDArray[np.bool_],
    true_fraction: Floats,
    target: float,
) -> DoseSelectionResult:
    """Summarise `passes`, whose axes are (trial, rule, dose)."""

    def rates(**events: Any) -> dict[str, Floats]:
        columns: dict[str, Floats] = {}
        for name, event in events.items():
            rate = event.mean(axis=0).ravel()
            columns |= {name: rate, f"{name}_se": standard_error(rate, len(event))}
        return columns

    selected = passes & (passes.cumsum(axis=-1) == 1)
    # A dose that was set exactly on the target must not miss it by rounding.
    wrong = selected[..., true_fraction < target - 1e-12].any(axis=-1)
    return DoseSelectionResult(
        by_dose=pd.DataFrame(
            {"true_fraction": np.tile(true_fraction, len(rules))}
            | rates(pass_rate=passes, selection_rate=selected),
            index=pd.MultiIndex.from_product([rules, doses], names=["rule", "dose"]),
        ),
        by_rule=pd.DataFrame(
            rates(prob_none=~passes.any(axis=-1), prob_wrong=wrong),
            index=pd.Index(rules, name="rule"),
        ),
    )


def simulate_dose_selection(
    doses: ArrayLike,
    mean: ArrayLike,
    sd: ArrayLike,
    *,
    n_per_dose: ArrayLike = 10,
    models: Sequence[str] = ("count", "normal", "shared_sd"),
    min_prob: float = 0.8,
    df: float | None = None,
    n_sim: int = 1000,
    threshold: float = 0.2,
    target: float = 0.9,
    random_state: RandomState = None,
) -> DoseSelectionResult:
    """Compare rules for choosing a dose, on the same simulated trials.

    Parameters
    ----------
    doses : array-like of shape (n_doses,)
        The doses of the trial.
    mean, sd : float or array-like of shape (n_doses,)
        True mean and standard deviation of the natural log of the ratio.
    n_per_dose : int or array-like of shape (n_doses,), default=10
        Patients at each dose.
    models : sequence of str, default=("count", "normal", "shared_sd")
        Models of `DoseResponder`. The rule "observed", which asks only that the
        observed share reach `target`, is always included.
    min_prob : float, default=0.8
        A model passes a dose if `prob_target` is at least this.
    df : float, optional
        Simulate heavy tails: Student's t with these degrees of freedom (above 2),
        scaled to `sd`. By default the log ratios are normal.
    n_sim : int, default=1000
        Number of trials.
    threshold : float, default=0.2
        A patient responds if the ratio is at most this; 0.2 is an 80% fall.
    target : float, default=0.9
        Share of patients who should respond.
    random_state : int, Generator or RandomState, optional
        Seed. The trials do not depend on `models`.

    Returns
    -------
    DoseSelectionResult
        The rates by dose and by rule, with their Monte Carlo errors.

    Examples
    --------
    Only 80% respond, yet the plain rule passes the dose in over a third of trials:

    >>> result = simulate_dose_selection([1], -2.03, 0.5, n_sim=5000, random_state=0)
    >>> result.by_rule.prob_wrong.round(1).to_dict()
    {'observed': 0.4, 'count': 0.0, 'normal': 0.0, 'shared_sd': 0.0}
    """
    doses, mean, sd, n = _check_design(doses, mean, sd, n_per_dose)
    names = [models] if isinstance(models, str) else models
    models = list(dict.fromkeys(check_option("models", m, MODELS) for m in names))
    limit = check_threshold(threshold)
    target = check_number("target", target, 0, 1)
    min_prob = check_number("min_prob", min_prob, 0, 1)
    n_sim = check_count("n_sim", n_sim)
    rng = make_rng(random_state)
    if df is None:
        scale, true_fraction = sd, special.ndtr((limit - mean) / sd)
    else:
        scale = sd * np.sqrt(1 - 2 / check_number("df", df, 2))
        true_fraction = special.stdtr(df, (limit - mean) / scale)

    # Per dose, a trial holds its patients or, in two models, a grid of some hundreds.
    batch = max(1, 2**22 // (n.sum() + 1000 * len(doses)))
    passes = np.empty((n_sim, 1 + len(models), len(doses)), dtype=bool)
    for start in range(0, n_sim, batch):
        part = passes[start : start + batch]
        size = len(part), n.sum()
        noise = rng.standard_normal(size) if df is None else rng.standard_t(df, size)
        trials = Groups(doses, n, mean.repeat(n) + scale.repeat(n) * noise)
        part[:, 0] = trials.count_responders(limit) / n >= target
        for j, model in enumerate(models, start=1):
            part[:, j] = MODELS[model](trials, limit).passes(target, min_prob)
    return _tabulate([_PLAIN_RULE, *models], doses, passes, true_fraction, target)
