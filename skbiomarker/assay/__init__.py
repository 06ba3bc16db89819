"""Assay precision: what it costs in power, and where a calibration curve is usable."""

from ._calibration import CalibrationCurve
from ._noise import add_assay_noise
from ._power import detectable_fold_change, fold_change_power, fold_change_sample_size

__all__ = [
    "CalibrationCurve",
    "add_assay_noise",
    "detectable_fold_change",
    "fold_change_power",
    "fold_change_sample_size",
]
