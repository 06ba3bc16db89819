"""Classifiers for many features and few, often unbalanced, samples."""

from ._balanced import BalancedEnsembleClassifier
from ._diagonal_lda import DiagonalLDA
from ._recipes import make_classifier

__all__ = ["BalancedEnsembleClassifier", "DiagonalLDA", "make_classifier"]
