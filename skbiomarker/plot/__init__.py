"""Displays: each stores its numbers and draws them in ``plot``."""

from ._diagnostics import PValueDisplay, SampleMapDisplay
from ._dose_response import DoseResponseDisplay
from ._kaplan_meier import KaplanMeierDisplay
from ._marker import MarkerDisplay, PartialROCDisplay
from ._power import PowerCurveDisplay, TwoStageCostDisplay
from ._responders import RespondersDisplay
from ._roc import CutpointDisplay

__all__ = [
    "CutpointDisplay",
    "DoseResponseDisplay",
    "KaplanMeierDisplay",
    "MarkerDisplay",
    "PValueDisplay",
    "PartialROCDisplay",
    "PowerCurveDisplay",
    "RespondersDisplay",
    "SampleMapDisplay",
    "TwoStageCostDisplay",
]
