"""Whether a dose brings a biomarker to its target in enough patients.

A patient responds when ``ratio``, follow-up over baseline, is at most ``threshold``.
Three numbers are kept apart: ``fraction``, the share of patients who respond;
``prob_target``, the probability that this share reaches ``target``; and ``prob_next``,
the probability that the next cohort passes a counting rule.
"""

from ._augmented import AugmentedBinaryResult, augmented_binary
from ._cohort import responder_probability
from ._dose import DoseResponder
from ._exposure import ExposurePrediction, ExposureResponse
from ._longitudinal import LongitudinalResult, longitudinal_responder
from ._mcp_mod import MCPModResult, mcp_mod
from ._posterior import ResponderResult
from ._simulate import DoseSelectionResult, simulate_dose_selection
from ._success import SuccessResult, probability_of_success

__all__ = [
    "AugmentedBinaryResult",
    "DoseResponder",
    "DoseSelectionResult",
    "ExposurePrediction",
    "ExposureResponse",
    "LongitudinalResult",
    "MCPModResult",
    "ResponderResult",
    "SuccessResult",
    "augmented_binary",
    "longitudinal_responder",
    "mcp_mod",
    "probability_of_success",
    "responder_probability",
    "simulate_dose_selection",
]
