"""Transformers that put measurements on a common scale."""

from ._detection import BelowDetectionImputer
from ._eigen import EigenNormalizer
from ._log import LogTransformer
from ._median import MedianNormalizer

__all__ = [
    "BelowDetectionImputer",
    "EigenNormalizer",
    "LogTransformer",
    "MedianNormalizer",
]
