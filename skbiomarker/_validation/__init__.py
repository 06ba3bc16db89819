"""Checks of labels, parameters and matrices, shared by every package."""

from ._confounders import check_covariates, check_strata, fit_residuals
from ._labels import check_labels, check_same_rows, resolve_pos_label
from ._matrix import Matrix, check_matrix
from ._parameters import (
    RandomState,
    check_alternative,
    check_count,
    check_number,
    check_option,
    check_vector,
    make_rng,
)
from ._warn import warn

__all__ = [
    "Matrix",
    "RandomState",
    "check_alternative",
    "check_count",
    "check_covariates",
    "check_labels",
    "check_matrix",
    "check_number",
    "check_option",
    "check_same_rows",
    "check_strata",
    "check_vector",
    "fit_residuals",
    "make_rng",
    "resolve_pos_label",
    "warn",
]
