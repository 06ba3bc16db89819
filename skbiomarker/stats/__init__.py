"""Score functions that test every column, and corrections for testing many."""

from ._adaptive import AdaptiveScores, adaptive_test, tail_test
from ._bw_ratio import bw_ratio
from ._fdr import adjust_pvalues
from ._outlier_scores import copa_score, ort_score, outlier_sum_score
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
    "AdaptiveScores",
    "Scores",
    "adaptive_test",
    "adjust_pvalues",
    "auc_test",
    "bw_ratio",
    "copa_score",
    "ks_test",
    "mann_whitney_test",
    "moderated_t_test",
    "ort_score",
    "outlier_sum_score",
    "pauc_test",
    "sensitivity_test",
    "t_test",
    "tail_test",
    "welch_test",
]
