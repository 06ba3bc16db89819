"""Score functions that test every column, and corrections for testing many."""

from ._bw_ratio import bw_ratio
from ._fdr import adjust_pvalues
from ._rank_tests import (
    auc_test,
    ks_test,
    mann_whitney_test,
    pauc_test,
    sensitivity_test,
)
from ._scores import Scores
from ._t_tests import moderated_t_test, t_test, welch_test

__all__ = [
    "Scores",
    "adjust_pvalues",
    "auc_test",
    "bw_ratio",
    "ks_test",
    "mann_whitney_test",
    "moderated_t_test",
    "pauc_test",
    "sensitivity_test",
    "t_test",
    "welch_test",
]
