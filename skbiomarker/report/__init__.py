"""The whole analysis as one object, rendered as text, CSV and HTML."""

from ._demo import run_demo
from ._finding import Finding
from ._result import ScreenResult
from ._screen import screen

__all__ = [
    "Finding",
    "ScreenResult",
    "run_demo",
    "screen",
]
