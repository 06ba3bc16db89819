"""ROC analysis of one continuous marker."""

from ._analysis import roc_analysis
from ._compare import AUCComparison, compare_auc
from ._design import compare_auc_power, pooled_assays_needed
from ._measurement import MeasurementError, measurement_error, substitute_lod
from ._result import ROCAnalysis

__all__ = [
    "AUCComparison",
    "MeasurementError",
    "ROCAnalysis",
    "compare_auc",
    "compare_auc_power",
    "measurement_error",
    "pooled_assays_needed",
    "roc_analysis",
    "substitute_lod",
]
