"""Markers of survival and of treatment benefit."""

from ._cox import CoxRegression
from ._predictive import PredictiveSignature
from ._risk_groups import RiskGroupClassifier
from ._screen import CoxSelector, cox_screen

__all__ = [
    "CoxRegression",
    "CoxSelector",
    "PredictiveSignature",
    "RiskGroupClassifier",
    "cox_screen",
]
