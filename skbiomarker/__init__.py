"""Biomarker screening for heterogeneous diseases."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    if name.endswith("Selector"):
        return getattr(import_module(".feature_selection", __name__), name)
    if name == "screen":
        return import_module(".report", __name__).screen
    raise AttributeError(name)
