"""Markers of survival and of treatment benefit."""

from ._cox import CoxRegression
from ._predictive import PredictiveSignature
from ._risk_groups import RiskGroupClassifier
from ._screen import cox_screen
from ._selector import CoxSelector

__all__ = [
    "CoxRegression",
    "CoxSelector",
    "PredictiveSignature",
    "RiskGroupClassifier",
    "cox_screen",
]
