"""Paragraphs that many docstrings share, written once."""

import re
from textwrap import indent
from typing import TypeVar

Documented = TypeVar("Documented")

_PARAGRAPHS = {
    "data": """\
X : array-like or sparse matrix of shape (n_samples, n_features)
    NaN is a missing value, left out per feature.
y : array-like of shape (n_samples,)
    Two labels: cases and controls.""",
    "options": """\
alternative : {"greater", "less", "two-sided"}, default="greater"
    Look for higher values in cases, for lower ones, or for either. Two-sided is twice
    the smaller one-sided p-value, with that side's statistic.
pos_label : int, bool or str, optional
    Label of the cases. Needed unless the labels are booleans, {0, 1} or {-1, 1}.
n_jobs : int, optional
    Number of threads; -1 uses all cores. It does not change the result.""",
    "confounders": """\
covariates : array-like of shape (n_samples,) or (n_samples, n_covariates), optional
    Numeric or categorical columns to adjust for, such as age and sex.
strata : array-like of shape (n_samples,), optional
    Site, plate or matched pair. Cases are compared with their stratum's controls.""",
    "marker": """\
prevalence : float, default=0.2
    The share of responders among the cases that the tail test is tuned to.
shift : float, default=2.5
    Their rise, in SDs. A wrong guess at these two costs power, never validity.""",
    "n_factors": """\
n_factors : int or "auto", default="auto"
    Hidden factors to remove; 0 for none. ``"auto"`` counts those that stand above
    noise, up to 10 and to one for every 15 samples.""",
    "rule": """\
alpha : float, default=0.1
    Select the features whose q-value is at most this.
correction : {"bh", "by", "storey", "holm", None}, default="bh"
    See :func:`~skbiomarker.stats.adjust_pvalues`.
min_features : int, default=0
    Fill up to this many features by rank: p-value, then statistic. A feature that
    could not be tested is never selected.
max_features : int, optional
    Cut down to this many by rank. Set both to k for the top k.""",
    "fitted": """\
scores_, pvalues_, qvalues_ : ndarray of shape (n_features,)
    NaN for a feature that could not be tested.
pos_label_ : int, bool or str
    Label of the cases.
n_features_in_ : int
feature_names_in_ : ndarray of shape (n_features,)
    Only if `X` has text column names.""",
}


def shared_docs(documented: Documented) -> Documented:
    """Replace each docstring line of the form ``{name}`` by that paragraph."""
    documented.__doc__ = re.sub(
        r"^( *)\{(\w+)\}$",
        lambda line: indent(_PARAGRAPHS[line[2]], line[1]),
        documented.__doc__ or "",
        flags=re.MULTILINE,
    )
    return documented
