"""Selectors: a score function and the shared selection rule."""

from ._adaptive_selectors import AdaptiveSelector, TailSelector
from ._base import BaseSelector
from ._case_control import CaseControlSelector
from ._mda import MDASelector
from ._methods import METHODS
from ._rank_selectors import (
    AUCSelector,
    KSSelector,
    MannWhitneySelector,
    PAUCSelector,
    SensitivitySelector,
)
from ._t_selectors import ModeratedTSelector, TTestSelector, WelchSelector
from ._two_stage import TwoStageSelector

__all__ = [
    "METHODS",
    "AUCSelector",
    "AdaptiveSelector",
    "BaseSelector",
    "CaseControlSelector",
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
]
