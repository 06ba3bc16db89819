"""Markers of survival and of treatment benefit."""

from ._cox import CoxRegression
from ._screen import CoxSelector, cox_screen
from ._signatures import PredictiveSignature, RiskGroupClassifier

__all__ = [
    "CoxRegression",
    "CoxSelector",
    "PredictiveSignature",
    "RiskGroupClassifier",
    "cox_screen",
]
