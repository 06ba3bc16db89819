"""Power, study design and honest validation, for any selector."""

from ._adaptive_signature import AdaptiveSignatureResult, adaptive_signature_test
from ._external import ExternalValidation, external_validation
from ._noise_robustness import NoiseRobustness, noise_robustness
from ._pilot import pilot_power
from ._power_curve import SampleSize, power_curve, required_sample_size
from ._recommend import Recommendation, recommend_design
from ._recovery import cross_val_power, fdp_scorer, power_scorer
from ._risk_group_test import RiskGroupResult, risk_group_test
from ._signature import compare_validation, validate_signature
from ._signature_result import SignatureValidation
from ._treatment_effect import TreatmentEffectResult, cross_validated_treatment_effect
from ._two_stage_power import TwoStageDesign, optimize_two_stage, two_stage_power

__all__ = [
    "AdaptiveSignatureResult",
    "ExternalValidation",
    "NoiseRobustness",
    "Recommendation",
    "RiskGroupResult",
    "SampleSize",
    "SignatureValidation",
    "TreatmentEffectResult",
    "TwoStageDesign",
    "adaptive_signature_test",
    "compare_validation",
    "cross_val_power",
    "cross_validated_treatment_effect",
    "external_validation",
    "fdp_scorer",
    "noise_robustness",
    "optimize_two_stage",
    "pilot_power",
    "power_curve",
    "power_scorer",
    "recommend_design",
    "required_sample_size",
    "risk_group_test",
    "two_stage_power",
    "validate_signature",
]
