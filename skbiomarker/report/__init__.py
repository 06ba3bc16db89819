"""The whole analysis as one object, rendered as text, CSV and HTML."""

from ._panel import PanelValidation, validate_panel
from ._planning import plan_study

__all__ = ["PanelValidation", "plan_study", "validate_panel"]
