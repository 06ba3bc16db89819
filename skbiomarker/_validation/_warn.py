"""Warnings that point at the user's line."""

import sys
import warnings
from types import FrameType

_LIBRARIES = ("skbiomarker.", "sklearn.", "joblib.")


def warn(message: str, category: type[Warning]) -> None:
    """Warn from the first frame outside this library and scikit-learn."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith(_LIBRARIES):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
