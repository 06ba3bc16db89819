"""Biomarker screening for heterogeneous diseases.

Names are imported on first use, so that ``skbiomarker --help`` answers at once.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .feature_selection import (
        AdaptiveSelector,
        AUCSelector,
        KSSelector,
        MannWhitneySelector,
        MDASelector,
        ModeratedTSelector,
        PAUCSelector,
        SensitivitySelector,
        TailSelector,
        TTestSelector,
        TwoStageSelector,
        WelchSelector,
    )
    from .report import screen
    from .survival import CoxSelector

__version__ = "0.1.0"
__all__ = [
    "AUCSelector",
    "AdaptiveSelector",
    "CoxSelector",
    "KSSelector",
    "MDASelector",
    "MannWhitneySelector",
    "ModeratedTSelector",
    "PAUCSelector",
    "SensitivitySelector",
    "TTestSelector",
    "TailSelector",
    "TwoStageSelector",
    "WelchSelector",
    "screen",
]
_HOMES = {"CoxSelector": "survival", "screen": "report"}


def __getattr__(name: str) -> Any:
    if name in __all__:
        home = _HOMES.get(name, "feature_selection")
        return getattr(import_module(f".{home}", __name__), name)
    if name.isidentifier() and name[0] != "_" and find_spec(f".{name}", __name__):
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
