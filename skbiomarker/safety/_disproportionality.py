"""Drug-event pairs that are reported more often than expected."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri

from .._typing import Floats
from .._validation import RandomState, check_count, check_number
from ._counts import check_counts, count_reports
from ._likelihood_ratio import likelihood_ratio_pvalues, log_likelihood_ratio
from ._shrinkage import check_prior, fit_prior, shrink


def _two_by_two(
    a: Floats, drug_total: Floats, event_total: Floats, total: float, z: float
) -> dict[str, Floats]:
    """Return the two reporting ratios, their limits and Yates' chi-squared."""
    b, c = drug_total - a, event_total - a
    d = total - drug_total - c
    gap = np.maximum(np.abs(a * d - b * c) - total / 2, 0)
    margins = drug_total * (total - drug_total) * event_total * (total - event_total)
    chi2 = total * gap**2 / np.where(margins > 0, margins, np.nan)
    half = np.where(margins > 0, 0.5 * (a * b * c * d == 0), np.nan)
    a, b, c, d = a + half, b + half, c + half, d + half
    ratios = {
        "prr": (a / (a + b) / (c / (c + d)), b / (a * (a + b)) + d / (c * (c + d))),
        "ror": (a * d / (b * c), 1 / a + 1 / b + 1 / c + 1 / d),
    }
    columns: dict[str, Floats] = {}
    for name, (ratio, log_variance) in ratios.items():
        width = np.exp(z * np.sqrt(log_variance))
        columns |= {
            name: ratio,
            f"{name}_low": ratio / width,
            f"{name}_high": ratio * width,
        }
    return columns | {"chi2": chi2}


def _distinct_cells(observed: Floats, expected: Floats) -> tuple[Any, Any, Any, Any]:
    """Merge equal cells, of which a sparse table has many, and sort them by count.

    Returns their observed and expected counts, how many cells each stands for, and
    where each original cell went.
    """
    codes, cells = pd.factorize((observed + 1j * expected).ravel(), sort=True)
    inverse = codes.reshape(observed.shape)
    return cells.real, cells.imag, np.bincount(codes), inverse


def disproportionality(
    counts: Any,
    *,
    drug: Hashable | None = None,
    event: Hashable | None = None,
    report: Hashable | None = None,
    count: Hashable | None = None,
    min_count: int = 0,
    prior: ArrayLike | None = None,
    n_resamples: int = 999,
    confidence_level: float = 0.95,
    random_state: RandomState = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Compare the reports of each drug-event pair with those expected by chance.

    A signal is a lead: reports show neither cause nor incidence.

    Parameters
    ----------
    counts : array-like of shape (n_drugs, n_events), or DataFrame of reports
        The whole database, since each drug is compared with the others. Drugs of no
        interest may be summed into one row.
    drug, event, report, count : str, optional
        Column names in a list of reports; see `count_reports`. A frame with the
        columns "drug" and "event" is taken for such a list.
    min_count : int, default=0
        Return only pairs with this many reports. All pairs enter the calculation.
    prior : array-like of shape (5,), optional
        Shape and rate of two gamma distributions, and the weight of the first. By
        default they are estimated by maximum likelihood, which takes many pairs.
    n_resamples : int, default=999
        Simulations for the likelihood ratio test; 0 leaves its p-values NaN.
    confidence_level : float, default=0.95
        For the limits of PRR and ROR.
    random_state : int or Generator, optional
    n_jobs : int, optional
    progress : bool, default=True

    Returns
    -------
    DataFrame
        One row per pair, indexed by drug and event in the order of the table.
        ``attrs["prior"]`` holds the prior. Where a drug or event has no reports at
        all, its ratios are NaN.

        - ``count``, ``expected``: reports, and their mean under independence.
        - ``prr``, ``ror``, each also with ``_low`` and ``_high``: the proportional
          reporting ratio and the reporting odds ratio. If a cell of the 2 x 2 table
          is 0, a half is added to all four.
        - ``chi2``: with Yates' correction.
        - ``signal``: count > 3, count / expected > 2 and chi2 > 4. This rule of thumb
          controls no error rate.
        - ``ebgm``, ``eb05``: geometric mean and 5% point of count / expected after
          empirical Bayes shrinkage (DuMouchel 1999).
        - ``llr``, ``pvalue``: the likelihood ratio test (Huang and colleagues 2011),
          adjusted for all events of the drug, but not for the number of drugs.

    Examples
    --------
    >>> counts = [[12, 20, 8], [5, 90, 65], [3, 140, 157]]
    >>> table = disproportionality(counts, random_state=0)
    >>> table.loc[table["signal"], ["count", "expected", "prr", "pvalue"]]
                count  expected    prr  pvalue
    drug event
    0    0         12       1.6  17.25   0.001
    """
    check_count("min_count", min_count, 0)
    check_count("n_resamples", n_resamples, 0)
    z = ndtri((1 + check_number("confidence_level", confidence_level, 0, 1)) / 2)
    names = {"drug": drug, "event": event, "report": report, "count": count}
    if given := {key: name for key, name in names.items() if name is not None}:
        counts = count_reports(counts, **given)
    table = check_counts(counts)
    observed = np.ascontiguousarray(table)
    by_drug, by_event, total = (
        observed.sum(axis=1),
        observed.sum(axis=0),
        observed.sum(),
    )
    expected = np.outer(by_drug, by_event) / total
    rows, columns = shown = np.nonzero(observed >= min_count)
    a, e = observed[shown], expected[shown]
    ratios = _two_by_two(a, by_drug[rows], by_event[columns], total, z)

    possible = expected > 0
    cell_a, cell_e, repeats, where = _distinct_cells(
        observed[possible], expected[possible]
    )
    prior = fit_prior(cell_a, cell_e, repeats) if prior is None else check_prior(prior)
    shrunk = np.full((2, *observed.shape), np.nan)
    shrunk[:, possible] = np.array(shrink(prior, cell_a, cell_e))[:, where]

    llr = log_likelihood_ratio(observed, expected, by_drug[:, None])
    pvalue = np.full(len(a), np.nan)
    if n_resamples:
        pvalue = likelihood_ratio_pvalues(
            observed, llr, n_resamples, random_state, n_jobs, progress
        )[shown]

    pairs = pd.MultiIndex.from_product(
        [table.index.to_flat_index(), table.columns.to_flat_index()],
        names=["drug", "event"],
    )
    result = pd.DataFrame(
        {
            "count": a.astype(np.int64),
            "expected": e,
            **ratios,
            "signal": (a > 3) & (a > 2 * e) & (ratios["chi2"] > 4),
            "ebgm": shrunk[0][shown],
            "eb05": shrunk[1][shown],
            "llr": llr[shown],
            "pvalue": pvalue,
        },
        index=pairs[np.ravel_multi_index(shown, observed.shape)],
        copy=False,
    )
    result.attrs["prior"] = tuple(prior.tolist())
    return result
