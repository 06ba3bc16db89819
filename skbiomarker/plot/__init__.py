"""Displays: each stores its numbers and draws them in ``plot``."""

from ._dose_response import DoseResponseDisplay
from ._kaplan_meier import KaplanMeierDisplay
from ._power import PowerCurveDisplay, TwoStageCostDisplay
from ._roc import CutpointDisplay

__all__ = [
    "CutpointDisplay",
    "DoseResponseDisplay",
    "KaplanMeierDisplay",
    "PowerCurveDisplay",
    "TwoStageCostDisplay",
]
