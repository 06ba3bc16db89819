"""The selectors by the names that `screen` and the command line use."""

from ._adaptive_selectors import AdaptiveSelector, TailSelector
from ._case_control import CaseControlSelector
from ._rank_selectors import (
    AUCSelector,
    KSSelector,
    MannWhitneySelector,
    PAUCSelector,
    SensitivitySelector,
)
from ._t_selectors import ModeratedTSelector, TTestSelector, WelchSelector

METHODS: dict[str, type[CaseControlSelector]] = {
    "t": TTestSelector,
    "welch": WelchSelector,
    "moderated-t": ModeratedTSelector,
    "ks": KSSelector,
    "mann-whitney": MannWhitneySelector,
    "auc": AUCSelector,
    "pauc": PAUCSelector,
    "sensitivity": SensitivitySelector,
    "tail": TailSelector,
    "adaptive": AdaptiveSelector,
}
